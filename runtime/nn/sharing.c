/* Adds up what the ranks have each found on their share of a batch. */
#include "cluster/collective.h"
#include "launch/launch.h"
#include "nn/running.h"

#include <string.h>
#include <xxhash.h>

#define CPU_ITEMS_PER_WORKER 4

struct share own_share(const struct engine *engine, size_t count)
{
    size_t rank = cluster_rank(engine->request.ranks);
    size_t size = cluster_size(engine->request.ranks);
    size_t first = share_start(count, rank, size);
    return (struct share){ first, share_start(count, rank + 1, size) - first };
}

static size_t plane_bytes(const struct engine *engine)
{
    return engine->layout.weights * real_size(engine->request.f64);
}

bool engine_follow_leader(struct engine *engine, struct error *error)
{
    struct cluster *ranks = engine->request.ranks;
    if (!ranks)
        return true;
    const struct network_layout *layout = &engine->layout;
    uint64_t hash = layout->weights;
    for (size_t i = 0; i < layout->placements.count; i++)
        hash = XXH3_64bits_withSeed(&layout->placements.items[i],
                                    offsetof(struct placement, first_held), hash);
    bool ok =
        cluster_check_alike(ranks, &(struct hallmark){ "the kind of device", hash }, 1, error);
    size_t bytes = plane_bytes(engine);
    for (int plane = 0; ok && plane <= optimizer_planes(engine->request.optimizer); plane++)
        ok = buffer_read(engine->planes[plane], 0, bytes, engine->staged, error) &&
             cluster_broadcast(ranks, engine->staged, bytes, error) &&
             buffer_write(engine->planes[plane], 0, bytes, engine->staged, error);
    return ok;
}

bool sum_scores(struct engine *engine, double *loss, double *hits, struct error *error)
{
    double scores[] = { *loss, *hits };
    if (!cluster_sum(engine->request.ranks, scores, COUNT_OF(scores), true, error))
        return false;
    *loss = scores[0];
    *hits = scores[1];
    return true;
}

/* The loss travels after the plane, to spare a second sum. */
bool sum_plane(struct engine *engine, struct buffer *buffer, size_t first, bool had_share,
               double *loss, struct error *error)
{
    if (!engine->request.ranks)
        return true;
    bool f64 = engine->request.f64;
    size_t count = engine->layout.weights;
    size_t offset = first * real_size(f64);
    size_t bytes = plane_bytes(engine);
    if (!had_share)
        memset(engine->staged, 0, bytes);
    else if (!buffer_read(buffer, offset, bytes, engine->staged, error))
        return false;
    if (loss && f64)
        ((double *)engine->staged)[count] = *loss;
    else if (loss)
        ((float *)engine->staged)[count] = (float)*loss;
    if (!cluster_sum(engine->request.ranks, engine->staged, count + (loss != NULL), f64, error))
        return false;
    if (loss)
        *loss = f64 ? ((double *)engine->staged)[count] : ((float *)engine->staged)[count];
    return buffer_write(buffer, offset, bytes, engine->staged, error);
}

static bool apply(struct engine *engine, const struct job_settings *settings, struct error *error)
{
    const struct geometry *g = &engine->geometry;
    size_t packs = engine->layout.weights / (size_t)g->target.lanes;
    bool is_cpu = device_describe(engine->device)->kind == DEVICE_CPU;
    uint32_t each =
        is_cpu ? (uint32_t)divide_up(packs, (size_t)CPU_ITEMS_PER_WORKER * g->workers) : 1;
    struct job_settings_f32 narrow = narrow_settings(settings);
    const struct argument arguments[] = {
        BUFFER_ARGUMENT(engine->planes[0]),
        BUFFER_ARGUMENT(engine->planes[1]),
        BUFFER_ARGUMENT(engine->planes[2]),
        VALUE_ARGUMENT(each),
        g->target.f64 ? VALUE_ARGUMENT(*settings) : VALUE_ARGUMENT(narrow),
    };
    return kernel_launch(engine->apply, arguments, COUNT_OF(arguments), divide_up(packs, each),
                         choose_group_size(engine->device, engine->apply), error);
}

bool finish_shared_step(struct engine *engine, size_t entry, const struct job_settings *settings,
                        struct error *error)
{
    bool f64 = engine->request.f64;
    bool had_share = engine->queued > entry;
    double loss = 0;
    engine->queued = entry + 1;
    return (!had_share || buffer_read_reals(engine->outputs, f64, 2 * entry, 1, &loss, error)) &&
           sum_plane(engine, engine->planes[0], engine->layout.weights, had_share, &loss, error) &&
           buffer_write_reals(engine->outputs, f64, 2 * entry, 2, (double[]){ loss, 0 }, error) &&
           apply(engine, settings, error);
}
