/* A minimum is refined by projected BFGS; under constraints, by the augmented Lagrangian and then
 * Newton's steps onto them; and a root by Gauss-Newton or, if there is none, by BFGS on the sum of
 * squares. A formula with no kink or jump is constant over a region only if it is so everywhere,
 * which tells the underflow of exp(-x) from the true zeros of relu(-x). */
#include "optim/census/examine.h"

#include "ir/uncertainty.h"
#include "optim/census/curvature.h"
#include "optim/census/horizon.h"
#include "optim/census/lagrange.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far a point may be off, as a fraction of itself. */
#define LAST_DIGITS 1e-14
#define REFINED_ERROR 1e-9
#define UNREFINED_ERROR 1e-4
#define FLOOR_SHARE 1e-4 /* of that, but as a fraction of its scale */
#define MAX_SNAPPED_SINGLY 32

#define USUAL_WORK 1e8
#define BEST_WORK 3e9
#define FEWEST_GRADIENTS 50
#define MIN_GRADIENTS 300
#define MAX_BEST_GRADIENTS 50000
#define MAX_GRADIENTS 3000

bool examiner_make(struct examiner *e, struct search_goal *goal, struct watch *watch)
{
    *e = (struct examiner){ .goal = goal,
                            .watch = watch,
                            .polish = watch->options->polish,
                            .refiner = refiner_create(goal, watch),
                            .piecewise =
                                is_piecewise(&goal->problem->graph, goal->problem->objective),
                            .scratch = ALLOCATE(double, 3 * goal->point_width),
                            .gaps = ALLOCATE(double, 3 * goal->penalty_count) };
    if (!e->refiner || !e->scratch || !e->gaps)
        return false;
    e->spare = e->scratch + goal->point_width;
    e->third = e->spare + goal->point_width;
    if (goal->relations.size == 0)
        return true;
    /* A point that Newton's steps have reached has all its digits, however near to 0 it is. */
    bool has_all_digits = (e->polish || !goal->solve) && newton_fits(goal);
    double error = has_all_digits              ? LAST_DIGITS
                   : e->polish || !goal->solve ? REFINED_ERROR
                                               : UNREFINED_ERROR;
    e->newton = newton_create(goal, watch);
    return e->newton &&
           relation_test_make(&e->test, goal, error, has_all_digits ? 0 : FLOOR_SHARE * error);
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

static bool meets_relations(struct examiner *e, const double *x)
{
    return e->goal->solve ? is_root(&e->test, x) : infeasibility(&e->test, x) == 0;
}

static bool take_if_met(struct examiner *e, double *x)
{
    if (!meets_relations(e, e->scratch))
        return false;
    memcpy(x, e->scratch, e->goal->box.count * sizeof *x);
    return true;
}

bool meets_once_snapped(struct examiner *e, double *x)
{
    const struct box *box = &e->goal->box;
    bool met = meets_relations(e, x);
    if (!box_snap(box, x, e->scratch) || (met && !e->goal->solve))
        return met;
    if (met) {
        for (size_t i = 0; i < box->count; i++)
            e->third[i] = x[i] + 0.381966 * (e->scratch[i] - x[i]);
        if (!misses_more_between(&e->test, x, e->third, e->scratch))
            take_if_met(e, x);
        return true;
    }
    if (take_if_met(e, x))
        return true;
    for (size_t i = 0; box->count <= MAX_SNAPPED_SINGLY && i < box->count; i++) {
        box_snap(box, x, e->scratch);
        bool differs = e->scratch[i] != x[i];
        e->scratch[i] = x[i];
        if (differs && take_if_met(e, x))
            return true;
    }
    return false;
}

bool is_within_noise(struct examiner *e, const double *x)
{
    return meets_each(&e->test, x) || newton_distance(e->newton, e->test.excesses) <=
                                          2 * newton_distance(e->newton, e->test.limits);
}

/* Where equations overlap, one's rounding is shared out, and may be too much for another. */
static bool meets_once_balanced(struct examiner *e, double *x)
{
    if (e->goal->relations.size < 2 || !newton_fits(e->goal) || !is_within_noise(e, x))
        return false;
    memcpy(e->scratch, x, e->goal->box.count * sizeof *x);
    newton_balance(e->newton, e->scratch, e->test.limits);
    return take_if_met(e, x);
}

static struct finding examine_root(struct examiner *e, double *x, bool moves, struct effort effort)
{
    if (moves)
        newton_solve(e->newton, x, effort.gradients);
    bool root =
        moves ? meets_once_snapped(e, x) || meets_once_balanced(e, x) : is_root(&e->test, x);
    if (!root && moves && effort.thorough) {
        refine(e->refiner, x, effort.gradients);
        root = meets_once_snapped(e, x);
    }
    double value = goal_value(e->goal, x);
    return (struct finding){ .verdict = root ? VERDICT_MINIMUM : VERDICT_UNSETTLED,
                             .standing = { !root, value > DBL_MAX ? DBL_MAX : value } };
}

/* The device rounds otherwise, so its point on the edge of a domain may be outside it here. */
static void enter_domain(struct examiner *e, double *x)
{
    enum { TRIES = 80 };
    const struct box *box = &e->goal->box;
    if (!isnan(goal_value(e->goal, x)))
        return;
    for (uint64_t k = 0; k < TRIES; k++) {
        double size = DBL_EPSILON * pow(1e11, (double)k / TRIES);
        for (size_t i = 0; i < box->count; i++) {
            double share = scrambled_fraction(k / 2 * box->count + i) < 0.5 ? -1 : 1;
            e->scratch[i] =
                side_clamp(&box->sides[i], x[i] + (k % 2 ? size : -size) * share *
                                                      side_unit(&box->sides[i], x[i], 1e-3));
        }
        if (!isnan(goal_value(e->goal, e->scratch))) {
            memcpy(x, e->scratch, box->count * sizeof *x);
            return;
        }
    }
}

/* A smooth objective is level over a long way only through rounding, as in a Gaussian's tail. */
static bool is_on_plateau(struct examiner *e, const double *x, struct finding found)
{
    if (e->piecewise || e->goal->penalty_count ||
        found.gradient_norm > 1e-6 * fabs(found.standing.value) + DBL_MIN)
        return false;
    for (int side = -1; side <= 1; side += 2) {
        box_step_aside(&e->goal->box, x, side * 0.047, 1, e->scratch);
        double change = fabs(goal_value(e->goal, e->scratch) - found.standing.value);
        if (change <= 4 * DBL_EPSILON * fabs(found.standing.value) + DBL_MIN)
            return true;
    }
    return false;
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

    enter_domain(e, point);
    struct finding found = { .verdict = moves ? descend(e, point, effort)
                                              : judge_in_place(e, point, outcome) };
    found.standing.value = refined_value(e->refiner);
    found.gradient_norm = refined_gradient_norm(e->refiner);
    if (e->goal->penalty_count) {
        if (found.verdict != VERDICT_UNBOUNDED || !moves) {
            newton_solve(e->newton, point, effort.gradients);
            if (!meets_once_snapped(e, point))
                found.standing.violation = infeasibility(&e->test, point);
            else if (moves && effort.thorough)
                creep_downhill(e, point);
        }
        found.standing.value = goal_value(e->goal, point);
    }

    double value = found.standing.value;
    if (found.standing.violation > 0) {
        found.verdict = VERDICT_UNSETTLED;
    } else if (found.verdict == VERDICT_UNBOUNDED) {
        found.verdict = has_levelled_off(e, point, value) ? VERDICT_RUNAWAY : found.verdict;
    } else if (moves && effort.thorough && falls_far_out(e, point, value)) {
        found.verdict = VERDICT_UNBOUNDED;
        found.standing.value = goal_value(e->goal, point);
    } else if (runs_away(e, point, value)) {
        found.verdict = VERDICT_RUNAWAY;
    }
    found.on_plateau = found.verdict == VERDICT_MINIMUM && is_on_plateau(e, point, found);
    return found;
}

struct finding examine_copy(struct examiner *e, const double *point)
{
    memcpy(e->spare, point, e->goal->point_width * sizeof *point);
    return examine(e, e->spare, OUTCOME_CONVERGED, usual_effort(e->goal, false));
}
