#include "optim/rounds/pool.h"

#include "optim/launch.h"
#include "optim/rounds/job.h"
#include "support/clock.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define GPU_PACKS_PER_UNIT 512
#define CPU_ITEMS_PER_PACK 16
#define MAX_TURNS 1e6
#define HORIZON 1e8 /* in scales */

/* For f32, and for f64. */
static const double bfgs_tolerances[] = { 2e-7, 1e-12 }; /* a step's gain, over the value */
static const double root_tolerances[] = { 1e-9, 1e-20 }; /* the distance from a root, in scales */
static const double resolutions[] = { 2e-7, 1e-14 };     /* the least step, over the position */
static const double feasibilities[] = { 1e-4, 1e-8 };    /* a gap, over its constraint's terms */
static const double root_distances[] = { 1e-3, 1e-4 };   /* a root is worth seeking from here */

static bool send_settings(struct pool *pool, struct error *error)
{
    const struct search *search = pool->search;
    const struct search_goal *goal = &search->goal;
    bool f64 = search->plan.f64;
    double given = search->options->tolerance;
    pool->tolerance = (search->plan.method == METHOD_LM ? root_tolerances : bfgs_tolerances)[f64];
    if (!isnan(given))
        pool->tolerance = given > 0 ? fmax(given, FLT_MIN) : 0;

    size_t count = POOL_SETTING_COUNT + 2 * goal->penalty_count;
    double *settings = ALLOCATE(double, count);
    if (!settings)
        return fail_memory(error);
    settings[POOL_TOLERANCE] = pool->tolerance;
    settings[POOL_RESOLUTION] = resolutions[f64];
    settings[POOL_FEASIBILITY] = feasibilities[f64];
    for (size_t j = 0; j < goal->penalty_count; j++) {
        settings[POOL_SETTING_COUNT + j] = goal->term_floors[j];
        settings[POOL_SETTING_COUNT + goal->penalty_count + j] = goal->term_caps[j];
    }
    bool ok = upload_reals(&pool->settings, search->device, f64, settings, count, error);
    free(settings);
    return ok;
}

/* Far out, any tolerance lets points cheat their constraints, and they would crowd out the rest.
 * The census goes on from the horizon, if there is reason to. */
static void find_bounds(const struct search *search, struct side *sides)
{
    const struct box *box = &search->goal.box;
    for (size_t i = 0; i < box->count; i++) {
        struct side side = box->sides[i];
        if (search->goal.penalty_count && side.open) {
            side.lower = fmax(side.lower, side.from - HORIZON * side.scale);
            side.upper = fmin(side.upper, side.from + HORIZON * side.scale);
        }
        struct side rounded = bounds_on_device(&side, search->plan.f64);
        sides[i] = side;
        sides[i].lower = rounded.lower;
        sides[i].upper = rounded.upper;
    }
}

bool pool_open(struct pool *pool, struct search *search, struct error *error)
{
    const struct problem *problem = search->goal.problem;
    struct box box = search->goal.box;
    bool f64 = search->plan.f64;
    *pool =
        (struct pool){ .search = search, .bounds = box.sides = ALLOCATE(struct side, box.count) };
    if (!pool->bounds)
        return fail_memory(error);
    find_bounds(search, pool->bounds);
    return pool_program_build(&pool->program, search, error) &&
           upload_params(&pool->params, search->device, f64, problem, error) &&
           upload_box(&pool->box, search->device, f64, &box, error) && send_settings(pool, error) &&
           buffer_create(&pool->queue, search->device, QUEUE_COUNTER_COUNT * sizeof(int32_t),
                         error);
}

/* `counters` go to the device, and come back as it left them. */
static bool launch(struct pool *pool, int32_t counters[QUEUE_COUNTER_COUNT], size_t job_count,
                   int32_t turns, int32_t max_steps, struct error *error)
{
    int32_t numbers[] = { (int32_t)pool->packs, (int32_t)job_count };
    struct argument arguments[] = { BUFFER_ARGUMENT(pool->state), BUFFER_ARGUMENT(pool->jobs),
                                    BUFFER_ARGUMENT(pool->queue), BUFFER_ARGUMENT(pool->params),
                                    BUFFER_ARGUMENT(pool->box),   BUFFER_ARGUMENT(pool->settings),
                                    VALUE_ARGUMENT(numbers[0]),   VALUE_ARGUMENT(numbers[1]),
                                    VALUE_ARGUMENT(turns),        VALUE_ARGUMENT(max_steps) };
    size_t items = pool->packs * (pool->program.tile == 1 ? CPU_ITEMS_PER_PACK : 1);
    size_t bytes = QUEUE_COUNTER_COUNT * sizeof *counters;
    counters[QUEUE_PACK] = 0;
    return buffer_write(pool->queue, 0, bytes, counters, error) &&
           kernel_launch(pool->program.relax, arguments, COUNT_OF(arguments), items,
                         lesser(choose_group_size(pool->search->device, pool->program.relax),
                                pool->program.tile),
                         error) &&
           buffer_read(pool->queue, 0, bytes, counters, error);
}

bool pool_reserve(struct pool *pool, size_t jobs, struct error *error)
{
    struct search *search = pool->search;
    const struct device_info *device = device_describe(search->device);
    const struct pool_program *program = &pool->program;
    size_t size = real_size(search->plan.f64);
    size_t tile_bytes = program->rows * program->tile * program->lanes * size;
    size_t wanted =
        lesser(divide_up(jobs, program->lanes),
               (size_t)device->compute_units * (program->tile == 1 ? 1 : GPU_PACKS_PER_UNIT));
    size_t fitting = lesser(lesser(device->max_buffer_bytes, device->memory_bytes / 4) / tile_bytes,
                            INT32_MAX / (program->rows * program->tile));
    size_t tiles = lesser(divide_up(wanted, program->tile), fitting ? fitting : 1);
    pool->packs = tiles * program->tile;
    /* A GPU's lanes are each far slower than a CPU's, however few of them are busy. */
    pool->turns = SLICE_SECONDS * (program->tile == 1 ? 1e9 : 2e7) / program->turn_work;

    /* An empty launch makes the driver load the kernel now. */
    return create_cleared(&pool->state, search->device, tiles * tile_bytes, error) &&
           buffer_create(&pool->jobs, search->device, jobs * job_width(&search->goal) * size,
                         error) &&
           launch(pool, (int32_t[QUEUE_COUNTER_COUNT]){ 0 }, 0, 0, 0, error);
}

void pool_close(struct pool *pool)
{
    struct buffer *buffers[] = { pool->state,  pool->jobs, pool->queue,
                                 pool->params, pool->box,  pool->settings };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    program_free(pool->program.program);
    free(pool->bounds);
    *pool = (struct pool){ 0 };
}

static bool send_jobs(struct pool *pool, double *jobs, size_t count, struct error *error)
{
    const struct search_goal *goal = &pool->search->goal;
    size_t width = job_width(goal);
    double greatest = pool->search->plan.f64 ? DBL_MAX : FLT_MAX;
    const struct side numbers = { .lower = -greatest, .upper = greatest };
    for (double *job = jobs; job < jobs + count * width; job += width) {
        for (size_t i = 0; i < goal->box.count; i++)
            job[i] = side_clamp(&numbers, side_clamp(&pool->bounds[i], job[i]));
        JOB_FIELD(goal, job, JOB_STEPS) = JOB_FIELD(goal, job, JOB_VIOLATION) = 0;
    }
    return buffer_write_reals(pool->jobs, pool->search->plan.f64, 0, count * width, jobs, error);
}

static double violation_of(const struct pool *pool, const double *job)
{
    const struct search *search = pool->search;
    double measured = JOB_FIELD(&search->goal, job, JOB_VIOLATION);
    if (!search->goal.solve)
        return measured;
    /* BFGS cannot tell how far a root is, so the census tries as many of its ends as it can afford.
     */
    if (search->plan.method != METHOD_LM)
        return 0;
    return job_outcome(&search->goal, job) != OUTCOME_CONVERGED ||
           !(measured <= fmax(root_distances[search->plan.f64], pool->tolerance));
}

static bool fetch_jobs(struct pool *pool, double *jobs, size_t count, struct error *error)
{
    const struct search_goal *goal = &pool->search->goal;
    size_t width = job_width(goal);
    if (!buffer_read_reals(pool->jobs, pool->search->plan.f64, 0, count * width, jobs, error))
        return false;
    for (double *job = jobs; job < jobs + count * width; job += width) {
        for (size_t i = 0; i < goal->box.count; i++) {
            const struct side *side = &goal->box.sides[i];
            if (job[i] <= pool->bounds[i].lower || job[i] >= pool->bounds[i].upper)
                job[i] = bound_from_device(side, pool->search->plan.f64, job[i]);
        }
        JOB_FIELD(goal, job, JOB_VIOLATION) = violation_of(pool, job);
        if (job_outcome(goal, job) == OUTCOME_UNDEFINED ||
            isnan(JOB_FIELD(goal, job, JOB_VIOLATION)))
            JOB_FIELD(goal, job, JOB_VALUE) = NAN;
    }
    return true;
}

bool pool_run(struct pool *pool, double *jobs, size_t *count, int32_t max_steps,
              struct error *error)
{
    int32_t counters[QUEUE_COUNTER_COUNT] = { 0 };
    if (!send_jobs(pool, jobs, *count, error))
        return false;
    for (;;) {
        int32_t turns = POOL_HISTORY * (int32_t)ceil(fmin(pool->turns, MAX_TURNS) / POOL_HISTORY);
        bool all_busy = (size_t)counters[QUEUE_NEXT] < *count;
        double began = clock_seconds();
        if (!launch(pool, counters, *count, turns, max_steps, error))
            return false;
        if ((size_t)counters[QUEUE_FINISHED] == *count)
            break;
        double growth = SLICE_SECONDS / (clock_seconds() - began);
        pool->turns = turns * fmin(growth, all_busy ? MAX_SLICE_GROWTH : 1);
        if (watch_says_stop(&pool->search->watch)) {
            *count = lesser(*count, (size_t)counters[QUEUE_NEXT]);
            if (!launch(pool, counters, 0, POOL_HISTORY, 0, error))
                return false;
            break;
        }
    }
    return fetch_jobs(pool, jobs, *count, error);
}
