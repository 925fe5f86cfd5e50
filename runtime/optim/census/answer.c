#include "optim/census/answer.h"

#include "optim/census/dimension.h"
#include "optim/census/settle.h"
#include "support/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_OF_ROOTS 100 /* of a curve or a surface */

static struct group *group_at(const struct census *census, size_t k)
{
    return census->entries[k].group;
}

static double distance_from_guess(const struct box *box, const struct group *group)
{
    if (group->from_guess)
        return -1;
    double distance = 0;
    for (size_t i = 0; i < box->count; i++)
        if (!isnan(box->sides[i].guess))
            distance =
                hypot(distance, (group->point[i] - box->sides[i].guess) / box->sides[i].scale);
    return distance;
}

/* Among the `equals` of the best, the minimum that the guess favours goes first. */
static void promote_best(struct census *census, size_t equals)
{
    const struct box *box = &census->examiner.goal->box;
    size_t best = 0;
    for (size_t k = 1; k < equals; k++) {
        const struct group *group = group_at(census, k);
        enum verdict verdict = group_at(census, best)->found.verdict;
        if (group->found.verdict == VERDICT_MINIMUM && verdict != VERDICT_UNBOUNDED &&
            (verdict != VERDICT_MINIMUM ||
             distance_from_guess(box, group) < distance_from_guess(box, group_at(census, best))))
            best = k;
    }
    struct census_entry chosen = census->entries[best];
    memmove(census->entries + 1, census->entries, best * sizeof *census->entries);
    census->entries[0] = chosen;
}

static double measure_excesses(struct examiner *examiner, const double *x,
                               double (*combine)(double, double))
{
    double total = 0;
    goal_excesses(examiner->goal, x, examiner->test.excesses);
    for (size_t j = 0; j < examiner->goal->relations.size; j++)
        total = combine(total, fabs(examiner->test.excesses[j]));
    return total;
}

static bool copy_point(struct examiner *examiner, const struct group *group,
                       struct found_point *out)
{
    const struct search_goal *goal = examiner->goal;
    double value = group->found.standing.value;
    *out = (struct found_point){
        .x = ALLOCATE(double, goal->box.count),
        .value = goal->sign * value + 0.0,
        .residual = goal->solve ? measure_excesses(examiner, group->point, hypot) : NAN,
        .gradient_norm = group->found.gradient_norm,
        .violation = goal->penalty_count ? measure_excesses(examiner, group->point, fmax) : 0,
        .hits = group->hits,
        .converged = group->found.verdict == VERDICT_MINIMUM
    };
    for (size_t i = 0; out->x && i < goal->box.count; i++)
        out->x[i] = group->point[i] + 0.0;
    return out->x != NULL;
}

static enum search_status status_of(const struct search_goal *goal, const struct finding *best)
{
    if (best->standing.violation > 0)
        return goal->solve ? SEARCH_NO_ROOT : SEARCH_INFEASIBLE;
    if (best->verdict == VERDICT_MINIMUM)
        return SEARCH_CONVERGED;
    return best->verdict == VERDICT_UNBOUNDED ? SEARCH_UNBOUNDED : SEARCH_NOT_CONVERGED;
}

/* Points that are not minima are listed only where the best is not one either. */
static bool list_points(struct census *census, size_t equals, size_t limit,
                        struct search_result *result)
{
    uint64_t verified = 0;
    for (size_t k = 0; k < census->count; k++) {
        const struct group *group = group_at(census, k);
        bool minimum =
            group->found.verdict == VERDICT_MINIMUM && (!group->found.on_plateau || k < equals);
        verified += minimum ? group->hits : 0;
        if (!minimum &&
            (result->status != SEARCH_NOT_CONVERGED || group->found.standing.violation > 0))
            continue;
        if (result->points.count == limit) {
            result->more_points = true;
            continue;
        }
        struct found_point point;
        if (!copy_point(&census->examiner, group, &point) || !LIST_PUSH(&result->points, point)) {
            free(point.x);
            return false;
        }
    }
    if (census->examiner.polish && verified > result->converged)
        result->converged = lesser(verified, result->starts - result->diverged - result->undefined);
    return true;
}

struct sortable {
    struct found_point point;
    size_t variables;
};

/* As floats first, so that noise in one coordinate does not hide the order of the next. */
static int compare_coordinates(const void *left, const void *right)
{
    const struct sortable *a = left;
    const struct sortable *b = right;
    for (int exact = 0; exact < 2; exact++) {
        for (size_t i = 0; i < a->variables; i++) {
            double x = a->point.x[i];
            double y = b->point.x[i];
            if (exact ? x != y : (float)x != (float)y)
                return x < y ? -1 : 1;
        }
    }
    return 0;
}

static bool sort_by_coordinates(struct found_point *points, size_t count, size_t variables)
{
    struct sortable *items = ALLOCATE(struct sortable, count);
    if (!items)
        return false;
    for (size_t k = 0; k < count; k++)
        items[k] = (struct sortable){ points[k], variables };
    qsort(items, count, sizeof *items, compare_coordinates);
    for (size_t k = 0; k < count; k++)
        points[k] = items[k].point;
    free(items);
    return true;
}

bool write_answer(struct census *census, struct search_result *result)
{
    struct search_goal *goal = census->examiner.goal;
    double seen_once = settle_census(census);
    if (census->count == 0) {
        result->status = result->undefined == result->starts || !result->diverged
                             ? SEARCH_UNDEFINED
                             : SEARCH_NOT_CONVERGED;
        return true;
    }
    size_t equals = count_equals(census);
    promote_best(census, equals);
    const struct group *best = group_at(census, 0);
    result->status = status_of(goal, &best->found);
    census->best_runs_away = best->found.verdict == VERDICT_RUNAWAY;

    /* Good and Turing's estimate, with one added so that it is never 0. */
    double sample = (double)census->ends + (double)result->undefined;
    if (result->status == SEARCH_CONVERGED)
        result->chance_of_new = fmin((seen_once + 1) / (sample + 1), 1);
    if (result->status == SEARCH_CONVERGED && !find_dimension(census, equals, &result->dimension))
        return false;

    bool sampled = goal->solve && result->dimension > 0 && !census->top_is_given;
    if (!list_points(census, equals, sampled ? SAMPLE_OF_ROOTS : census->top, result))
        return false;
    if (goal->solve && result->dimension == 0 &&
        !sort_by_coordinates(result->points.items, result->points.count, goal->box.count))
        return false;
    return copy_point(&census->examiner, best, &result->best);
}
