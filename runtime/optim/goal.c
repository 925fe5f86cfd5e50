#include "optim/goal.h"

#include "codegen/pipeline.h"
#include "ir/build.h"
#include "ir/derive.h"
#include "ir/uncertainty.h"
#include "optim/implied_bounds.h"

#include <math.h>
#include <stdlib.h>

#define CALL_WORK 60
#define LEAST_SIZE 1e-3 /* of its scale: how large a coordinate near 0 counts as */

static bool check_goal(const struct problem *problem, bool solve, struct error *error)
{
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
    return true;
}

static node_id squared_excess(struct graph *graph, const struct family *family, const void *context)
{
    node_id residual = member_residual(graph, family, context);
    return node_power(
        graph, family->relation.equality ? residual : node_unary(graph, OP_RELU, residual), 2);
}

/* weight/2 * ((gap + shift)^2 - shift^2), which leaves the objective as it is at a solution. */
static node_id penalty(struct graph *graph, const struct family *family, const void *context)
{
    uint32_t size = ((const struct relations *)context)->size;
    node_id penalties = node_input(graph, INPUT_TARGETS, 2 * size);
    node_id shift = node_binary(graph, OP_LOAD, penalties, family->position);
    node_id weight =
        node_binary(graph, OP_LOAD, penalties, node_plus(graph, family->position, size));
    node_id gap = member_residual(graph, family, NULL);
    node_id least = node_neg(graph, shift);
    if (!family->relation.equality)
        gap = node_select(graph, node_binary(graph, OP_LT, gap, least), least, gap);
    return node_mul(graph, node_mul(graph, weight, gap),
                    node_add(graph, shift, node_times(graph, 0.5, gap)));
}

static node_id build_objective(const struct search_goal *goal)
{
    struct problem *problem = goal->problem;
    struct graph *graph = &problem->graph;
    if (goal->solve)
        return relations_sum(graph, &goal->relations, squared_excess, NULL);
    node_id objective = node_times(graph, goal->sign, problem->objective);
    if (!goal->penalty_count)
        return objective;
    return node_add(graph, objective,
                    relations_sum(graph, &goal->relations, penalty, &goal->relations));
}

static bool make_relation_formulas(struct search_goal *goal)
{
    struct graph *graph = &goal->problem->graph;
    const struct relations *relations = &goal->relations;
    node_id residuals = relations_array(graph, relations, member_residual, NULL);
    node_id terms = relations_array(graph, relations, member_magnitude, NULL);
    return formula_make(&goal->residuals, graph, &residuals, 1) &&
           formula_make(&goal->terms, graph, &terms, 1);
}

bool goal_make(struct search_goal *goal, struct problem *problem, bool solve, double start_low,
               double start_high, struct error *error)
{
    *goal = (struct search_goal){ .problem = problem,
                                  .sign = problem->goal == GOAL_MAXIMIZE ? -1 : 1,
                                  .solve = solve };
    if (!check_goal(problem, solve, error) ||
        !box_make(&goal->box, problem, start_low, start_high, error) ||
        !relations_make(&goal->relations, problem, (solve ? EQUATIONS : 0) | CONSTRAINTS, error))
        return false;
    if (solve && goal->relations.equalities == 0)
        return fail_input(error, "there is no equation to solve: the family is empty");
    if (!adopt_implied_bounds(goal))
        return fail_memory(error);
    goal->penalty_count = solve ? 0 : goal->relations.size;
    goal->point_width = goal->box.count + 2 * goal->penalty_count;
    goal->penalties = goal->no_penalties = ALLOCATE(double, 6 * goal->penalty_count);
    if (!goal->no_penalties)
        return fail_memory(error);
    goal->usual_terms = goal->no_penalties + 2 * goal->penalty_count;
    goal->constant_terms = goal->usual_terms + goal->penalty_count;
    goal->term_floors = goal->constant_terms + goal->penalty_count;
    goal->term_caps = goal->term_floors + goal->penalty_count;
    goal->objective = build_objective(goal);

    struct graph *graph = &problem->graph;
    node_id shaped = shape_for_host(graph, goal->objective);
    node_id outputs[] = { shaped, derive_gradient(graph, shaped, problem->input) };
    goal->work = estimate_work(graph, outputs, 2) + 8.0 * problem->variable_count;
    finish_for_host(graph, outputs, COUNT_OF(outputs));
    node_id rounding = shape_for_host(graph, derive_rounding(graph, goal->objective));
    bool ok = formula_make(&goal->value, graph, outputs, 1) &&
              formula_make(&goal->gradient, graph, outputs, 2) &&
              formula_make(&goal->rounding, graph, &rounding, 1) &&
              (!goal->relations.size || make_relation_formulas(goal));
    return ok || fail_memory(error);
}

void goal_free(struct search_goal *goal)
{
    free(goal->box.sides);
    free(goal->no_penalties);
    relations_free(&goal->relations);
    struct formula *formulas[] = { &goal->value, &goal->gradient, &goal->rounding, &goal->residuals,
                                   &goal->terms };
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        formula_free(formulas[i]);
}

bool formula_make(struct formula *formula, struct graph *graph, const node_id *outputs,
                  size_t count)
{
    *formula = (struct formula){ 0 };
    if (!graph->failed)
        *formula =
            (struct formula){ .evaluator = evaluator_create(graph, outputs, count),
                              .work = CALL_WORK + estimate_host_work(graph, outputs, count) };
    return formula->evaluator && !graph->failed;
}

void formula_free(struct formula *formula)
{
    evaluator_free(formula->evaluator);
}

static void run(struct search_goal *goal, const struct formula *formula, const double *x,
                double *const *outputs)
{
    struct bindings bindings = problem_bindings(goal->problem, x);
    bindings.input[INPUT_TARGETS] = goal->penalties;
    bindings.symbol[SYMBOL_DIRECTION] = (double)formula->direction;
    goal->spent += formula->work;
    evaluator_run(formula->evaluator, &bindings, outputs);
}

void goal_evaluate(struct search_goal *goal, const struct formula *formula, const double *x,
                   double *output)
{
    run(goal, formula, x, &output);
}

double goal_value(struct search_goal *goal, const double *x)
{
    double value = 0;
    goal_evaluate(goal, &goal->value, x, &value);
    return value;
}

double goal_gradient(struct search_goal *goal, const double *x, double *gradient)
{
    double value = 0;
    goal->gradients++;
    run(goal, &goal->gradient, x, (double *[]){ &value, gradient });
    return value;
}

double goal_rounding(struct search_goal *goal, const double *x)
{
    double rounding = 0;
    goal_evaluate(goal, &goal->rounding, x, &rounding);
    return rounding;
}

double goal_point_rounding(struct search_goal *goal, const double *point)
{
    const double *before = goal->penalties;
    goal->penalties = point + goal->box.count;
    double rounding = goal_rounding(goal, point);
    goal->penalties = before;
    return rounding;
}

void goal_excesses(struct search_goal *goal, const double *x, double *excesses)
{
    goal_evaluate(goal, &goal->residuals, x, excesses);
    for (size_t j = goal->relations.equalities; j < goal->relations.size; j++)
        excesses[j] = excesses[j] < 0 ? 0 : excesses[j];
}

double goal_value_noise(struct search_goal *goal, const double *x, double precision, double *moved)
{
    const struct box *box = &goal->box;
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double share = 2 * scrambled_fraction(i) - 1;
        moved[i] = side_clamp(side, x[i] + precision * share * side_unit(side, x[i], LEAST_SIZE));
    }
    double change = fabs(goal_value(goal, moved) - goal_value(goal, x));
    return isfinite(change) ? change : 0;
}
