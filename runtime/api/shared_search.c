#include "api/shared_search.h"

#include "cluster/collective.h"
#include "optim/crew.h"

#include <string.h>
#include <xxhash.h>

/* Of a column that is larger than their product, only that much is compared, or every rank would
 * read all of it for the sake of its own small share. */
#define COMPARED_PIECES 4096
#define PIECE_BYTES ((size_t)1 << 16)

static uint64_t add_doubles(uint64_t hash, const double *values, size_t count)
{
    return XXH3_64bits_withSeed(values, count * sizeof *values, hash);
}

static uint64_t hash_values(const scree_problem *handle)
{
    const struct problem *problem = &handle->problem;
    uint64_t hash = add_doubles(handle->defines_hash, problem->params, problem->param_names.count);
    hash = add_doubles(hash, problem->lower, problem->variable_count);
    hash = add_doubles(hash, problem->upper, problem->variable_count);
    return add_doubles(hash, problem->guess, problem->variable_count);
}

static uint64_t hash_options(const struct search_options *options, size_t variables)
{
    const double numbers[] = {
        options->solve,         options->method,        options->precision, (double)options->starts,
        (double)options->steps, options->learning_rate, options->momentum,  options->tolerance,
        options->time_limit,    options->target,        options->start_low, options->start_high,
        options->polish,        (double)options->top
    };
    return add_doubles(add_doubles(options->seed, numbers, COUNT_OF(numbers)), options->initial,
                       options->initial ? options->starts * variables : 0);
}

static uint64_t add_array(uint64_t hash, const struct npy_array *array)
{
    const double form[] = { array->type, array->big_endian, array->fortran_order,
                            (double)array->shape[0], (double)array->shape[1] };
    size_t bytes = array->shape[0] * array->shape[1] * element_bytes(array->type);
    hash = add_doubles(hash, form, COUNT_OF(form));
    if (bytes <= COMPARED_PIECES * PIECE_BYTES)
        return XXH3_64bits_withSeed(array->bytes, bytes, hash);
    for (size_t k = 0; k < COMPARED_PIECES; k++)
        hash = XXH3_64bits_withSeed(array->bytes +
                                        share_start(bytes - PIECE_BYTES, k, COMPARED_PIECES - 1),
                                    PIECE_BYTES, hash);
    return hash;
}

static uint64_t hash_data(const struct dataset *data)
{
    uint64_t hash = 0;
    for (size_t c = 0; c < data->count; c++)
        if (data->columns[c].array.bytes)
            hash = add_array(hash, &data->columns[c].array);
    for (size_t set = 0; set < data->table.groups.count; set++) {
        const struct table_group *group = &data->table.groups.items[set];
        hash = XXH3_64bits_withSeed(group->name, group->name ? strlen(group->name) : 0,
                                    hash + group->end);
    }
    return hash;
}

bool check_same_search(const scree_device *device, const scree_problem *problem,
                       const struct search_options *options, struct error *error)
{
    if (!device->cluster)
        return true;
    const struct hallmark marks[] = {
        { "the source", XXH3_64bits(problem->source.text, problem->source.length) },
        { "the value of a const or a param", hash_values(problem) },
        { "a setting of the search", hash_options(options, problem->problem.variable_count) },
        { "the data", hash_data(&problem->data) },
        { "the kind of device", kind_of_device(device_describe(device->device)) },
    };
    return cluster_check_alike(device->cluster, marks, COUNT_OF(marks), error);
}

static void serve_in_thread(struct cluster *crew, void *context)
{
    const scree_device *device = context;
    struct error error;
    size_t culprit = 0;
    bool ok = crew_serve(crew, device->more.items[cluster_rank(crew) - 1], &error);
    (void)cluster_agree(crew, ok, &culprit, &error);
}

bool enlist(struct thread_ranks **threads, scree_device *device, bool is_batch,
            struct search_options *options, struct error *error)
{
    *threads = NULL;
    *(is_batch ? &options->ranks : &options->crew) = device->cluster;
    if (device->more.count == 0)
        return true;
    if (!thread_ranks_start(threads, 1 + device->more.count, serve_in_thread, device, error))
        return false;
    options->crew = thread_ranks_cluster(*threads);
    options->more_devices = device->more.items;
    options->more_device_count = device->more.count;
    return true;
}

bool dismiss(struct thread_ranks *threads, bool ok, struct error *error)
{
    size_t culprit = 0;
    ok = cluster_agree(threads ? thread_ranks_cluster(threads) : NULL, ok, &culprit, error);
    thread_ranks_free(threads);
    return ok;
}
