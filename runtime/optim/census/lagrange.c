#include "optim/census/lagrange.h"

#include "optim/census/horizon.h"

#include <math.h>
#include <string.h>

#define MAX_STAGES 40
#define EXACT_GAP 1e-13 /* of a constraint's terms */
#define SMALL_GAP 1e-8
#define LARGEST_SHIFT 1e-2
#define FEASIBILITY_TRIES 8
#define MAX_ESCAPES 4
#define CREEPING_WORK 1e7
#define LONGEST_CREEP 1e-5 /* in units */
#define SHORTEST_CREEP 1e-12
#define ON_ITS_WAY 1e6 /* scales */
#define RUN_OFF 1e15   /* scales */
#define LEAST_ZOOM 1e-24
#define GOOD_PART 0.03
#define SOFTEST 1e3
#define STIFFEST 1e5

/* Returns the widest gap, as kernels/optim/lagrange.cl does. */
static double update_penalties(struct examiner *e, double *point, bool first)
{
    struct search_goal *goal = e->goal;
    size_t m = goal->penalty_count;
    double *shifts = point + goal->box.count;
    double *weights = shifts + m;
    double *residuals = e->gaps;
    double *terms = residuals + m;
    double *last_gaps = terms + m;
    goal_evaluate(goal, &goal->residuals, point, residuals);
    goal_evaluate(goal, &goal->terms, point, terms);

    double widest = 0;
    for (size_t j = 0; j < m; j++) {
        double gap = j < goal->relations.equalities ? residuals[j] : fmax(residuals[j], -shifts[j]);
        double share = fabs(gap) / (terms[j] + goal->term_floors[j]);
        bool slow = !first && share > SMALL_GAP / 100 && fabs(gap) > 0.1 * last_gaps[j];
        double growth = slow ? 10 : 1;
        shifts[j] = (shifts[j] + gap) / growth;
        weights[j] *= growth;
        last_gaps[j] = fabs(gap);
        widest = fmax(widest, share);
    }
    return widest;
}

static void stiffen(const struct search_goal *goal, double *point)
{
    for (size_t j = 0; j < goal->penalty_count; j++) {
        point[goal->box.count + j] /= 100;
        point[goal->box.count + goal->penalty_count + j] *= 100;
    }
}

/* Leaves the constraints' terms in `gaps`. */
double zoom_of_constraints(struct examiner *e, const double *point)
{
    struct search_goal *goal = e->goal;
    size_t m = goal->penalty_count;
    const double *shifts = point + goal->box.count;
    double *terms = e->gaps;
    double *here = terms + m;
    double *aside = here + m;
    goal_evaluate(goal, &goal->terms, point, terms);
    goal_evaluate(goal, &goal->residuals, point, here);
    for (size_t j = 0; j < m; j++)
        terms[j] = fmax(terms[j], goal->constant_terms[j]);

    double zoom = box_zoom_at(&goal->box, point);
    bool pushed = true;
    double wider = fmax(zoom, LEAST_ZOOM);
    while (pushed && wider < 1) {
        box_step_aside(&goal->box, point, 1, wider, e->scratch);
        goal_evaluate(goal, &goal->residuals, e->scratch, aside);
        pushed = false;
        for (size_t j = 0; j < m; j++) {
            if (shifts[j] == 0 && j >= goal->relations.equalities)
                continue;
            if (!(fabs(aside[j] - here[j]) < GOOD_PART * terms[j]))
                return wider;
            pushed = true;
        }
        wider *= 10;
    }
    return pushed ? 1 : zoom;
}

/* Beside the objective's slope, too small a weight lets the point slip round its constraint, and
 * too great a one makes a valley too narrow to follow. */
static void limit_weights(struct examiner *e, double *point)
{
    struct search_goal *goal = e->goal;
    double *shifts = point + goal->box.count;
    double *weights = shifts + goal->penalty_count;
    double zoom = zoom_of_constraints(e, point);
    double pull = 0;
    goal_gradient(goal, point, e->scratch);
    for (size_t i = 0; i < goal->box.count; i++)
        pull += fabs(e->scratch[i]) * side_unit(&goal->box.sides[i], point[i], zoom);
    for (size_t j = 0; j < goal->penalty_count; j++) {
        double terms = e->gaps[j];
        double unit = pull / terms / terms;
        if (!isnormal(unit))
            continue;
        double weight = fmin(fmax(weights[j], SOFTEST * unit), STIFFEST * unit);
        shifts[j] =
            copysign(fmin(fabs(shifts[j]) * weights[j] / weight, LARGEST_SHIFT * terms), shifts[j]);
        weights[j] = weight;
    }
}

/* Along a constraint, rounding stalls a descent long before its numbers overflow. */
static bool has_run_off(struct examiner *e, const double *x)
{
    return box_remoteness(&e->goal->box, x) > RUN_OFF && infeasibility(&e->test, x) > 0 &&
           seems_feasible_far_out(&e->test, x);
}

/* A point that the device took far out is likely on its way to infinity. */
static bool is_on_its_way(struct examiner *e, double *x, struct effort effort)
{
    if (box_remoteness(&e->goal->box, x) < ON_ITS_WAY)
        return false;
    newton_solve(e->newton, x, effort.gradients);
    return meets_once_snapped(e, x) && falls_far_out(e, x, goal_value(e->goal, x));
}

/* The descent began at `scratch`, which is left as it was. Far out, any constant is lost in
 * rounding, so there must also be a feasible point where none is. */
static bool is_truly_unbounded(struct examiner *e, double *point, struct effort effort)
{
    struct search_goal *goal = e->goal;
    newton_solve(e->newton, point, effort.gradients);
    if (!seems_feasible_far_out(&e->test, point) ||
        (judge(e->refiner, point) != VERDICT_UNBOUNDED && !has_run_off(e, point)) ||
        goal_rounding(goal, point) > fabs(refined_value(e->refiner)))
        return false;
    double *near = e->third;
    memcpy(near, e->scratch, goal->box.count * sizeof *near);
    for (unsigned k = 0; k < FEASIBILITY_TRIES; box_sample(&goal->box, k++, near)) {
        newton_solve(e->newton, near, effort.gradients);
        if (infeasibility(&e->test, near) == 0)
            return true;
    }
    return false;
}

enum verdict refine_constrained(struct examiner *e, double *point, struct effort effort)
{
    struct search_goal *goal = e->goal;
    uint64_t last_gradient = goal->gradients + effort.gradients;
    enum verdict verdict = VERDICT_UNSETTLED;
    double gap = INFINITY;
    int escapes = 0;
    if (is_on_its_way(e, point, effort)) {
        judge(e->refiner, point);
        return VERDICT_UNBOUNDED;
    }
    limit_weights(e, point);
    goal->penalties = point + goal->box.count;
    for (int stage = 0; stage < MAX_STAGES && goal->gradients < last_gradient; stage++) {
        memcpy(e->scratch, point, goal->box.count * sizeof *point);
        enum verdict inner = refine(e->refiner, point, last_gradient - goal->gradients);
        if (inner == VERDICT_MINIMUM && stage == 0 && effort.thorough)
            inner = confirm(e->refiner, point, effort.gradients / 4);
        if (inner == VERDICT_UNBOUNDED || has_run_off(e, point)) {
            /* Penalties that are too weak let it fall for ever, outside the constraints. */
            if (is_truly_unbounded(e, point, effort)) {
                verdict = VERDICT_UNBOUNDED;
                break;
            }
            memcpy(point, e->scratch, goal->box.count * sizeof *point);
            if (++escapes == MAX_ESCAPES)
                break;
            stiffen(goal, point);
            continue;
        }
        double before = gap;
        gap = update_penalties(e, point, stage == 0);
        bool closed = gap <= SMALL_GAP && (inner == VERDICT_MINIMUM || verdict == VERDICT_MINIMUM);
        verdict = closed ? VERDICT_MINIMUM : VERDICT_UNSETTLED;
        if (inner != VERDICT_MINIMUM || gap <= EXACT_GAP || (closed && gap > before / 2))
            break;
    }
    goal->penalties = goal->no_penalties;
    return verdict;
}

void creep_downhill(struct examiner *e, double *x)
{
    struct search_goal *goal = e->goal;
    const struct box *box = &goal->box;
    double *trial = e->third;
    double last_work = goal->spent + CREEPING_WORK;
    double rounding = 4 * goal_rounding(goal, x);
    double length = LONGEST_CREEP;
    while (length > SHORTEST_CREEP && goal->spent < last_work) {
        double value = goal_gradient(goal, x, trial);
        double steepest = 0;
        for (size_t i = 0; i < box->count; i++)
            steepest = fmax(steepest, fabs(trial[i]) * side_unit(&box->sides[i], x[i], 1));
        if (!isnormal(steepest))
            return;
        for (size_t i = 0; i < box->count; i++) {
            double unit = side_unit(&box->sides[i], x[i], 1);
            trial[i] =
                side_clamp(&box->sides[i], x[i] - length * unit * (trial[i] * unit / steepest));
        }
        newton_project(e->newton, trial);
        if (goal_value(goal, trial) < value - rounding - 0.01 * length * steepest &&
            meets_each(&e->test, trial))
            memcpy(x, trial, box->count * sizeof *x);
        else
            length /= 8;
    }
}
