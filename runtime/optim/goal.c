#include "optim/goal.h"

#include "ir/build.h"
#include "ir/derive.h"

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
    if (solve && problem->redefinition.end) {
        (void)fail_at(error, problem->redefinition,
                      "this gives '%s' a new definition, and is no equation", problem->name);
        error_hint(error, "begin an equation with 'solve', or give the function another name");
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

double goal_evaluate(const struct search_goal *goal, struct evaluator *evaluator, const double *x,
                     double *second_output)
{
    double value = 0;
    evaluator_run(evaluator, &(struct bindings){ .input = { x, goal->problem->params } },
                  (double *[]){ &value, second_output });
    return value;
}

double goal_value(struct search_goal *goal, const double *x)
{
    return goal_evaluate(goal, goal->value, x, NULL);
}

double goal_gradient(struct search_goal *goal, const double *x, double *gradient)
{
    goal->gradients++;
    return goal_evaluate(goal, goal->gradient, x, gradient);
}
