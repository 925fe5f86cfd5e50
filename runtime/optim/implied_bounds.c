#include "optim/implied_bounds.h"

#include "ir/build.h"

#include <math.h>
#include <stdlib.h>

struct question {
    node_id input;
    bool upper, limit; /* which kind of bound; and whether its value is wanted, or its variable */
};

/* A variable is counted from 1, so that 0 is a member that is no such bound. */
static node_id member_bound(struct graph *graph, const struct family *family, const void *context)
{
    const struct question *question = context;
    node_id variable = question->upper ? family->relation.left : family->relation.right;
    node_id limit = question->upper ? family->relation.right : family->relation.left;
    if (family->relation.equality || op_of(graph, variable) != OP_LOAD ||
        operand_of(graph, variable, 0) != question->input ||
        (node_at(graph, limit)->flags & NODE_VARYING))
        return node_const(graph, 0);
    return question->limit ? limit : node_plus(graph, operand_of(graph, variable, 1), 1);
}

static bool ask(struct search_goal *goal, struct question question, double *answers)
{
    struct graph *graph = &goal->problem->graph;
    node_id array = relations_array(graph, &goal->relations, member_bound, &question);
    struct formula formula;
    bool ok = formula_make(&formula, graph, &array, 1);
    if (ok)
        goal_evaluate(goal, &formula, goal->problem->guess, answers);
    formula_free(&formula);
    return ok;
}

bool adopt_implied_bounds(struct search_goal *goal)
{
    size_t m = goal->relations.size;
    if (m == goal->relations.equalities)
        return true;
    double *variables = ALLOCATE(double, 2 * m);
    bool ok = variables != NULL;
    for (int upper = 0; ok && upper < 2; upper++) {
        double *limits = variables + m;
        ok = ask(goal, (struct question){ goal->problem->input, upper, false }, variables) &&
             ask(goal, (struct question){ goal->problem->input, upper, true }, limits);
        for (size_t j = 0; ok && j < m; j++)
            if (variables[j] > 0 && isfinite(limits[j]))
                box_narrow(&goal->box, (size_t)variables[j] - 1, upper ? -INFINITY : limits[j],
                           upper ? limits[j] : INFINITY);
    }
    free(variables);
    return ok;
}
