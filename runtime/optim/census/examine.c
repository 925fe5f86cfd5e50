#include "optim/census/examine.h"

#include "ir/uncertainty.h"
#include "optim/census/curvature.h"
#include "optim/census/lagrange.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far a point may be off, as a fraction of itself. */
#define ROOT_ERROR 1e-9
#define UNREFINED_ROOT_ERROR 1e-4
#define FEASIBLE_ERROR 1e-12

#define USUAL_WORK 1e8
#define BEST_WORK 3e9
#define FEWEST_GRADIENTS 50
#define MIN_GRADIENTS 300
#define MAX_BEST_GRADIENTS 50000
#define MAX_GRADIENTS 3000

bool examiner_make(struct examiner *e, struct search_goal *goal, struct watch *watch)
{
    *e = (struct examiner){ .goal = goal,
                            .polish = watch->options->polish,
                            .refiner = refiner_create(goal, watch),
                            .piecewise =
                                is_piecewise(&goal->problem->graph, goal->problem->objective),
                            .scratch = ALLOCATE(double, 2 * goal->point_width),
                            .gaps = ALLOCATE(double, 3 * goal->penalty_count) };
    if (!e->refiner || !e->scratch || !e->gaps)
        return false;
    e->spare = e->scratch + goal->point_width;
    if (goal->relations.size == 0)
        return true;
    double root_error = e->polish ? ROOT_ERROR : UNREFINED_ROOT_ERROR;
    e->newton = newton_create(goal, watch);
    return e->newton &&
           relation_test_make(&e->test, goal, goal->solve ? root_error : FEASIBLE_ERROR);
}

void examiner_free(struct examiner *e)
{
    refiner_free(e->refiner);
    newton_free(e->newton);
    relation_test_free(&e->test);
    free(e->scratch);
    free(e->gaps);
}

static double gradients_in(const struct search_goal *goal, double work)
{
    return work / (goal->gradient.work + curvature_work(goal->box.count));
}

struct effort usual_effort(const struct search_goal *goal, bool thorough)
{
    double gradients = fmax(MIN_GRADIENTS, fmin(gradients_in(goal, USUAL_WORK), MAX_GRADIENTS));
    gradients = fmin(gradients, fmax(gradients_in(goal, BEST_WORK / 8), FEWEST_GRADIENTS));
    return (struct effort){ (uint64_t)gradients * (goal->penalty_count ? 4 : 1), thorough };
}

struct effort best_effort(const struct search_goal *goal)
{
    struct effort effort = usual_effort(goal, true);
    effort.gradients += (uint64_t)fmin(gradients_in(goal, BEST_WORK), MAX_BEST_GRADIENTS);
    return effort;
}

static struct finding examine_root(struct examiner *e, double *x, bool moves, struct effort effort)
{
    if (moves)
        newton_solve(e->newton, x, effort.gradients);
    bool root = is_root(&e->test, x);
    if (!root && moves && effort.thorough) {
        refine(e->refiner, x, effort.gradients);
        root = is_root(&e->test, x);
    }
    double value = goal_value(e->goal, x);
    return (struct finding){ root ? VERDICT_MINIMUM : VERDICT_UNSETTLED, { !root, value }, 0 };
}

/* Scales one variable's distance from its centre, or all (SIZE_MAX) that have no bound their way.
 */
static bool stretch(struct examiner *e, const double *x, size_t which, double factor)
{
    const struct box *box = &e->goal->box;
    bool moved = false;
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double centre = side_clamp(side, 0);
        bool free = (which == i || which == SIZE_MAX) && x[i] != centre &&
                    isinf(x[i] > centre ? side->upper : side->lower);
        e->scratch[i] = free ? centre + factor * (x[i] - centre) : x[i];
        moved |= free;
    }
    return moved;
}

static bool is_no_worse(struct examiner *e, double limit)
{
    return goal_value(e->goal, e->scratch) <= limit &&
           (!e->goal->penalty_count || infeasibility(&e->test, e->scratch) == 0);
}

/* A smooth objective that is level from here outward, but not inward, is level only to rounding. */
static bool runs_away(struct examiner *e, const double *x, double value)
{
    enum { MAX_AXES = 32 };
    size_t axes = e->goal->box.count <= MAX_AXES ? e->goal->box.count : 0;
    double limit = NAN;
    for (size_t k = 0; !e->piecewise && k <= axes; k++) {
        size_t which = k < axes ? k : SIZE_MAX;
        if (!stretch(e, x, which, 1.37))
            continue;
        limit = isnan(limit) ? value + 2 * goal_rounding(e->goal, x) : limit;
        if (!is_no_worse(e, limit) || !stretch(e, x, which, 2.9) || !is_no_worse(e, limit))
            continue;
        for (double factor = 0.3; factor > DBL_MIN; factor *= factor) {
            stretch(e, x, which, factor);
            if (goal_value(e->goal, e->scratch) > limit + 1e-9 * fabs(limit))
                return true;
        }
    }
    return false;
}

/* Of a point that has gone off to infinity: whether the last stretch of the way gained nothing. */
static bool has_levelled_off(struct examiner *e, const double *x, double value)
{
    if (!stretch(e, x, SIZE_MAX, 1e-25))
        return false;
    double last_gain = goal_value(e->goal, e->scratch) - value;
    stretch(e, x, SIZE_MAX, 1e-75);
    return isfinite(last_gain) && last_gain < 1e-6 * (goal_value(e->goal, e->scratch) - value);
}

static enum verdict judge_in_place(struct examiner *e, const double *point, enum outcome outcome)
{
    e->goal->penalties = point + e->goal->box.count;
    enum verdict verdict = judge(e->refiner, point);
    e->goal->penalties = e->goal->no_penalties;
    bool doubted =
        outcome == OUTCOME_DIVERGED || (e->trust_outcomes && outcome != OUTCOME_CONVERGED);
    return doubted && verdict == VERDICT_MINIMUM ? VERDICT_UNSETTLED : verdict;
}

static enum verdict descend(struct examiner *e, double *point, struct effort effort)
{
    if (e->goal->penalty_count)
        return refine_constrained(e, point, effort);
    enum verdict verdict = refine(e->refiner, point, effort.gradients);
    return verdict == VERDICT_MINIMUM && effort.thorough
               ? confirm(e->refiner, point, effort.gradients)
               : verdict;
}

struct finding examine(struct examiner *e, double *point, enum outcome outcome,
                       struct effort effort)
{
    bool moves = e->polish && outcome != OUTCOME_DIVERGED &&
                 (!e->only_converged || outcome == OUTCOME_CONVERGED);
    if (e->goal->solve)
        return examine_root(e, point, moves, effort);

    struct finding found = { .verdict = moves ? descend(e, point, effort)
                                              : judge_in_place(e, point, outcome) };
    found.standing.value = refined_value(e->refiner);
    found.gradient_norm = refined_gradient_norm(e->refiner);
    if (e->goal->penalty_count) {
        newton_solve(e->newton, point, effort.gradients);
        found.standing =
            (struct standing){ infeasibility(&e->test, point), goal_value(e->goal, point) };
    }
    if (found.standing.violation > 0)
        found.verdict = VERDICT_UNSETTLED;
    else if ((found.verdict == VERDICT_UNBOUNDED ? has_levelled_off
                                                 : runs_away)(e, point, found.standing.value))
        found.verdict = VERDICT_RUNAWAY;
    return found;
}
