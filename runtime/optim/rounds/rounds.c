/* Runs a second-order method in rounds. The device descends; the host chooses where from. */
#include "optim/rounds/budget.h"
#include "optim/rounds/dispatch.h"
#include "optim/rounds/job.h"
#include "optim/rounds/precision.h"
#include "optim/rounds/tribes.h"
#include "support/clock.h"
#include "support/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HUGE_VALUE 1e5 /* times the usual */
#define FIRST_CHECK 0.1

struct rounds {
    struct search *search;
    struct dispatch dispatch;
    struct budget budget;
    struct mover mover;
    struct tribes tribes;
    double *jobs;
    size_t count;         /* in this round */
    uint64_t first_start; /* of this precision */
    double *carried;      /* the best of f32, for f64 to begin with; or NULL */
    double next_check;    /* of f32, in the budget's seconds */
    double refined;       /* the last value that the host was asked about */
    bool reached_target, unbounded;
};

static bool begin_precision(struct rounds *r, struct error *error)
{
    struct search *search = r->search;
    double began = clock_seconds();
    dispatch_close(&r->dispatch);
    tribes_free(&r->tribes);
    census_clear(&search->census);
    free(r->jobs);
    r->jobs = NULL;
    if (!dispatch_plan(&r->dispatch, search, error))
        return false;
    double spent = r->budget.spent;
    budget_plan(&r->budget, search, &r->dispatch.shape);
    r->budget.limit -= fmin(spent, r->budget.limit / 2);
    r->first_start = search->watch.starts;

    size_t size = r->budget.round_size;
    r->jobs = allocate(size, job_width(&search->goal) * sizeof *r->jobs);
    if (!r->jobs || !tribes_make(&r->tribes, search, &r->mover, r->budget.tribes, size))
        return fail_memory(error);
    bool ok = dispatch_open(&r->dispatch,
                            search->options->starts ? lesser(size, search->options->starts) : size,
                            error);
    watch_built(&search->watch, began);
    return ok;
}

/* Start number k of this precision, if it is one that is not drawn. */
static const double *given_start(const struct rounds *r, uint64_t k)
{
    const struct search *search = r->search;
    if (search->options->initial)
        return search->options->initial + k * search->goal.box.count;
    if (k == 0 && starts_from_guess(search))
        return search->goal.problem->guess;
    return k == 1 ? r->carried : NULL;
}

static void propose(struct rounds *r)
{
    struct search *search = r->search;
    uint64_t done = search->watch.starts;
    r->count = r->budget.round_size;
    if (search->options->starts)
        r->count = lesser(r->count, search->options->starts - done);
    for (size_t k = 0; k < r->count; k++) {
        double *job = r->jobs + k * job_width(&search->goal);
        const double *given = given_start(r, done + k - r->first_start);
        mover_begin(&r->mover, done + k);
        if (given)
            make_job_at(&r->mover, given, job);
        else if (search_hops(search))
            tribes_propose(&r->tribes, k, job);
        else
            make_fresh_job(&r->mover, job);
    }
}

/* Sets whether the round found a better point, or a new root. */
static bool absorb(struct rounds *r, bool *gained)
{
    struct search *search = r->search;
    const struct search_goal *goal = &search->goal;
    size_t roots = search->census.roots;
    search->census.last_root_work = goal->spent + HOST_SPEED * budget_for_roots(&r->budget);
    for (size_t k = 0; k < r->count; k++) {
        const double *job = r->jobs + k * job_width(goal);
        struct end end = { .point = job,
                           .standing = job_standing(goal, job),
                           .outcome = job_outcome(goal, job),
                           .from_guess = search->watch.starts + k == r->first_start &&
                                         starts_from_guess(search) };
        end.unfinished = end.outcome != OUTCOME_CONVERGED && r->budget.cuts_short;
        size_t known = search->census.roots;
        if (!census_add(&search->census, &end))
            return false;
        tribes_absorb(&r->tribes, k, job, search->census.roots > known);
        search->result->evaluations += (uint64_t)JOB_FIELD(goal, job, JOB_STEPS);
        if ((goal->solve || end.standing.violation == 0) &&
            !record_best(search, end.standing.value))
            return false;
    }
    *gained = tribes_review(&r->tribes, r->dispatch.tolerance);
    *gained = search->census.roots ? search->census.roots > roots : *gained;
    return true;
}

/* Counts the round's starts, and passes on their ends. The jobs are spoilt. */
static bool report(struct rounds *r, struct error *error)
{
    struct search *search = r->search;
    const struct search_goal *goal = &search->goal;
    const struct search_options *options = search->options;
    size_t n = goal->box.count;
    for (size_t k = 0; k < r->count; k++) {
        const double *job = r->jobs + k * job_width(goal);
        bool undefined = isnan(JOB_FIELD(goal, job, JOB_VALUE));
        search->result->converged += !undefined && job_outcome(goal, job) == OUTCOME_CONVERGED &&
                                     job_standing(goal, job).violation == 0;
        search->result->undefined += undefined;
        for (size_t i = 0; options->end_points && i < n; i++)
            r->jobs[k * n + i] = undefined ? NAN : job[i];
    }
    search->result->starts = search->watch.starts += r->count;
    if (options->starts)
        search->watch.fraction = (double)search->watch.starts / (double)options->starts;
    else if (isnan(options->time_limit))
        search->watch.fraction = r->budget.spent / r->budget.limit;
    return !options->end_points || options->end_points(options->context, r->jobs, r->count, error);
}

/* The device's value is only near the true one, so the host has the last word. */
static void try_best(struct rounds *r)
{
    struct search *search = r->search;
    const struct search_goal *goal = &search->goal;
    const double *best = tribes_best(&r->tribes);
    if (!best)
        return;
    double target = search_target(search);
    struct standing standing = job_standing(goal, best);
    const struct survey *survey = &search->plan.survey;
    bool near_target = standing.value <= target + r->tribes.noise && standing.value != r->refined &&
                       (standing.violation == 0 || goal->solve);
    bool plunges = standing.value < -HUGE_VALUE * (fabs(survey->middle) + survey->spread) &&
                   !(standing.value >= 1e3 * r->refined);
    if (!near_target && !plunges)
        return;
    r->refined = standing.value;
    struct finding found = examine_copy(&search->census.examiner, best);
    r->reached_target =
        found.standing.value <= target && (found.standing.violation == 0 || goal->solve);
    r->unbounded |= found.verdict == VERDICT_UNBOUNDED;
}

static bool is_open_ended(const struct search_options *options)
{
    return !options->starts && isnan(options->time_limit);
}

static bool is_done(struct rounds *r, uint64_t starts)
{
    struct search *search = r->search;
    const struct search_options *options = search->options;
    if (r->reached_target || starts == options->starts)
        return true;
    if (!is_open_ended(options))
        return false;
    bool content = budget_is_content(&r->budget, r->tribes.poll);
    search->out_of_budget =
        !content && r->budget.spent >= r->budget.limit && isnan(options->target);
    return r->unbounded || r->budget.spent >= r->budget.limit ||
           (content && isnan(options->target));
}

/* A count of starts that the user fixed can be begun again only before any has been reported. */
static bool needs_f64(struct rounds *r, bool done)
{
    struct search *search = r->search;
    const struct search_options *options = search->options;
    bool first = search->watch.starts == 0;
    if (search->plan.f64 || options->precision != PRECISION_AUTO ||
        !device_describe(search->device)->has_f64 || (options->starts && !first) ||
        watch_says_stop(&search->watch))
        return false;
    bool overflows = first && float_overflows(search, r->jobs, r->count);
    if (!overflows && !done && !options->starts && r->budget.spent < r->next_check)
        return false;
    r->next_check = 8 * fmax(r->next_check, r->budget.spent);
    enum float_verdict verdict = judge_float(search, r->tribes.noise, !done && !options->starts);
    r->unbounded |= verdict == FLOAT_UNBOUNDED;
    return !r->unbounded && !r->reached_target && (overflows || verdict == FLOAT_FALLS_SHORT);
}

static bool switch_to_f64(struct rounds *r, struct error *error)
{
    const double *best = tribes_best(&r->tribes);
    size_t n = r->search->goal.box.count;
    if (best && search_hops(r->search)) {
        r->carried = ALLOCATE(double, n);
        if (!r->carried)
            return fail_memory(error);
        memcpy(r->carried, best, n * sizeof *best);
    }
    r->search->plan.f64 = true;
    r->mover.fresh = r->mover.wide = 0;
    return begin_precision(r, error);
}

static bool run(struct rounds *r, struct error *error)
{
    struct search *search = r->search;
    for (bool done = false; !done;) {
        bool gained = false;
        search->steps = r->budget.steps;
        propose(r);
        if (!dispatch_run(&r->dispatch, r->jobs, &r->count, r->budget.steps + 1, error))
            return false;
        if (!absorb(r, &gained))
            return fail_memory(error);
        budget_charge(&r->budget, r->jobs, r->count, gained);
        try_best(r);
        done = is_done(r, search->watch.starts + r->count);
        if (needs_f64(r, done)) {
            done = false;
            if (!switch_to_f64(r, error))
                return false;
            continue;
        }
        if (!report(r, error))
            return false;
        done |= watch_says_stop(&search->watch);
    }
    search->descended = watch_seconds(&search->watch);
    return true;
}

bool run_rounds(struct search *search, struct error *error)
{
    struct rounds r = { .search = search, .next_check = FIRST_CHECK, .refined = NAN };
    bool ok = (mover_make(&r.mover, search) || fail_memory(error)) && begin_precision(&r, error) &&
              run(&r, error);
    dispatch_close(&r.dispatch);
    tribes_free(&r.tribes);
    mover_free(&r.mover);
    free(r.jobs);
    free(r.carried);
    return ok;
}
