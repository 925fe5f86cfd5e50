/* Runs a first-order method in waves, one on each of the crew's devices at a time. */
#include "optim/crew.h"
#include "optim/searching.h"
#include "optim/waves/harvest.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

#define KEYED_STARTS ((uint64_t)1 << 32)

struct waves {
    struct search *search;
    struct descent descent; /* the leader's own */
    struct harvest harvest;
    struct wave *dealt; /* for each device; one of no starts is not sent */
    struct parcel crop;
    bool reached_target;
};

/* The last starts are shared evenly; but a target is looked for after each wave, so then the waves
 * must be the same for any crew. */
static void deal(struct waves *waves)
{
    const struct search *search = waves->search;
    const struct search_options *options = search->options;
    const struct descent_shape *shape = &waves->descent.shape;
    size_t size = cluster_size(options->crew);
    uint64_t next = search->watch.starts;
    size_t left = lesser(search->plan.starts - next, size * shape->capacity);
    size_t share = isnan(options->target)
                       ? round_up(divide_up(left, size), shape->lanes * shape->copies)
                       : shape->capacity;
    struct wave wave = { .is_given = options->initial != NULL,
                         .reports_ends = options->end_points != NULL,
                         .cutoff = harvest_cutoff(&waves->harvest),
                         .fraction = (double)(next + left) / (double)search->plan.starts };
    for (size_t member = 0; member < size; member++) {
        wave.first_start = next;
        wave.starts = lesser(lesser(share, left), KEYED_STARTS - next % KEYED_STARTS);
        waves->dealt[member] = wave;
        next += wave.starts;
        left -= wave.starts;
    }
}

static const double *given_rows(const struct search *search, const struct wave *wave)
{
    return wave->is_given ? search->options->initial + wave->first_start * search->goal.box.count
                          : NULL;
}

static bool send_waves(const struct waves *waves, struct error *error)
{
    const struct search *search = waves->search;
    struct cluster *crew = search->options->crew;
    for (size_t member = 1; member < cluster_size(crew) && waves->dealt[member].starts; member++) {
        const struct wave *wave = &waves->dealt[member];
        struct parcel order = order_begin(ORDER_WAVE);
        PARCEL_WRITE(&order, *wave);
        if (wave->is_given)
            parcel_write(&order, given_rows(search, wave), wave->starts,
                         search->goal.box.count * sizeof(double));
        if (!cluster_send(crew, member, &order, error))
            return false;
    }
    return cluster_flush(crew, error);
}

static bool note_best(struct waves *waves, struct error *error)
{
    const struct harvest *harvest = &waves->harvest;
    double best = NAN;
    for (size_t slot = 0; slot < 2 * harvest->buckets; slot++)
        best = fmin(best, harvest_row(harvest, slot)[harvest->variables]);
    waves->search->result->evaluations = harvest->counts[COUNT_STEPS];
    waves->reached_target = best <= search_target(waves->search);
    return record_best(waves->search, best) || fail_memory(error);
}

static bool add_crop(struct waves *waves, const struct wave *wave, struct error *error)
{
    harvest_add(&waves->harvest, &waves->crop);
    waves->search->watch.starts += wave->starts;
    return isnan(waves->search->options->target) || note_best(waves, error);
}

static bool run_own_wave(struct waves *waves, struct error *error)
{
    struct search *search = waves->search;
    const struct search_options *options = search->options;
    const struct wave *wave = waves->dealt;
    parcel_clear(&waves->crop);
    return wave_run(&waves->descent, &search->watch, wave, given_rows(search, wave), error) &&
           harvest_wave(&waves->crop, &waves->descent, wave->cutoff, error) &&
           add_crop(waves, wave, error) &&
           (!wave->reports_ends ||
            wave_report(&waves->descent, options->end_points, options->context, error));
}

static bool take_wave(struct waves *waves, size_t member, struct error *error)
{
    struct search *search = waves->search;
    const struct search_options *options = search->options;
    const struct wave *wave = &waves->dealt[member];
    if (!crew_await(&search->watch, member, &waves->crop, error))
        return false;
    if (waves->reached_target)
        return true; /* One device would not have begun it. */
    if (!add_crop(waves, wave, error))
        return false;
    size_t count = wave->reports_ends ? wave->starts : 0;
    const double *ends = parcel_view(&waves->crop, count, search->goal.box.count * sizeof *ends);
    return check_parcel(&waves->crop, error) &&
           (!count || options->end_points(options->context, ends, count, error));
}

static bool descend_all(struct waves *waves, struct error *error)
{
    const struct search *search = waves->search;
    struct watch *watch = &waves->search->watch;
    size_t size = cluster_size(search->options->crew);
    do {
        deal(waves);
        if (!send_waves(waves, error) || !run_own_wave(waves, error))
            return false;
        for (size_t member = 1; member < size && waves->dealt[member].starts; member++)
            if (!take_wave(waves, member, error))
                return false;
        if (watch->starts == search->plan.starts)
            break;
        watch->fraction = waves->dealt->fraction;
        watch_report(watch);
    } while (!watch->interrupted && !watch->out_of_time && !waves->reached_target);
    return note_best(waves, error);
}

static bool hand_over(const struct waves *waves, struct error *error)
{
    struct search *search = waves->search;
    const struct harvest *harvest = &waves->harvest;
    struct search_result *result = search->result;
    result->converged = harvest->counts[COUNT_CONVERGED];
    result->diverged = harvest->counts[COUNT_DIVERGED];
    result->undefined = harvest->counts[COUNT_UNDEFINED];
    result->starts = search->watch.starts;
    search->steps = search->plan.steps;
    search->descended = watch_seconds(&search->watch);
    search->census.examiner.only_converged = most_diverged(result);
    search->census.examiner.trust_outcomes = search->plan.tolerance > 0;

    for (size_t slot = 0; slot < 2 * harvest->buckets; slot++) {
        double *row = harvest_row(harvest, slot);
        for (size_t i = 0; i < harvest->variables; i++)
            row[i] = bound_from_device(&search->goal.box.sides[i], search->plan.f64, row[i]);
        struct end end = { .point = row,
                           .standing = { .violation = search->goal.solve,
                                         .value = row[harvest->variables] },
                           .outcome = (enum outcome)row[harvest->variables + 1],
                           .from_guess = slot == 0 && starts_from_guess(search) };
        if (!census_add(&search->census, &end))
            return fail_memory(error);
    }
    return true;
}

static bool open_all(struct waves *waves, struct error *error)
{
    struct search *search = waves->search;
    struct cluster *crew = search->options->crew;
    struct descent_plan plan;
    waves->dealt = ALLOCATE(struct wave, cluster_size(crew));
    bool ok =
        plan_descent(&plan, &search->goal, &search->plan, search->device, search->options, error) &&
        ((waves->dealt && harvest_make(&waves->harvest, plan.shape.buckets, plan.kit.box.count)) ||
         fail_memory(error)) &&
        crew_brief(crew, ORDER_DESCENT, &plan.kit, &plan.shape, sizeof plan.shape, error) &&
        descent_open(&waves->descent, search->device, &plan.kit, &plan.shape, error) &&
        crew_await_ready(crew, error);
    text_free(&plan.source);
    return ok;
}

bool run_waves(struct search *search, struct error *error)
{
    struct waves waves = { .search = search };
    double began = clock_seconds();
    bool ok = open_all(&waves, error);
    watch_built(&search->watch, began);
    ok = ok && descend_all(&waves, error) && hand_over(&waves, error);
    descent_close(&waves.descent);
    parcel_free(&waves.crop);
    free(waves.harvest.rows);
    free(waves.dealt);
    return ok;
}
