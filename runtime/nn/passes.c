/* Runs batches through an engine: to train, to score and to predict. */
#include "nn/layer.h"
#include "nn/running.h"
#include "support/scramble.h"
#include "support/sizes.h"

#include <stdlib.h>

/* As few as keep every worker equally busy, since the sequences of a bundle share their loads. */
static size_t count_bundles(const struct geometry *g, const struct launch *launch, size_t sequences)
{
    size_t at_once = divide_up(g->workers, launch->parts);
    return lesser(round_up(divide_up(sequences, launch->bundle), at_once), sequences);
}

static uint32_t count_items(const struct geometry *g, const struct launch *launch,
                            const struct job_counts *job)
{
    size_t shares = 1;
    if (launch->domain == OVER_SPANS)
        shares = divide_up(divide_up(job->rows, g->block), launch->span);
    else if (launch->domain == OVER_BUNDLES)
        shares = count_bundles(g, launch, job->sequences);
    return (uint32_t)shares * (job->training ? launch->parts : launch->scoring_parts);
}

bool queue_pass(struct engine *engine, const struct resident *data, struct job_counts job,
                const struct job_settings *settings, uint32_t pass, struct error *error)
{
    const struct geometry *g = &engine->geometry;
    if (job.rows == 0 || job.rows > engine->capacity || engine->queued == MAX_QUEUED_STEPS ||
        (size_t)job.first_row + job.rows > (size_t)job.samples * job.steps)
        return fail_system(error, "a batch of %u rows from row %u cannot be queued", job.rows,
                           job.first_row);
    job.partials = count_partials(g, (uint32_t)divide_up(job.rows, g->block));
    if (!data->sequences)
        job.sequences = job.rows / job.steps;
    job.entry = (uint32_t)engine->queued;
    struct job_settings_f32 narrow = narrow_settings(settings);
    const struct argument arguments[] = {
        BUFFER_ARGUMENT(engine->slots),
        BUFFER_ARGUMENT(engine->planes[0]),
        BUFFER_ARGUMENT(engine->planes[1]),
        BUFFER_ARGUMENT(engine->planes[2]),
        BUFFER_ARGUMENT(engine->partials),
        BUFFER_ARGUMENT(engine->outputs),
        BUFFER_ARGUMENT(engine->tallies),
        BUFFER_ARGUMENT(engine->params),
        BUFFER_ARGUMENT(engine->workspace),
        BUFFER_ARGUMENT(data->sequences),
        BUFFER_ARGUMENT(data->x),
        BUFFER_ARGUMENT(data->t),
        VALUE_ARGUMENT(job),
        g->target.f64 ? VALUE_ARGUMENT(*settings) : VALUE_ARGUMENT(narrow),
    };
    for (size_t i = 0; i < engine->launches.count; i++) {
        const struct launch *launch = &engine->launches.items[i];
        if (launch->pass != pass)
            continue;
        job.items = count_items(g, launch, &job);
        size_t groups = launch->revisits ? job.partials : job.items;
        if (launch->tallies)
            job.tallies = (uint32_t)groups;
        if (groups && !kernel_launch(launch->kernel, arguments, COUNT_OF(arguments),
                                     groups * g->group, g->group, error))
            return false;
    }
    engine->queued += engine->request.loss && pass == 0;
    return true;
}

bool queue_forward(struct engine *engine, const struct resident *data, size_t first_row,
                   size_t rows, struct error *error)
{
    struct job_counts job = data->job;
    job.first_row = (uint32_t)first_row;
    job.rows = (uint32_t)rows;
    return queue_pass(engine, data, job, &data->settings, 0, error);
}

static void make_key(uint64_t seed, uint64_t stream, uint64_t counter, uint32_t *low,
                     uint32_t *high)
{
    uint64_t key = scramble(scramble(scramble(seed) + stream) + counter);
    *low = (uint32_t)key;
    *high = (uint32_t)(key >> 32);
}

struct job_counts job_of_step(const struct resident *data, const struct step_request *step,
                              enum stream stream)
{
    struct job_counts job = data->job;
    job.training = true;
    job.first_row = (uint32_t)step->first * job.steps;
    job.rows = (uint32_t)step->samples * job.steps;
    while (step->shuffle && (uint64_t)1 << job.order_bits < job.samples)
        job.order_bits++;
    make_key(step->seed, ORDER_STREAM, step->epoch, &job.order_key, &job.order_key_high);
    make_key(step->seed, stream, step->number, &job.mask_key, &job.mask_key_high);
    return job;
}

bool engine_step(struct engine *engine, const struct resident *data,
                 const struct step_request *step, struct error *error)
{
    struct share share = own_share(engine, step->samples);
    struct job_counts job = job_of_step(data, step, MASK_STREAM);
    job.mask_row = (uint32_t)share.first * job.steps;
    job.first_row += job.mask_row;
    job.rows = (uint32_t)share.count * job.steps;
    double update[UPDATE_SETTINGS];
    update_settings(engine->request.optimizer, step->rate, step->momentum, step->number, update);
    struct job_settings settings = data->settings;
    settings.share = 1 / (double)step->samples;
    settings.rate = update[UPDATE_RATE];
    settings.momentum = update[UPDATE_MOMENTUM];
    settings.correction = update[UPDATE_CORRECTION];
    if (!engine->request.ranks)
        return queue_pass(engine, data, job, &settings, 0, error);
    size_t entry = engine->queued;
    return (!share.count || queue_pass(engine, data, job, &settings, 0, error)) &&
           finish_shared_step(engine, entry, &settings, error);
}

/* Gives a loss and hits for each queued batch. The caller frees them. */
static bool read_queued(struct engine *engine, double **pairs, size_t *count, struct error *error)
{
    *count = engine->queued;
    engine->queued = 0;
    *pairs = ALLOCATE(double, 2 * *count);
    return *pairs ? buffer_read_reals(engine->outputs, engine->request.f64, 0, 2 * *count, *pairs,
                                      error)
                  : fail_memory(error);
}

bool engine_collect(struct engine *engine, double *losses, struct error *error)
{
    double *pairs = NULL;
    size_t count = 0;
    bool ok = read_queued(engine, &pairs, &count, error);
    for (size_t i = 0; ok && i < count; i++)
        losses[i] = pairs[2 * i];
    free(pairs);
    return ok;
}

bool add_scores(struct engine *engine, double *loss, double *hits, struct error *error)
{
    double *pairs = NULL;
    size_t count = 0;
    bool ok = read_queued(engine, &pairs, &count, error);
    for (size_t i = 0; ok && i < count; i++) {
        *loss += pairs[2 * i];
        *hits += pairs[2 * i + 1];
    }
    free(pairs);
    return ok;
}

bool engine_score(struct engine *engine, const struct resident *data, size_t first_row, size_t rows,
                  double *loss, double *hits, struct error *error)
{
    size_t whole = is_recurrent(&engine->request.network->network) ? data->job.steps : 1;
    size_t batch = engine->geometry.batch_rows;
    batch = batch < whole ? whole : batch / whole * whole;
    if (!engine_reserve(engine, batch, error))
        return false;
    size_t first = divide_up(first_row, whole);
    struct share share = own_share(engine, divide_up(first_row + rows, whole) - first);
    first_row = (first + share.first) * whole;
    rows = share.count * whole;
    /* So that the sum over the ranks has the earlier scores once. */
    if (cluster_rank(engine->request.ranks) > 0)
        *loss = *hits = 0;
    for (size_t done = 0; done < rows; done += batch)
        if (!queue_forward(engine, data, first_row + done, lesser(batch, rows - done), error) ||
            (engine->queued == MAX_QUEUED_STEPS && !add_scores(engine, loss, hits, error)))
            return false;
    return add_scores(engine, loss, hits, error) && sum_scores(engine, loss, hits, error);
}
