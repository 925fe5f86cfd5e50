#include "optim/goal.h"

#include "ir/build.h"
#include "ir/derive.h"
#include "ir/uncertainty.h"

#include <fenv.h>
#include <float.h>
#include <stdlib.h>

static bool check_goal(const struct problem *problem, bool solve, struct error *error)
{
    if (problem->goal == GOAL_LOSS || problem->goal == GOAL_FIT)
        return fail_input(error, "the file holds a %s, not a function to %s",
                          problem->goal == GOAL_LOSS ? "loss" : "fit",
                          solve ? "solve" : "minimize");
    if (solve && (problem->goal == GOAL_MINIMIZE || problem->goal == GOAL_MAXIMIZE)) {
        (void)fail_input(error, "the file asks for a %s, not for roots",
                         problem->goal == GOAL_MINIMIZE ? "minimum" : "maximum");
        error_hint(error, "use the minimize command");
        return false;
    }
    if (!solve && problem->goal == GOAL_SOLVE) {
        (void)fail_at(
            error, problem->equations.count ? problem->equations.items[0].span : (struct span){ 0 },
            "the file asks for roots, not for a minimum");
        error_hint(error, "use the solve command");
        return false;
    }
    if (problem->constraints.count) {
        (void)fail_at(error, problem->constraints.items[0].span,
                      "the search keeps to bounds, but not to 'subject to' constraints");
        error_hint(error, "add a penalty to the objective instead");
        return false;
    }
    return problem->variable_count > 0 || fail_input(error, "there is no variable to search over");
}

bool goal_make(struct search_goal *goal, struct problem *problem, bool solve, double start_low,
               double start_high, struct error *error)
{
    *goal = (struct search_goal){ .problem = problem,
                                  .objective = problem->objective,
                                  .sign = problem->goal == GOAL_MAXIMIZE ? -1 : 1,
                                  .solve = solve };
    if (!check_goal(problem, solve, error) ||
        !box_make(&goal->box, problem, start_low, start_high, error))
        return false;
    struct graph *graph = &problem->graph;
    if (problem->goal == GOAL_MAXIMIZE)
        goal->objective = node_neg(graph, goal->objective);
    else if (solve && problem->goal == GOAL_FUNCTION)
        goal->objective = node_power(graph, goal->objective, 2);

    node_id outputs[] = { goal->objective,
                          derive_gradient(graph, goal->objective, problem->input) };
    goal->value = evaluator_create(graph, outputs, 1);
    goal->gradient = evaluator_create(graph, outputs, 2);
    goal->work = estimate_work(graph, outputs, 2) + 8.0 * problem->variable_count;
    return (goal->value && goal->gradient && !graph->failed) || fail_memory(error);
}

void goal_free(struct search_goal *goal)
{
    free(goal->box.sides);
    evaluator_free(goal->value);
    evaluator_free(goal->gradient);
}

static double evaluate_at(const struct search_goal *goal, struct evaluator *evaluator,
                          const double *x, double *second_output)
{
    double value = 0;
    evaluator_run(evaluator, &(struct bindings){ .input = { x, goal->problem->params } },
                  (double *[]){ &value, second_output });
    return value;
}

double goal_value(struct search_goal *goal, const double *x)
{
    return evaluate_at(goal, goal->value, x, NULL);
}

double goal_gradient(struct search_goal *goal, const double *x, double *gradient)
{
    goal->gradients++;
    return evaluate_at(goal, goal->gradient, x, gradient);
}

/* Counts of equations: those that are not met, and those that are 0 all about the point. */
enum { ROOT_MISSES, ROOT_FLATS, ROOT_COUNTS };

static void count_equation(struct graph *graph, const struct relation *equation,
                           const struct input_error *input_error, node_id counts[ROOT_COUNTS])
{
    node_id residual = node_sub(graph, equation->left, equation->right);
    node_id uncertainty = derive_uncertainty(graph, residual, input_error);
    const node_id exempt[ROOT_COUNTS] = {
        [ROOT_MISSES] = node_binary(graph, OP_LE, node_unary(graph, OP_ABS, residual), uncertainty),
        [ROOT_FLATS] = node_binary(graph, OP_LE, node_const(graph, DBL_MIN), uncertainty),
    };
    for (int k = 0; k < ROOT_COUNTS; k++) {
        node_id count = node_select(graph, exempt[k], node_const(graph, 0), node_const(graph, 1));
        count = node_where(graph, equation->filter, count);
        for (node_id loop = equation->scope; loop; loop = operand_of(graph, loop, 0))
            count = node_binary(graph, OP_SUM, loop, count);
        counts[k] = node_add(graph, counts[k], count);
    }
}

struct evaluator *goal_root_test(struct search_goal *goal, double relative, double absolute)
{
    struct problem *problem = goal->problem;
    struct graph *graph = &problem->graph;
    double *floors = ALLOCATE(double, goal->box.count);
    if (!floors)
        return NULL;
    for (size_t i = 0; i < goal->box.count; i++)
        floors[i] = absolute * goal->box.sides[i].scale;
    struct input_error input_error = { problem->input, relative,
                                       node_table(graph, floors, problem->variable_count) };
    free(floors);

    node_id zero = node_const(graph, 0);
    node_id counts[ROOT_COUNTS] = { zero, zero };
    if (problem->goal == GOAL_FUNCTION)
        count_equation(graph, &(struct relation){ .left = problem->objective, .right = zero },
                       &input_error, counts);
    for (size_t i = 0; i < problem->equations.count; i++)
        count_equation(graph, &problem->equations.items[i], &input_error, counts);
    return graph->failed ? NULL : evaluator_create(graph, counts, ROOT_COUNTS);
}

/* exp(-x) is 0 beyond 745 only because it underflows, whereas relu(-x) truly is. */
bool goal_passes(const struct search_goal *goal, struct evaluator *root_test, const double *x)
{
    fenv_t callers;
    double flats = 0;
    (void)feholdexcept(&callers);
    double misses = evaluate_at(goal, root_test, x, &flats);
    bool underflowed = fetestexcept(FE_UNDERFLOW);
    (void)fesetenv(&callers);
    return misses == 0 && !(flats > 0 && underflowed);
}
