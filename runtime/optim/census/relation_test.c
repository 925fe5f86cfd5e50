#include "optim/census/relation_test.h"

#include "ir/uncertainty.h"
#include "optim/survey.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SLOPE_SLACK 4 /* for roots like cbrt's, which lie further off than their slope says */
#define FEASIBLE 1e-9 /* of a constraint's terms */
#define ROUGHLY_FEASIBLE 1e-6
#define POLE_HEIGHT 1e3
#define UNDERFLOWED 1e-280
#define FAR_OUT 1e5 /* scales */

static node_id member_uncertainty(struct graph *graph, const struct family *family,
                                  const void *input_error)
{
    return derive_uncertainty(graph, member_residual(graph, family, NULL), input_error);
}

/* Fills `nearby` and `nearby_rounding`. */
static void look_at(struct relation_test *test, const double *x)
{
    goal_excesses(test->goal, x, test->nearby);
    goal_evaluate(test->goal, &test->rounding, x, test->nearby_rounding);
}

static bool vanishes_nearby(const struct relation_test *test, size_t j)
{
    return fabs(test->nearby[j]) <= 2 * test->nearby_rounding[j];
}

/* Those that are made of pieces, or that hold everywhere. */
static void find_vanishing(struct relation_test *test)
{
    struct search_goal *goal = test->goal;
    struct graph *graph = &goal->problem->graph;
    const struct relations *relations = &goal->relations;
    for (size_t j = 0; j < relations->size; j++)
        test->may_vanish[j] = true;
    for (unsigned k = 0; k <= SURVEY_POINTS; k++) {
        box_sample(&goal->box, k, test->moved);
        for (size_t i = 0; k == 0 && i < goal->box.count; i++)
            test->moved[i] = side_clamp(&goal->box.sides[i], 1 + scrambled_fraction(i));
        look_at(test, test->moved);
        for (size_t j = 0; j < relations->equalities; j++)
            test->may_vanish[j] &= isnan(test->nearby[j]) || vanishes_nearby(test, j);
    }
    size_t end = relations->size;
    for (size_t k = relations->families.count; k-- > 0;) {
        const struct family *family = &relations->families.items[k];
        bool piecewise = is_piecewise(graph, member_residual(graph, family, NULL));
        for (; end > family->first; end--)
            test->may_vanish[end - 1] |= piecewise;
    }
}

bool relation_test_make(struct relation_test *test, struct search_goal *goal, double relative,
                        double floor)
{
    struct problem *problem = goal->problem;
    struct graph *graph = &problem->graph;
    size_t n = goal->box.count;
    size_t m = goal->relations.size;
    *test = (struct relation_test){ .goal = goal,
                                    .relative = relative,
                                    .floors = ALLOCATE(double, 2 * n + 5 * m),
                                    .may_vanish = ALLOCATE(bool, 2 * m) };
    if (!test->floors || !test->may_vanish)
        return false;
    test->moved = test->floors + n;
    test->excesses = test->moved + n;
    test->limits = test->excesses + m;
    test->nearby = test->limits + m;
    test->nearby_rounding = test->nearby + m;
    test->constants = test->nearby_rounding + m;
    test->suspect = test->may_vanish + m;

    for (size_t i = 0; i < n; i++)
        test->floors[i] = floor * goal->box.sides[i].scale;
    struct input_error input_error = { problem->input, relative,
                                       node_table(graph, test->floors, problem->variable_count) };
    node_id uncertainty =
        relations_array(graph, &goal->relations, member_uncertainty, &input_error);
    node_id rounding = relations_array(graph, &goal->relations, member_rounding, NULL);
    if (!formula_make(&test->uncertainty, graph, &uncertainty, 1) ||
        !formula_make(&test->rounding, graph, &rounding, 1))
        return false;
    if (goal->solve) {
        find_vanishing(test);
        memset(test->moved, 0, n * sizeof *test->moved);
        goal_evaluate(goal, &goal->terms, test->moved, test->constants);
    }
    return !graph->failed;
}

void relation_test_free(struct relation_test *test)
{
    free(test->floors);
    free(test->may_vanish);
    formula_free(&test->uncertainty);
    formula_free(&test->rounding);
}

/* exp(-x) is 0 beyond 745 only because it underflows, whereas relu(-x) truly is. Rounded away from
 * 0, the first is not. */
static bool is_zero_by_underflow(struct relation_test *test, const double *x)
{
    static const int modes[] = { FE_UPWARD, FE_DOWNWARD };
    int usual = fegetround();
    for (size_t k = 0; k < COUNT_OF(modes); k++) {
        (void)fesetround(modes[k]);
        goal_excesses(test->goal, x, test->nearby);
        (void)fesetround(usual);
        for (size_t j = 0; j < test->goal->relations.equalities; j++)
            if (test->limits[j] < DBL_MIN && test->nearby[j] != 0 &&
                fabs(test->nearby[j]) < UNDERFLOWED)
                return true;
    }
    return false;
}

bool meets_each(struct relation_test *test, const double *x)
{
    fenv_t callers;
    (void)feholdexcept(&callers);
    goal_excesses(test->goal, x, test->excesses);
    bool underflowed = fetestexcept(FE_UNDERFLOW);
    (void)fesetenv(&callers);
    goal_evaluate(test->goal, &test->uncertainty, x, test->limits);
    for (size_t j = 0; j < test->goal->relations.size; j++)
        if (!(fabs(test->excesses[j]) <= test->limits[j]))
            return false;
    return !underflowed || !is_zero_by_underflow(test, x);
}

/* Far enough out, rounding swallows the 1 of x^2 - y^2 = 1, and x = y seems to meet it from there
 * on. */
static bool has_lost_a_constant(struct relation_test *test, const double *x)
{
    const struct box *box = &test->goal->box;
    if (box_remoteness(box, x) <= FAR_OUT)
        return false;
    for (size_t i = 0; i < box->count; i++)
        test->moved[i] = box->sides[i].open ? 1.37 * x[i] : x[i];
    meets_each(test, test->moved);
    bool lost = false;
    for (size_t j = 0; j < test->goal->relations.equalities; j++) {
        bool swallowed = test->constants[j] > 0 && test->limits[j] > test->constants[j] / 100;
        if (!(fabs(test->excesses[j]) <=
              2 * test->limits[j] + (swallowed ? test->constants[j] : 0)))
            return false;
        lost |= swallowed;
    }
    return lost;
}

/* The bound on each equation lets every mention of a variable err in its own way, and so passes
 * sqrt(x^2 + 1) = x for a large x. The slope shows whether one small move could reach 0. */
static bool slope_reaches_zero(struct relation_test *test, const double *x)
{
    double *gradient = test->moved;
    double squares = goal_gradient(test->goal, x, gradient);
    double reach = 0;
    goal_evaluate(test->goal, &test->rounding, x, test->limits);
    for (size_t j = 0; j < test->goal->relations.size; j++)
        reach += test->limits[j] * test->limits[j];
    for (size_t i = 0; i < test->goal->box.count; i++)
        if (!side_blocks(&test->goal->box.sides[i], x[i], gradient[i]) || isnan(gradient[i]))
            reach +=
                SLOPE_SLACK * fabs(gradient[i]) * (test->relative * fabs(x[i]) + test->floors[i]);
    return !(squares > reach);
}

static void look_aside(struct relation_test *test, const double *x, double distance, double zoom)
{
    box_step_aside(&test->goal->box, x, distance, zoom, test->moved);
    look_at(test, test->moved);
}

/* At a pole of tan, the last digit of x explains any residual. But it is far less close by. */
static bool is_pole(struct relation_test *test, const double *x)
{
    for (int side = -1; side <= 1; side += 2) {
        look_aside(test, x, side * 1e3 * test->relative, 1e-4);
        for (size_t j = 0; j < test->goal->relations.equalities; j++)
            if (test->nearby[j] != 0 &&
                fabs(test->excesses[j]) >
                    POLE_HEIGHT * (fabs(test->nearby[j]) + test->nearby_rounding[j]))
                return true;
    }
    return false;
}

/* tanh(x) = 1 holds beyond 19, but only to within rounding. */
static bool is_on_flat_tail(struct relation_test *test, const double *x)
{
    static const double distances[] = { 0.013, 0.047 };
    size_t count = test->goal->relations.equalities;
    for (int side = -1; side <= 1; side += 2) {
        bool any = true;
        for (size_t k = 0; any && k < COUNT_OF(distances); k++) {
            any = false;
            look_aside(test, x, side * distances[k], 1);
            for (size_t j = 0; j < count; j++) {
                test->suspect[j] =
                    (k ? test->suspect[j] : !test->may_vanish[j]) && vanishes_nearby(test, j);
                any |= test->suspect[j];
            }
        }
        if (any)
            return true;
    }
    return false;
}

bool is_root(struct relation_test *test, const double *x)
{
    return meets_each(test, x) && slope_reaches_zero(test, x) && !is_pole(test, x) &&
           !is_on_flat_tail(test, x) && !has_lost_a_constant(test, x);
}

/* Leaves each constraint's miss in `nearby`. */
static size_t find_misses(struct relation_test *test, const double *x, bool heeds_caps)
{
    struct search_goal *goal = test->goal;
    double *misses = test->nearby;
    goal_excesses(goal, x, test->excesses);
    goal_evaluate(goal, &test->uncertainty, x, test->limits);
    goal_evaluate(goal, &goal->terms, x, misses);
    size_t worst = 0;
    for (size_t j = 0; j < goal->relations.size; j++) {
        double excess = fabs(test->excesses[j]);
        double terms =
            heeds_caps && misses[j] > goal->term_caps[j] ? goal->term_caps[j] : misses[j];
        bool by_rounding = excess <= test->limits[j] &&
                           excess <= ROUGHLY_FEASIBLE * (terms + goal->term_floors[j]);
        bool met = isfinite(excess) && (by_rounding || excess <= FEASIBLE * terms);
        misses[j] = met ? 0 : fmin(excess / goal->constant_terms[j], DBL_MAX);
        worst = misses[j] > misses[worst] ? j : worst;
    }
    return worst;
}

size_t worst_relation(struct relation_test *test, const double *x)
{
    return find_misses(test, x, true);
}

double infeasibility(struct relation_test *test, const double *x)
{
    return test->nearby[find_misses(test, x, true)];
}

bool seems_feasible_far_out(struct relation_test *test, const double *x)
{
    return test->nearby[find_misses(test, x, false)] == 0;
}

bool misses_more_between(struct relation_test *test, const double *a, const double *between,
                         const double *b)
{
    goal_excesses(test->goal, a, test->excesses);
    goal_excesses(test->goal, b, test->limits);
    look_at(test, between);
    for (size_t j = 0; j < test->goal->relations.size; j++) {
        double ends = fmax(fabs(test->excesses[j]), fabs(test->limits[j]));
        if (!(fabs(test->nearby[j]) - ends <= 2 * test->nearby_rounding[j]))
            return true;
    }
    return false;
}
