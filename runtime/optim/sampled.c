#include "optim/sampled.h"

#include "io/dataset.h"
#include "optim/census/refine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_SAMPLE 2048
#define ROWS_FOR_EACH_VARIABLE 128
#define MOST_REFINED 10
#define GRADIENTS_FOR_EACH_VARIABLE 100
#define RIVAL_GAIN 100      /* times what the best gained: the most that another is expected to */
#define RIVAL_SHARE 1e-3    /* or this share of the value */
#define MISLEADING_GAIN 0.2 /* of the value: a sample that stands for the rest leaves far less */
#define SAME_VALUE 1e-12

static size_t sample_size(const struct problem *problem)
{
    size_t rows = (size_t)ROWS_FOR_EACH_VARIABLE * problem->variable_count;
    return rows > LEAST_SAMPLE ? rows : LEAST_SAMPLE;
}

/* A sample may have no root or feasible point where the whole has; and these options speak of the
 * descents or the values on all the rows. */
static bool suits_a_sample(const struct problem *problem, const struct search_options *options)
{
    return problem->graph.data_rows > 2 * (double)sample_size(problem) && !options->solve &&
           !problem->constraints.count && options->method == METHOD_AUTO && options->polish &&
           !options->initial && !options->end_points && isnan(options->target);
}

static bool search_sample(struct problem *problem, struct device *device,
                          const struct search_options *options, struct search_result *result,
                          struct error *error)
{
    double *whole = problem->rows;
    size_t length = (size_t)problem->graph.data_rows;
    size_t count = sample_size(problem);
    size_t width = problem->used_columns;
    double *sample = allocate(count, width * sizeof *sample);
    if (!sample)
        return fail_memory(error);
    for (size_t k = 0; k < count; k++)
        memcpy(sample + k * width, whole + sampled_row(k, count, length) * width,
               width * sizeof *sample);
    problem->rows = sample;
    problem->graph.data_rows = (double)count;
    bool ok = search_run(problem, device, options, result, error);
    problem->rows = whole;
    problem->graph.data_rows = (double)length;
    free(sample);
    return ok;
}

static void keep_first(struct search_result *result, size_t count)
{
    while (result->points.count > count)
        free(result->points.items[--result->points.count].x);
}

/* Lists the guess, completed from the best point; or that point, in an empty list. False if memory
 * ran out. */
static bool add_guess(struct search_result *result, const struct box *box)
{
    struct found_point point = { .x = ALLOCATE(double, box->count), .hits = 1 };
    bool guessed = result->points.count == 0;
    for (size_t i = 0; point.x && i < box->count; i++) {
        const struct side *side = &box->sides[i];
        guessed |= !isnan(side->guess);
        point.x[i] = isnan(side->guess) || !result->points.count ? result->best.x[i]
                                                                 : side_clamp(side, side->guess);
    }
    bool ok = point.x && (!guessed || LIST_PUSH(&result->points, point));
    if (!ok || !guessed)
        free(point.x);
    return ok;
}

/* Moves the point at `k` to its place among the `kept` before it, unless it is one of them or is no
 * minimum. Returns how many there then are. */
static size_t rank_point(struct found_point *points, size_t kept, size_t k, double sign)
{
    struct found_point point = points[k];
    if (!point.converged)
        return kept;
    for (size_t j = 0; j < kept; j++) {
        if (fabs(points[j].value - point.value) <= SAME_VALUE * fabs(point.value)) {
            points[j].hits += point.hits;
            return kept;
        }
    }
    points[k] = points[kept];
    size_t at = kept;
    for (; at > 0 && sign * point.value < sign * points[at - 1].value; at--)
        points[at] = points[at - 1];
    points[at] = point;
    return kept + 1;
}

/* The first `sampled` points are the sample's minima. Returns whether the best of them was near a
 * minimum, and nothing else led lower without end. */
static bool refine_points(struct refiner *refiner, struct search_goal *goal, size_t sampled,
                          struct search_result *result)
{
    size_t kept = 0;
    double least_unsettled = INFINITY;
    double hopeless = INFINITY;
    bool misled = false;
    for (size_t k = 0; k < result->points.count && (k == 0 || kept); k++) {
        struct found_point *point = &result->points.items[k];
        double before = goal_value(goal, point->x);
        if (k < sampled && before > hopeless)
            continue;
        point->converged =
            refine(refiner, point->x, GRADIENTS_FOR_EACH_VARIABLE * (goal->box.count + 2)) ==
            VERDICT_MINIMUM;
        point->value = goal->sign * refined_value(refiner) + 0.0;
        point->gradient_norm = refined_gradient_norm(refiner);
        double after = refined_value(refiner);
        if (k == 0) {
            hopeless = after + RIVAL_GAIN * (before - after) + RIVAL_SHARE * fabs(after);
            misled = before - after > MISLEADING_GAIN * fabs(after) + SAME_VALUE;
        }
        if (!point->converged)
            least_unsettled = fmin(least_unsettled, after);
        kept = rank_point(result->points.items, kept, k, goal->sign);
    }
    keep_first(result, kept ? kept : 1);
    double *x = memcpy(result->best.x, result->points.items->x, goal->box.count * sizeof *x);
    result->best = *result->points.items;
    result->best.x = x;
    return kept && !misled && goal->sign * result->best.value <= least_unsettled;
}

static bool refine_on_all_rows(struct problem *problem, const struct search_options *options,
                               struct search_result *result, bool *settled, struct error *error)
{
    struct search_goal goal;
    struct watch watch = watch_start(options);
    watch.interrupted = result->status == SEARCH_INTERRUPTED; /* then only values are taken */
    watch.fraction = 1;
    watch.starts = result->starts;
    /* Where the sample leaves a choice, the guess may point at something rare that it missed. */
    bool has_rivals = result->points.count != 1 || result->more_points || result->dimension;
    /* On a curve of equal minima, one stands for all. */
    keep_first(result, result->dimension ? 1 : MOST_REFINED);
    size_t sampled = result->points.count;
    bool ok = goal_make(&goal, problem, false, options->start_low, options->start_high, error);
    struct refiner *refiner = ok ? refiner_create(&goal, &watch) : NULL;
    ok = ok && ((refiner && (!has_rivals || add_guess(result, &goal.box))) || fail_memory(error));
    *settled = ok && (refine_points(refiner, &goal, sampled, result) || watch.interrupted);
    if (options->top)
        keep_first(result, options->top);
    result->status = watch.interrupted ? SEARCH_INTERRUPTED : result->status;
    result->evaluations += goal.gradients;
    result->search_seconds += watch_seconds(&watch);
    /* Its values were the sample's. */
    result->history.count = 0;
    struct milestone end = { result->evaluations, result->best.value, 0 };
    refiner_free(refiner);
    goal_free(&goal);
    return ok && (LIST_PUSH(&result->history, end) || fail_memory(error));
}

bool search_over_data(struct problem *problem, struct device *device,
                      const struct search_options *options, struct search_result *result,
                      struct error *error)
{
    *result = (struct search_result){ 0 };
    if (!suits_a_sample(problem, options))
        return search_run(problem, device, options, result, error);
    if (!search_sample(problem, device, options, result, error))
        return false;
    bool settled = result->status == SEARCH_INTERRUPTED;
    if ((settled || result->status == SEARCH_CONVERGED) && result->best.x &&
        !refine_on_all_rows(problem, options, result, &settled, error))
        return false;
    if (settled)
        return true;
    search_result_free(result);
    return search_run(problem, device, options, result, error);
}
