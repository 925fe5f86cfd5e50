/* Runs the waves in slices, so that progress shows and an interruption is heard, then the census.
 */
#include "optim/search.h"

#include "optim/census.h"
#include "optim/launch.h"
#include "support/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define SLICE_SECONDS 0.1
#define MAX_SLICE_GROWTH 8
#define DEFAULT_MINIMA 10
#define DEFAULT_ROOTS 100

struct search {
    const struct search_options *options;
    struct search_goal goal;
    struct plan plan;
    struct descent descent;
    struct end_points ends;
    struct end_points sampled_starts;

    double began, last_report;
    double speed;      /* steps of one start in a second, while all are running */
    uint64_t finished; /* starts */
    double wave_done;  /* the fraction of the current wave */
    bool interrupted, out_of_time;
};

struct search_options search_defaults(void)
{
    return (struct search_options){ .steps = -1,
                                    .learning_rate = NAN,
                                    .momentum = NAN,
                                    .tolerance = NAN,
                                    .time_limit = NAN,
                                    .target = NAN,
                                    .start_low = NAN,
                                    .start_high = NAN,
                                    .polish = true };
}

static void report_progress(struct search *search)
{
    const struct search_options *options = search->options;
    search->last_report = clock_seconds();
    double seconds = search->last_report - search->began;
    double done = (double)search->finished + search->wave_done * (double)search->descent.starts;
    double fraction = fmax(done / (double)search->plan.starts, seconds / options->time_limit);
    struct search_progress progress = { fmin(fraction, 1), search->finished, seconds };
    search->out_of_time = seconds >= options->time_limit;
    if (options->progress && !search->interrupted)
        search->interrupted = !options->progress(options->context, &progress);
}

static bool is_interrupted(void *context)
{
    struct search *search = context;
    if (clock_seconds() - search->last_report >= SLICE_SECONDS)
        report_progress(search);
    return search->interrupted;
}

static int32_t slice_end(const struct plan *plan, int32_t step, double length)
{
    double periods_left = floor((plan->steps - step - fmax(length, 1)) / REVIEW_PERIOD);
    return plan->steps - (int32_t)fmax(periods_left, 0) * REVIEW_PERIOD;
}

static bool descend_in_slices(struct search *search, struct error *error)
{
    struct descent *descent = &search->descent;
    const struct plan *plan = &search->plan;
    /* A small wave leaves much of the device idle, and takes as long as a full one. */
    double width = fmax((double)descent->starts, descent->program.interleaved ? 65536 : 1);
    double length = SLICE_SECONDS * search->speed / width;
    for (int32_t step = 0; step < plan->steps && !search->interrupted && !search->out_of_time;) {
        int32_t last_step = slice_end(plan, step, length);
        double began = clock_seconds();
        if (!wave_descend(descent, step, last_step, error))
            return false;
        if (last_step == plan->steps && search->finished + descent->starts == plan->starts)
            break;
        if (!device_finish(descent->device, error))
            return false;
        double growth = fmin(SLICE_SECONDS / (clock_seconds() - began), MAX_SLICE_GROWTH);
        length = growth * (last_step - step);
        if (step == 0)
            search->speed = length * width / SLICE_SECONDS;
        step = last_step;
        search->wave_done = (double)step / plan->steps;
        if (step < plan->steps)
            report_progress(search);
    }
    search->wave_done = 0;
    return true;
}

static bool collect(struct search *search, struct error *error)
{
    end_points_free(&search->ends);
    return descent_collect(&search->descent, &search->ends, error);
}

static bool reached_target(const struct search *search)
{
    double target = search->goal.sign * search->options->target;
    const struct end_points *ends = &search->ends;
    for (size_t k = 0; k < ends->count; k++)
        if (ends->values[k] <= (search->plan.f64 ? target : (float)target))
            return true;
    return false;
}

/* A wave that takes no step ends where it began. */
static bool sample_starts(struct search *search, struct error *error)
{
    struct descent *descent = &search->descent;
    if (search->plan.method != METHOD_AUTO || !search->options->polish)
        return true;
    size_t starts = lesser(descent->buckets, search->plan.starts);
    return wave_begin(descent, 0, starts, search->options->initial, error) &&
           wave_end(descent, error) && descent_collect(descent, &search->sampled_starts, error) &&
           buffer_clear(descent->counts, error);
}

static double *best_row(const struct end_points *points, size_t variables)
{
    size_t best = 0;
    for (size_t k = 1; k < points->count; k++)
        if (points->values[k] < points->values[best])
            best = k;
    return points->count ? points->x + best * variables : NULL;
}

static bool run_waves(struct search *search, struct error *error)
{
    const struct search_options *options = search->options;
    struct descent *descent = &search->descent;
    bool has_target = !isnan(options->target);
    do {
        size_t starts = lesser(descent->capacity, search->plan.starts - search->finished);
        const double *rows =
            options->initial ? options->initial + search->finished * search->goal.box.count : NULL;
        if (!wave_begin(descent, search->finished, starts, rows, error) ||
            !descend_in_slices(search, error) || !wave_end(descent, error) ||
            (options->end_points && !wave_report(descent, options, error)) ||
            (has_target && !collect(search, error)))
            return false;
        search->finished += starts;
        if (search->finished == search->plan.starts)
            break;
        if (!device_finish(descent->device, error))
            return false;
        report_progress(search);
    } while (!search->interrupted && !search->out_of_time && !reached_target(search));
    return has_target || collect(search, error);
}

static bool most_diverged(const struct search_result *result)
{
    return 2 * result->diverged > result->starts - result->undefined;
}

static void advise(const struct search *search, struct search_result *result)
{
    const struct plan *plan = &search->plan;
    struct text *advice = &result->advice;
    bool answered = result->status == SEARCH_CONVERGED;
    if (plan->method != METHOD_AUTO && result->status != SEARCH_UNBOUNDED &&
        (most_diverged(result) || (result->diverged && !answered)))
        text_printf(advice,
                    "%" PRIu64 " of %" PRIu64 " starts diverged at the step size %g: try a smaller "
                    "--lr, a narrower --start-in, or --method auto\n",
                    result->diverged, result->starts, plan->learning_rate);
    else if (result->status == SEARCH_NOT_CONVERGED)
        text_printf(advice, "the best point was still moving after %d steps: try more --steps\n",
                    plan->steps);
    if (result->status == SEARCH_UNDEFINED)
        text_add(advice,
                 "the objective was NaN at every start: check the bounds, or give a guess\n");
    if (result->status == SEARCH_UNBOUNDED)
        text_add(advice, "the objective goes on improving without end: check the formula, or bound "
                         "the variables\n");
    if (answered && search->goal.sign * (result->best.value - search->options->target) >
                        1e-6 * fabs(search->options->target) + 1e-12)
        text_printf(advice, "the target %g was not reached\n", search->options->target);
}

static bool conclude(struct search *search, struct search_result *result, struct error *error)
{
    const struct search_options *options = search->options;
    const struct plan *plan = &search->plan;
    const uint64_t *counts = search->ends.counts;
    result->starts = search->finished;
    result->converged = counts[COUNT_CONVERGED];
    result->diverged = counts[COUNT_DIVERGED];
    result->undefined = counts[COUNT_UNDEFINED];
    result->f64 = plan->f64;

    bool automatic = plan->method == METHOD_AUTO;
    size_t usual_top = options->solve ? DEFAULT_ROOTS : DEFAULT_MINIMA;
    struct census_options census = {
        .polish = options->polish && !search->interrupted,
        .only_converged = !automatic && most_diverged(result),
        .trust_outcomes = !automatic && plan->tolerance > 0,
        .refine_guess = automatic,
        .best_start = best_row(&search->sampled_starts, search->goal.box.count),
        .top = options->top ? options->top : usual_top,
        .interrupted = is_interrupted,
        .context = search,
    };
    search->ends.has_first &= !options->initial;
    search->goal.gradients = 0;
    double descents_ended = clock_seconds();
    if (!take_census(&search->goal, &search->ends, &census, result, error))
        return false;
    /* Without the refinement, the census only describes the points that the descents found. */
    result->evaluations = counts[COUNT_STEPS] + (census.polish ? search->goal.gradients : 0);
    result->search_seconds = (census.polish ? clock_seconds() : descents_ended) - search->began;

    report_progress(search);
    if (search->interrupted)
        result->status = SEARCH_INTERRUPTED;
    else
        advise(search, result);
    return true;
}

bool search_run(struct problem *problem, struct device *device,
                const struct search_options *options, struct search_result *result,
                struct error *error)
{
    *result = (struct search_result){ 0 };
    const struct device_info *info = device_describe(device);
    struct search search = { .options = options };
    double began = clock_seconds();
    bool ok = goal_make(&search.goal, problem, options->solve, options->start_low,
                        options->start_high, error) &&
              (!options->initial || box_check_starts(&search.goal.box, problem, options->initial,
                                                     options->starts, error)) &&
              plan_search(&search.plan, &search.goal, info, options, error) &&
              descent_open(&search.descent, &search.goal, &search.plan, device, options, error);
    if (ok) {
        search.began = search.last_report = clock_seconds();
        search.speed = guess_speed(info) / search.goal.work;
        result->compile_seconds = search.began - began;
        ok = sample_starts(&search, error) && run_waves(&search, error) &&
             conclude(&search, result, error);
    }
    end_points_free(&search.ends);
    end_points_free(&search.sampled_starts);
    descent_close(&search.descent);
    goal_free(&search.goal);
    return ok;
}

void search_result_free(struct search_result *result)
{
    for (size_t i = 0; i < result->points.count; i++)
        free(result->points.items[i].x);
    free(result->points.items);
    free(result->best.x);
    free(result->history.items);
    text_free(&result->advice);
}
