#include "optim/root_test.h"

#include "ir/build.h"
#include "ir/uncertainty.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define FLOOR_SHARE 1e-4 /* of the relative error, times a variable's scale */
#define SLOPE_SLACK 4    /* for roots like cbrt's, which lie further off than their slope says */

/* Sums over the equations: those that are not met, those that are 0 all about the point, and the
 * squares of their rounding errors. */
enum { SUM_MISSES, SUM_FLATS, SUM_ROUNDING, SUM_COUNT };

static node_id one_unless_at_most(struct graph *graph, node_id a, node_id b)
{
    return node_select(graph, node_binary(graph, OP_LE, a, b), node_const(graph, 0),
                       node_const(graph, 1));
}

static void add_equation(struct graph *graph, const struct relation *equation,
                         const struct input_error *input_error, node_id sums[SUM_COUNT])
{
    node_id residual = node_sub(graph, equation->left, equation->right);
    node_id uncertainty = derive_uncertainty(graph, residual, input_error);
    const node_id terms[SUM_COUNT] = {
        [SUM_MISSES] = one_unless_at_most(graph, node_unary(graph, OP_ABS, residual), uncertainty),
        [SUM_FLATS] = one_unless_at_most(graph, node_const(graph, DBL_MIN), uncertainty),
        [SUM_ROUNDING] = node_power(graph, derive_rounding(graph, residual), 2),
    };
    for (int k = 0; k < SUM_COUNT; k++) {
        node_id term = node_where(graph, equation->filter, terms[k]);
        for (node_id loop = equation->scope; loop; loop = operand_of(graph, loop, 0))
            term = node_binary(graph, OP_SUM, loop, term);
        sums[k] = node_add(graph, sums[k], term);
    }
}

bool root_test_make(struct root_test *test, struct search_goal *goal, double relative)
{
    struct problem *problem = goal->problem;
    struct graph *graph = &problem->graph;
    *test = (struct root_test){ .goal = goal,
                                .relative = relative,
                                .floors = ALLOCATE(double, goal->box.count),
                                .gradient = ALLOCATE(double, goal->box.count) };
    if (!test->floors || !test->gradient)
        return false;
    for (size_t i = 0; i < goal->box.count; i++)
        test->floors[i] = FLOOR_SHARE * relative * goal->box.sides[i].scale;
    struct input_error input_error = { problem->input, relative,
                                       node_table(graph, test->floors, problem->variable_count) };

    node_id zero = node_const(graph, 0);
    node_id sums[SUM_COUNT] = { zero, zero, zero };
    if (problem->goal == GOAL_FUNCTION)
        add_equation(graph, &(struct relation){ .left = problem->objective, .right = zero },
                     &input_error, sums);
    for (size_t i = 0; i < problem->equations.count; i++)
        add_equation(graph, &problem->equations.items[i], &input_error, sums);
    if (graph->failed)
        return false;
    test->counts = evaluator_create(graph, sums, SUM_ROUNDING);
    test->rounding = evaluator_create(graph, &sums[SUM_ROUNDING], 1);
    return test->counts && test->rounding;
}

void root_test_free(struct root_test *test)
{
    free(test->floors);
    free(test->gradient);
    evaluator_free(test->counts);
    evaluator_free(test->rounding);
}

/* exp(-x) is 0 beyond 745 only because it underflows, whereas relu(-x) truly is. */
static bool meets_each_equation(const struct root_test *test, const double *x)
{
    fenv_t callers;
    double flats = 0;
    (void)feholdexcept(&callers);
    double misses = goal_evaluate(test->goal, test->counts, x, &flats);
    bool underflowed = fetestexcept(FE_UNDERFLOW);
    (void)fesetenv(&callers);
    return misses == 0 && !(flats > 0 && underflowed);
}

/* The bound on each equation lets every mention of a variable err in its own way, and so passes
 * sqrt(x^2 + 1) = x for a large x. The slope shows whether one small move could reach 0. */
static bool slope_reaches_zero(const struct root_test *test, const double *x)
{
    double squares = goal_gradient(test->goal, x, test->gradient);
    double reach = goal_evaluate(test->goal, test->rounding, x, NULL);
    for (size_t i = 0; i < test->goal->box.count; i++)
        if (!side_blocks(&test->goal->box.sides[i], x[i], test->gradient[i]) ||
            isnan(test->gradient[i]))
            reach += SLOPE_SLACK * fabs(test->gradient[i]) *
                     (test->relative * fabs(x[i]) + test->floors[i]);
    return !(squares > reach);
}

bool is_root(const struct root_test *test, const double *x)
{
    return meets_each_equation(test, x) && slope_reaches_zero(test, x);
}
