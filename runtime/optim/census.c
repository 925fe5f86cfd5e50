#include "optim/census.h"

#include "optim/launch.h"
#include "optim/refine.h"
#include "optim/root_test.h"
#include "optim/sameness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_GROUPS 256 /* more, if more points are to be listed */

/* Points are surely the same within these fractions of their coordinates. */
#define SAME_END 1e-4
#define SAME_REFINED 1e-6

/* In instructions: the best point's refinement, and all the others' together. */
#define BEST_WORK 3e9
#define OTHER_WORK 3e7
#define MAX_BEST_GRADIENTS 50000
#define MAX_OTHER_GRADIENTS 1000
#define MIN_GRADIENTS 200

/* How far a root may be off, as a fraction of itself. */
#define ROOT_RELATIVE_ERROR 1e-9
#define UNREFINED_ROOT_ERROR 1e-4

#define EQUAL_VALUES 1e-12

struct group {
    double *x; /* a row of the end points, which the refinement moves */
    double value, gradient_norm;
    uint64_t hits;
    size_t order; /* of the starts; the guess and the best start come after them */
    enum outcome outcome;
    enum verdict verdict;
    bool from_guess;
};

struct census {
    struct search_goal *goal;
    const struct census_options *options;
    struct refiner *refiner;
    struct root_test root_test;
    struct sameness sameness;
    struct group *groups;
    size_t count;
    double *guess; /* room for a point */
};

/* NaN last, and ties in the order of the starts. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    if (isnan(a->value) != isnan(b->value))
        return isnan(a->value) ? 1 : -1;
    if (a->value < b->value || a->value > b->value)
        return a->value < b->value ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Sorts the groups, and joins each to the first that is the same. Keeps the best `limit`, the
 * guess's, and none whose value is NaN. */
static void merge_groups(struct census *census, double fraction, size_t limit)
{
    struct group *groups = census->groups;
    qsort(groups, census->count, sizeof *groups, compare_groups);
    census->sameness.work = 0;
    size_t kept = 0;
    for (size_t k = 0; k < census->count && !isnan(groups[k].value); k++) {
        size_t same = 0;
        while (same < kept && !are_same(&census->sameness, groups[same].x, groups[k].x, fraction))
            same++;
        if (same == kept) {
            if (kept < limit || groups[k].from_guess)
                groups[kept++] = groups[k];
            continue;
        }
        groups[same].hits += groups[k].hits;
        groups[same].from_guess |= groups[k].from_guess;
        if (groups[k].outcome == OUTCOME_CONVERGED)
            groups[same].outcome = OUTCOME_CONVERGED;
        if (groups[same].verdict == VERDICT_UNSETTLED)
            groups[same].verdict = groups[k].verdict;
    }
    census->count = kept;
}

static bool may_refine(const struct census_options *options, const struct group *group)
{
    return options->polish && group->outcome != OUTCOME_DIVERGED &&
           (!options->only_converged || group->outcome == OUTCOME_CONVERGED);
}

static void settle(struct census *census, struct group *group, uint64_t max_gradients)
{
    const struct census_options *options = census->options;
    if (may_refine(options, group)) {
        group->verdict = refine(census->refiner, group->x, max_gradients);
    } else {
        group->verdict = judge(census->refiner, group->x);
        bool doubted = group->outcome == OUTCOME_DIVERGED ||
                       (options->trust_outcomes && group->outcome != OUTCOME_CONVERGED);
        if (doubted && group->verdict == VERDICT_MINIMUM)
            group->verdict = VERDICT_UNSETTLED;
    }
    group->value = refined_value(census->refiner);
    group->gradient_norm = refined_gradient_norm(census->refiner);
    if (census->goal->solve)
        group->verdict = isfinite(group->value) && is_root(&census->root_test, group->x)
                             ? VERDICT_MINIMUM
                             : VERDICT_UNSETTLED;
}

/* The best are settled first. Those that the work does not reach are dropped. */
static void settle_groups(struct census *census)
{
    struct search_goal *goal = census->goal;
    double affordable = OTHER_WORK / goal->work;
    uint64_t last_gradient = goal->gradients + (uint64_t)affordable;
    uint64_t each = (uint64_t)fmax(MIN_GRADIENTS, fmin(affordable / 16, MAX_OTHER_GRADIENTS));
    size_t settled = 0;
    size_t defined = 0;
    for (size_t k = 0; k < census->count; k++) {
        struct group group = census->groups[k];
        if (defined > 0 && goal->gradients >= last_gradient && !group.from_guess)
            continue;
        settle(census, &group, each);
        defined += !isnan(group.value);
        census->groups[settled++] = group;
    }
    census->count = settled;

    qsort(census->groups, census->count, sizeof *census->groups, compare_groups);
    if (census->count && census->groups[0].verdict == VERDICT_UNSETTLED &&
        may_refine(census->options, census->groups))
        settle(census, census->groups,
               (uint64_t)fmax(MIN_GRADIENTS, fmin(BEST_WORK / goal->work, MAX_BEST_GRADIENTS)));
}

static double distance_from_guess(const struct box *box, const struct group *group)
{
    if (group->from_guess)
        return -1;
    double distance = 0;
    for (size_t i = 0; i < box->count; i++)
        if (!isnan(box->sides[i].guess))
            distance = hypot(distance, (group->x[i] - box->sides[i].guess) / box->sides[i].scale);
    return distance;
}

/* How much a value is changed by the last digits of its point. */
static double value_noise(struct census *census, const struct group *group, double *moved)
{
    const struct box *box = &census->goal->box;
    for (size_t i = 0; i < box->count; i++) {
        double share = 2 * scrambled_fraction(i) - 1;
        moved[i] =
            side_clamp(&box->sides[i],
                       group->x[i] + 1e-11 * share * (fabs(group->x[i]) + box->sides[i].scale));
    }
    double change = fabs(goal_value(census->goal, moved) - group->value);
    return (isfinite(change) ? change : 0) + EQUAL_VALUES * fabs(group->value);
}

/* Among the answers that equal the best, the one that the guess favours goes first. */
static bool promote_best(struct census *census)
{
    const struct box *box = &census->goal->box;
    struct group *groups = census->groups;
    double *moved = ALLOCATE(double, box->count);
    if (!moved)
        return false;
    double limit =
        census->goal->solve ? INFINITY : groups[0].value + value_noise(census, groups, moved);
    free(moved);

    size_t best = 0;
    for (size_t k = 1; k < census->count && groups[k].value <= limit; k++)
        if (groups[k].verdict == VERDICT_MINIMUM &&
            (groups[best].verdict == VERDICT_UNSETTLED ||
             distance_from_guess(box, &groups[k]) < distance_from_guess(box, &groups[best])))
            best = k;
    struct group chosen = groups[best];
    memmove(groups + 1, groups, best * sizeof *groups);
    groups[0] = chosen;
    return true;
}

static bool copy_point(const struct search_goal *goal, const struct group *group,
                       struct found_point *out)
{
    *out = (struct found_point){ .x = ALLOCATE(double, goal->box.count),
                                 .value = goal->sign * group->value + 0.0,
                                 .residual = goal->solve ? sqrt(group->value) : NAN,
                                 .gradient_norm = group->gradient_norm,
                                 .hits = group->hits ? group->hits
                                                     : 1, /* found by the refinement alone */
                                 .converged = group->verdict == VERDICT_MINIMUM };
    for (size_t i = 0; out->x && i < goal->box.count; i++)
        out->x[i] = group->x[i] + 0.0;
    return out->x != NULL;
}

/* Points that are not minima are listed only where the best is not one either. */
static bool write_result(const struct census *census, struct search_result *result)
{
    const struct search_goal *goal = census->goal;
    enum verdict verdict = census->groups[0].verdict;
    if (verdict == VERDICT_UNSETTLED)
        result->status = goal->solve ? SEARCH_NO_ROOT : SEARCH_NOT_CONVERGED;
    else
        result->status = verdict == VERDICT_MINIMUM ? SEARCH_CONVERGED : SEARCH_UNBOUNDED;

    uint64_t verified = 0;
    for (size_t k = 0; k < census->count; k++) {
        const struct group *group = &census->groups[k];
        bool minimum = group->verdict == VERDICT_MINIMUM;
        verified += minimum ? group->hits : 0;
        if (!minimum && result->status != SEARCH_NOT_CONVERGED)
            continue;
        if (result->points.count == census->options->top) {
            result->more_points = true;
            continue;
        }
        struct found_point point;
        if (!copy_point(goal, group, &point) || !LIST_PUSH(&result->points, point)) {
            free(point.x);
            return false;
        }
    }
    if (census->options->polish && verified > result->converged)
        result->converged = lesser(verified, result->starts - result->diverged - result->undefined);
    return copy_point(goal, census->groups, &result->best);
}

static bool has_guess(const struct box *box)
{
    for (size_t i = 0; i < box->count; i++)
        if (!isnan(box->sides[i].guess))
            return true;
    return false;
}

/* Marks the group that the guess leads to. `first_end` stands in for variables with no guess. */
static void follow_guess(struct census *census, const double *first_end)
{
    const struct box *box = &census->goal->box;
    if (!census->options->polish || !census->options->refine_guess) {
        census->groups[0].from_guess = true;
        return;
    }
    for (size_t i = 0; i < box->count; i++)
        census->guess[i] = isnan(box->sides[i].guess) ? first_end[i] : box->sides[i].guess;
    census->groups[census->count++] =
        (struct group){ .x = census->guess,
                        .value = goal_value(census->goal, census->guess),
                        .outcome = OUTCOME_RUNNING,
                        .from_guess = true };
}

/* Descents can end above where they began, as when they fall off a jump onto a plateau. */
static void recall_best_start(struct census *census, double *start)
{
    double value = goal_value(census->goal, start);
    for (size_t k = 0; k < census->count; k++)
        if (census->groups[k].value <= value && census->groups[k].hits)
            return;
    census->groups[census->count++] =
        (struct group){ .x = start, .value = value, .outcome = OUTCOME_RUNNING };
}

static bool count_groups(struct census *census, const struct end_points *ends,
                         struct search_result *result)
{
    const struct census_options *options = census->options;
    const struct box *box = &census->goal->box;
    for (size_t k = 0; k < ends->count; k++)
        census->groups[k] = (struct group){ .x = ends->x + k * box->count,
                                            .value = ends->values[k],
                                            .hits = 1,
                                            .outcome = ends->outcomes[k] };
    if (ends->has_first && has_guess(box))
        follow_guess(census, ends->x);
    if (options->best_start)
        recall_best_start(census, options->best_start);
    for (size_t k = 0; k < census->count; k++)
        census->groups[k].order = k;
    merge_groups(census, SAME_END, options->top < MIN_GROUPS ? MIN_GROUPS : options->top + 1);
    settle_groups(census);
    merge_groups(census, options->polish ? SAME_REFINED : SAME_END, SIZE_MAX);
    if (census->count == 0) {
        result->status = result->undefined == result->starts || !result->diverged
                             ? SEARCH_UNDEFINED
                             : SEARCH_NOT_CONVERGED;
        return true;
    }
    return promote_best(census) && write_result(census, result);
}

bool take_census(struct search_goal *goal, const struct end_points *ends,
                 const struct census_options *options, struct search_result *result,
                 struct error *error)
{
    double position_error = options->polish ? ROOT_RELATIVE_ERROR : UNREFINED_ROOT_ERROR;
    struct census census = {
        .goal = goal,
        .options = options,
        .refiner = refiner_create(goal, options->interrupted, options->context),
        .groups = ALLOCATE(struct group, ends->count + 2),
        .guess = ALLOCATE(double, goal->box.count),
        .count = ends->count,
    };
    bool ok = census.refiner && census.groups && census.guess &&
              sameness_make(&census.sameness, goal) &&
              (!goal->solve || root_test_make(&census.root_test, goal, position_error)) &&
              count_groups(&census, ends, result);
    refiner_free(census.refiner);
    sameness_free(&census.sameness);
    root_test_free(&census.root_test);
    free(census.groups);
    free(census.guess);
    return ok || fail_memory(error);
}
