#include "optim/rounds/pool.h"

#include "optim/layout.h"
#include "support/clock.h"

#include <math.h>

#define GPU_PACKS_PER_UNIT 512
#define CPU_ITEMS_PER_PACK 16
#define MAX_TURNS 1e6

/* `counters` go to the device, and come back as it left them. */
static bool launch(struct pool *pool, int32_t counters[QUEUE_COUNTER_COUNT], size_t job_count,
                   int32_t turns, int32_t max_steps, struct error *error)
{
    int32_t numbers[] = { (int32_t)pool->packs, (int32_t)job_count };
    struct argument arguments[] = {
        BUFFER_ARGUMENT(pool->state),   BUFFER_ARGUMENT(pool->jobs),
        BUFFER_ARGUMENT(pool->queue),   BUFFER_ARGUMENT(pool->kit.params),
        BUFFER_ARGUMENT(pool->kit.box), BUFFER_ARGUMENT(pool->kit.settings),
        VALUE_ARGUMENT(numbers[0]),     VALUE_ARGUMENT(numbers[1]),
        VALUE_ARGUMENT(turns),          VALUE_ARGUMENT(max_steps)
    };
    size_t items = pool->packs * (pool->shape.tile == 1 ? CPU_ITEMS_PER_PACK : 1);
    size_t bytes = QUEUE_COUNTER_COUNT * sizeof *counters;
    counters[QUEUE_PACK] = 0;
    return buffer_write(pool->queue, 0, bytes, counters, error) &&
           kernel_launch(pool->relax, arguments, COUNT_OF(arguments), items,
                         lesser(choose_group_size(pool->device, pool->relax), pool->shape.tile),
                         error) &&
           buffer_read(pool->queue, 0, bytes, counters, error);
}

bool pool_open(struct pool *pool, struct device *device, const struct kit *kit,
               const struct pool_shape *shape, struct error *error)
{
    const struct device_info *info = device_describe(device);
    size_t size = real_size(kit->f64);
    size_t tile_bytes = shape->rows * shape->tile * shape->lanes * size;
    size_t wanted =
        lesser(divide_up(shape->most_jobs, shape->lanes),
               (size_t)info->compute_units * (shape->tile == 1 ? 1 : GPU_PACKS_PER_UNIT));
    size_t fitting = lesser(lesser(info->max_buffer_bytes, info->memory_bytes / 4) / tile_bytes,
                            INT32_MAX / (shape->rows * shape->tile));
    size_t tiles = lesser(divide_up(wanted, shape->tile), fitting ? fitting : 1);
    size_t job_bytes = shape->job_width * size;
    size_t held_jobs = lesser(shape->most_jobs, info->max_buffer_bytes / job_bytes);
    *pool = (struct pool){ .device = device,
                           .shape = *shape,
                           .f64 = kit->f64,
                           .packs = tiles * shape->tile,
                           .held_jobs = held_jobs ? held_jobs : 1 };
    /* A GPU's lanes are each far slower than a CPU's, however few of them are busy. */
    pool->turns = SLICE_SECONDS * (shape->tile == 1 ? 1e9 : 2e7) / shape->turn_work;

    /* An empty launch makes the driver load the kernel now. */
    return kit_load(&pool->kit, kit, device, error) &&
           program_kernel(&pool->relax, pool->kit.program, "relax", error) &&
           buffer_create(&pool->queue, device, QUEUE_COUNTER_COUNT * sizeof(int32_t), error) &&
           create_cleared(&pool->state, device, tiles * tile_bytes, error) &&
           buffer_create(&pool->jobs, device, pool->held_jobs * job_bytes, error) &&
           launch(pool, (int32_t[QUEUE_COUNTER_COUNT]){ 0 }, 0, 0, 0, error);
}

void pool_close(struct pool *pool)
{
    buffer_free(pool->state);
    buffer_free(pool->jobs);
    buffer_free(pool->queue);
    loaded_kit_free(&pool->kit);
    *pool = (struct pool){ 0 };
}

static bool run_held(struct pool *pool, struct watch *watch, double *jobs, size_t *count,
                     int32_t max_steps, struct error *error)
{
    int32_t counters[QUEUE_COUNTER_COUNT] = { 0 };
    if (!buffer_write_reals(pool->jobs, pool->f64, 0, *count * pool->shape.job_width, jobs, error))
        return false;
    for (;;) {
        int32_t turns = POOL_HISTORY * (int32_t)ceil(fmin(pool->turns, MAX_TURNS) / POOL_HISTORY);
        bool all_busy = (size_t)counters[QUEUE_NEXT] < *count;
        double began = clock_seconds();
        if (!launch(pool, counters, all_busy ? *count : 0, turns, max_steps, error))
            return false;
        if ((size_t)counters[QUEUE_FINISHED] == *count)
            break;
        double growth = SLICE_SECONDS / (clock_seconds() - began);
        pool->turns = turns * fmin(growth, all_busy ? MAX_SLICE_GROWTH : 1);
        if (watch_says_stop(watch)) {
            *count = lesser(*count, (size_t)counters[QUEUE_NEXT]);
            if (!launch(pool, counters, 0, POOL_HISTORY, 0, error))
                return false;
            break;
        }
    }
    return buffer_read_reals(pool->jobs, pool->f64, 0, *count * pool->shape.job_width, jobs, error);
}

bool pool_run(struct pool *pool, struct watch *watch, double *jobs, size_t *count,
              int32_t max_steps, struct error *error)
{
    size_t done = 0;
    do {
        size_t wanted = lesser(*count - done, pool->held_jobs);
        size_t begun = wanted;
        if (!run_held(pool, watch, jobs + done * pool->shape.job_width, &begun, max_steps, error))
            return false;
        done += begun;
        if (begun < wanted)
            break;
    } while (done < *count && !watch_says_stop(watch));
    *count = done;
    return true;
}
