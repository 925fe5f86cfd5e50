/* Runs a first-order method's waves in slices, so that progress shows and Ctrl-C is heard. */
#include "optim/launch.h"
#include "optim/searching.h"
#include "optim/waves/descent.h"
#include "support/clock.h"

#include <math.h>

struct waves {
    struct search *search;
    struct descent descent;
    struct end_points ends;
    double speed; /* steps of one start in a second, while all are running */
};

static void report_progress(struct waves *waves, double wave_done)
{
    struct watch *watch = &waves->search->watch;
    double done = (double)watch->starts + wave_done * (double)waves->descent.starts;
    watch->fraction = done / (double)waves->search->plan.starts;
    watch_report(watch);
}

static int32_t slice_end(const struct plan *plan, int32_t step, double length)
{
    double periods_left = floor((plan->steps - step - fmax(length, 1)) / REVIEW_PERIOD);
    return plan->steps - (int32_t)fmax(periods_left, 0) * REVIEW_PERIOD;
}

static bool descend_in_slices(struct waves *waves, struct error *error)
{
    struct descent *descent = &waves->descent;
    const struct plan *plan = &waves->search->plan;
    const struct watch *watch = &waves->search->watch;
    /* A small wave leaves much of the device idle, and takes as long as a full one. */
    double width = fmax((double)descent->starts, descent->program.interleaved ? 65536 : 1);
    double length = SLICE_SECONDS * waves->speed / width;
    for (int32_t step = 0; step < plan->steps && !watch->interrupted && !watch->out_of_time;) {
        int32_t last_step = slice_end(plan, step, length);
        double began = clock_seconds();
        if (!wave_descend(descent, step, last_step, error))
            return false;
        if (last_step == plan->steps && watch->starts + descent->starts == plan->starts)
            break;
        if (!device_finish(descent->device, error))
            return false;
        double growth = fmin(SLICE_SECONDS / (clock_seconds() - began), MAX_SLICE_GROWTH);
        length = growth * (last_step - step);
        if (step == 0)
            waves->speed = length * width / SLICE_SECONDS;
        step = last_step;
        if (step < plan->steps)
            report_progress(waves, (double)step / plan->steps);
    }
    return true;
}

static bool collect(struct waves *waves, struct error *error)
{
    end_points_free(&waves->ends);
    if (!descent_collect(&waves->descent, &waves->ends, error))
        return false;
    const struct end_points *ends = &waves->ends;
    double best = NAN;
    for (size_t k = 0; k < ends->count; k++)
        best = fmin(best, ends->values[k]);
    waves->search->result->evaluations = ends->counts[COUNT_STEPS];
    return record_best(waves->search, best) || fail_memory(error);
}

static bool reached_target(const struct waves *waves)
{
    double target = search_target(waves->search);
    for (size_t k = 0; k < waves->ends.count; k++)
        if (waves->ends.values[k] <= target)
            return true;
    return false;
}

static bool descend_all(struct waves *waves, struct error *error)
{
    const struct search *search = waves->search;
    const struct search_options *options = search->options;
    struct watch *watch = &waves->search->watch;
    struct descent *descent = &waves->descent;
    bool has_target = !isnan(options->target);
    do {
        size_t starts = lesser(descent->capacity, search->plan.starts - watch->starts);
        const double *rows =
            options->initial ? options->initial + watch->starts * search->goal.box.count : NULL;
        if (!wave_begin(descent, watch->starts, starts, rows, error) ||
            !descend_in_slices(waves, error) || !wave_end(descent, error) ||
            (options->end_points && !wave_report(descent, options, error)) ||
            (has_target && !collect(waves, error)))
            return false;
        watch->starts += starts;
        if (watch->starts == search->plan.starts)
            break;
        if (!device_finish(descent->device, error))
            return false;
        report_progress(waves, 0);
    } while (!watch->interrupted && !watch->out_of_time && !reached_target(waves));
    return has_target || collect(waves, error);
}

static bool hand_over(const struct waves *waves, struct error *error)
{
    struct search *search = waves->search;
    const struct end_points *ends = &waves->ends;
    struct search_result *result = search->result;
    result->converged = ends->counts[COUNT_CONVERGED];
    result->diverged = ends->counts[COUNT_DIVERGED];
    result->undefined = ends->counts[COUNT_UNDEFINED];
    result->starts = search->watch.starts;
    search->steps = search->plan.steps;
    search->descended = watch_seconds(&search->watch);
    search->census.examiner.only_converged = most_diverged(result);
    search->census.examiner.trust_outcomes = search->plan.tolerance > 0;

    for (size_t k = 0; k < ends->count; k++) {
        struct end end = { .point = ends->x + k * search->goal.box.count,
                           .standing = { .violation = search->goal.solve,
                                         .value = ends->values[k] },
                           .outcome = ends->outcomes[k],
                           .from_guess = k == 0 && ends->has_first && starts_from_guess(search) };
        if (!census_add(&search->census, &end))
            return fail_memory(error);
    }
    return true;
}

bool run_waves(struct search *search, struct error *error)
{
    struct waves waves = { .search = search,
                           .speed =
                               guess_speed(device_describe(search->device)) / search->goal.work };
    double began = clock_seconds();
    bool ok = descent_open(&waves.descent, &search->goal, &search->plan, search->device,
                           search->options, error);
    watch_built(&search->watch, began);
    ok = ok && descend_all(&waves, error) && hand_over(&waves, error);
    end_points_free(&waves.ends);
    descent_close(&waves.descent);
    return ok;
}
