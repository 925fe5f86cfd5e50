#include "optim/rounds/dispatch.h"

#include "optim/crew.h"
#include "optim/rounds/job.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define HORIZON 1e8 /* in scales */

/* For f32, and for f64. */
static const double bfgs_tolerances[] = { 2e-7, 1e-12 }; /* a step's gain, over the value */
static const double root_tolerances[] = { 1e-9, 1e-20 }; /* the distance from a root, in scales */
static const double resolutions[] = { 2e-7, 1e-14 };     /* the least step, over the position */
static const double feasibilities[] = { 1e-4, 1e-8 };    /* a gap, over its constraint's terms */
static const double root_distances[] = { 1e-3, 1e-4 };   /* a root is worth seeking from here */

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

bool dispatch_plan(struct dispatch *dispatch, struct search *search, struct error *error)
{
    double given = search->options->tolerance;
    const double *usual = search->plan.method == METHOD_LM ? root_tolerances : bfgs_tolerances;
    *dispatch = (struct dispatch){ .search = search,
                                   .bounds = ALLOCATE(struct side, search->goal.box.count),
                                   .tolerance = usual[search->plan.f64] };
    if (!isnan(given))
        dispatch->tolerance = given > 0 ? fmax(given, FLT_MIN) : 0;
    if (!dispatch->bounds)
        return fail_memory(error);
    find_bounds(search, dispatch->bounds);
    return write_pool_program(&dispatch->source, &dispatch->shape, search, error);
}

static void fill_settings(const struct dispatch *dispatch, double *settings)
{
    const struct search_goal *goal = &dispatch->search->goal;
    bool f64 = dispatch->search->plan.f64;
    settings[POOL_TOLERANCE] = dispatch->tolerance;
    settings[POOL_RESOLUTION] = resolutions[f64];
    settings[POOL_FEASIBILITY] = feasibilities[f64];
    for (size_t j = 0; j < goal->penalty_count; j++) {
        settings[POOL_SETTING_COUNT + j] = goal->term_floors[j];
        settings[POOL_SETTING_COUNT + goal->penalty_count + j] = goal->term_caps[j];
    }
}

bool dispatch_open(struct dispatch *dispatch, size_t jobs, struct error *error)
{
    const struct search *search = dispatch->search;
    struct cluster *crew = search->options->crew;
    struct kit kit = { .source = text_string(&dispatch->source),
                       .f64 = search->plan.f64,
                       .inputs = inputs_of(search->goal.problem),
                       .box = { dispatch->bounds, search->goal.box.count },
                       .setting_count = POOL_SETTING_COUNT + 2 * search->goal.penalty_count };
    double *settings = ALLOCATE(double, kit.setting_count);
    if (!settings)
        return fail_memory(error);
    fill_settings(dispatch, settings);
    kit.settings = settings;
    dispatch->shape.most_jobs = divide_up(jobs, cluster_size(crew));
    bool ok = crew_brief(crew, ORDER_POOL, &kit, &dispatch->shape, sizeof dispatch->shape, error) &&
              pool_open(&dispatch->pool, search->device, &kit, &dispatch->shape, error) &&
              crew_await_ready(crew, error);
    free(settings);
    return ok;
}

void dispatch_close(struct dispatch *dispatch)
{
    pool_close(&dispatch->pool);
    text_free(&dispatch->source);
    free(dispatch->bounds);
    *dispatch = (struct dispatch){ 0 };
}

static void ready_jobs(const struct dispatch *dispatch, double *jobs, size_t count)
{
    const struct search_goal *goal = &dispatch->search->goal;
    size_t width = job_width(goal);
    double greatest = dispatch->search->plan.f64 ? DBL_MAX : FLT_MAX;
    const struct side numbers = { .lower = -greatest, .upper = greatest };
    for (double *job = jobs; job < jobs + count * width; job += width) {
        for (size_t i = 0; i < goal->box.count; i++)
            job[i] = side_clamp(&numbers, side_clamp(&dispatch->bounds[i], job[i]));
        JOB_FIELD(goal, job, JOB_STEPS) = JOB_FIELD(goal, job, JOB_VIOLATION) = 0;
    }
}

static double violation_of(const struct dispatch *dispatch, const double *job)
{
    const struct search *search = dispatch->search;
    double measured = JOB_FIELD(&search->goal, job, JOB_VIOLATION);
    if (!search->goal.solve)
        return measured;
    /* BFGS cannot tell how far a root is, so the census tries as many of its ends as it can afford.
     */
    if (search->plan.method != METHOD_LM)
        return 0;
    return job_outcome(&search->goal, job) != OUTCOME_CONVERGED ||
           !(measured <= fmax(root_distances[search->plan.f64], dispatch->tolerance));
}

static void read_ends(const struct dispatch *dispatch, double *jobs, size_t count)
{
    const struct search_goal *goal = &dispatch->search->goal;
    size_t width = job_width(goal);
    for (double *job = jobs; job < jobs + count * width; job += width) {
        for (size_t i = 0; i < goal->box.count; i++) {
            const struct side *side = &goal->box.sides[i];
            if (job[i] <= dispatch->bounds[i].lower || job[i] >= dispatch->bounds[i].upper)
                job[i] = bound_from_device(side, dispatch->search->plan.f64, job[i]);
        }
        JOB_FIELD(goal, job, JOB_VIOLATION) = violation_of(dispatch, job);
        if (job_outcome(goal, job) == OUTCOME_UNDEFINED ||
            isnan(JOB_FIELD(goal, job, JOB_VIOLATION)))
            JOB_FIELD(goal, job, JOB_VALUE) = NAN;
    }
}

static bool send_shares(const struct dispatch *dispatch, const double *jobs, size_t count,
                        int32_t max_steps, struct error *error)
{
    struct cluster *crew = dispatch->search->options->crew;
    size_t size = cluster_size(crew);
    size_t width = dispatch->shape.job_width;
    for (size_t member = 1; member < lesser(size, count); member++) {
        size_t first = share_start(count, member, size);
        size_t share = share_start(count, member + 1, size) - first;
        struct parcel order = order_begin(ORDER_JOBS);
        PARCEL_WRITE(&order, share);
        PARCEL_WRITE(&order, max_steps);
        parcel_write(&order, jobs + first * width, share, width * sizeof *jobs);
        if (!cluster_send(crew, member, &order, error))
            return false;
    }
    return cluster_flush(crew, error);
}

/* *begun comes in as the leader's own count. */
static bool receive_shares(const struct dispatch *dispatch, double *jobs, size_t count,
                           size_t *begun, struct error *error)
{
    struct search *search = dispatch->search;
    size_t size = cluster_size(search->options->crew);
    size_t width = dispatch->shape.job_width;
    struct parcel answer = { 0 };
    bool ok = true;
    for (size_t member = 1; ok && member < lesser(size, count); member++) {
        size_t first = share_start(count, member, size);
        size_t share = 0;
        ok = crew_await(&search->watch, member, &answer, error);
        PARCEL_READ(&answer, share);
        share = lesser(share, count - first);
        parcel_read(&answer, jobs + first * width, share, width * sizeof *jobs);
        ok = ok && check_parcel(&answer, error);
        *begun += *begun == first ? share : 0;
    }
    parcel_free(&answer);
    return ok;
}

bool dispatch_run(struct dispatch *dispatch, double *jobs, size_t *count, int32_t max_steps,
                  struct error *error)
{
    struct search *search = dispatch->search;
    size_t begun = share_start(*count, 1, cluster_size(search->options->crew));
    ready_jobs(dispatch, jobs, *count);
    if (!send_shares(dispatch, jobs, *count, max_steps, error) ||
        !pool_run(&dispatch->pool, &search->watch, jobs, &begun, max_steps, error) ||
        !receive_shares(dispatch, jobs, *count, &begun, error))
        return false;
    read_ends(dispatch, jobs, *count = begun);
    return true;
}
