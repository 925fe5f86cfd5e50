#include "ir/fit_terms.h"

#include "ir/build.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

#define UNROLL_TO_INSPECT 10000 /* instructions */
#define MASK_DEPTH 6

bool find_loads(struct graph *graph, node_id root, enum input input, bool *positions)
{
    node_list reached = { 0 };
    bool found = false;
    graph_reach(graph, &root, 1, 0, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        const struct node *load = node_at(graph, reached.items[i]);
        const struct node *array = node_at(graph, load->operand[0]);
        if (load->op != OP_LOAD || array->op != OP_INPUT || array->value != input)
            continue;
        found = true;
        struct interval range = node_at(graph, load->operand[1])->range;
        for (uint32_t at = 0; positions && at < array->size; at++)
            positions[at] |= at >= range.low && at <= range.high;
    }
    free(reached.items);
    return found;
}

bool measured_on_left(struct problem *problem, size_t statement)
{
    const struct fit_statement *fit = &problem->fits.items[statement];
    return !find_loads(&problem->graph, fit->left, INPUT_VARIABLES, NULL) ||
           find_loads(&problem->graph, fit->right, INPUT_VARIABLES, NULL);
}

/* The part of a weight that can truly be 0: what it is divided by cannot make it so. */
static node_id weight_mask(struct graph *graph, node_id weight, int depth)
{
    const struct node node = *node_at(graph, weight);
    if (depth == 0 || !find_loads(graph, weight, INPUT_VARIABLES, NULL))
        return weight;
    node_id a = node.operand[0];
    node_id b = node.operand[1];
    if (node.op == OP_DIV)
        return weight_mask(graph, a, depth - 1);
    if (node.op == OP_MUL)
        return node_mul(graph, weight_mask(graph, a, depth - 1), weight_mask(graph, b, depth - 1));
    if (node.op == OP_SELECT)
        return node_select(graph, a, weight_mask(graph, b, depth - 1),
                           weight_mask(graph, node.operand[2], depth - 1));
    if (node.op != OP_POWI && node.op != OP_POW)
        return weight;
    bool divides = node.op == OP_POWI ? node.value < 0 : node_at(graph, b)->range.high < 0;
    return divides ? node_const(graph, 1) : weight_mask(graph, a, depth - 1);
}

node_id weighted_term(struct graph *graph, node_id weight, node_id term)
{
    node_id mask = weight_mask(graph, weight, MASK_DEPTH);
    if (mask != weight)
        term = node_select(graph, node_equals(graph, weight, 0), node_const(graph, NAN), term);
    return node_select(graph, node_equals(graph, mask, 0), node_const(graph, 0), term);
}

void fit_term_parts(struct problem *problem, size_t statement, node_id parts[TERM_PART_COUNT])
{
    struct graph *graph = &problem->graph;
    const struct fit_statement *fit = &problem->fits.items[statement];
    node_id measured = measured_on_left(problem, statement) ? fit->left : fit->right;
    graph->span = fit->span;
    node_id root = node_unary(graph, OP_SQRT, fit->weight);
    parts[TERM_RESIDUAL] = node_mul(graph, root, node_sub(graph, fit->right, fit->left));
    parts[TERM_MEASURED] = node_mul(graph, root, measured);
    parts[TERM_COUNTS] = node_const(graph, 1);
    for (int part = 0; part < TERM_PART_COUNT; part++)
        parts[part] = weighted_term(graph, fit->weight, parts[part]);
}

static bool needs_all_rows(struct graph *graph, node_id root)
{
    return node_at(graph, root)->flags & NODE_SYMBOLIC || find_loads(graph, root, INPUT_DATA, NULL);
}

bool fits_need_all_rows(struct problem *problem)
{
    struct graph *graph = &problem->graph;
    for (size_t k = 0; k < problem->fits.count; k++) {
        const struct fit_statement *fit = &problem->fits.items[k];
        if (needs_all_rows(graph, fit->left) || needs_all_rows(graph, fit->right) ||
            needs_all_rows(graph, fit->weight))
            return true;
    }
    return false;
}

static node_id fold_sum(void *problem, struct graph *graph, node_id old, const node_id *operand)
{
    (void)operand;
    const struct node node = *node_at(graph, old);
    if (!(is_reduction(node.op) || node.op == OP_SYMBOL) || node.type == TYPE_ARRAY ||
        node.scope != ROOT_SCOPE || node.flags & NODE_VARYING || !needs_all_rows(graph, old))
        return NO_NODE;
    struct bindings bindings = problem_bindings(problem, NULL);
    double value = 0;
    if (!evaluate_once(graph, old, &bindings, &value))
        graph->failed = true;
    return node_const(graph, value);
}

void fold_data_sums(struct problem *problem)
{
    for (size_t k = 0; k < problem->fits.count; k++) {
        struct fit_statement *fit = &problem->fits.items[k];
        node_id sides[] = { fit->left, fit->right, fit->weight };
        graph_map(&problem->graph, sides, COUNT_OF(sides), fold_sum, problem);
        fit->left = sides[0];
        fit->right = sides[1];
        fit->weight = sides[2];
    }
}

/* Sets the variables that the slopes in `variable` depend on. */
static void find_influences(struct problem *problem, const node_id *residuals, uint32_t variable,
                            bool *influences)
{
    struct graph *graph = &problem->graph;
    for (size_t k = 0; k < problem->fits.count; k++) {
        node_id slope =
            derive_tangent(graph, residuals[k], problem->input, node_const(graph, variable));
        find_loads(graph, slope, INPUT_VARIABLES, influences);
    }
}

void find_linear_variables(struct problem *problem, bool *linear)
{
    struct graph *graph = &problem->graph;
    uint32_t n = problem->variable_count;
    node_id *residuals = ALLOCATE(node_id, problem->fits.count);
    bool *influences = ALLOCATE(bool, n);
    graph->failed |= !residuals || !influences;
    for (size_t k = 0; residuals && k < problem->fits.count; k++) {
        node_id parts[TERM_PART_COUNT];
        fit_term_parts(problem, k, parts);
        residuals[k] = unroll_loops(graph, parts[TERM_RESIDUAL], UNROLL_TO_INSPECT);
    }
    for (uint32_t i = 0; residuals && influences && i < n; i++) {
        for (uint32_t j = 0; j < n; j++)
            influences[j] = false;
        find_influences(problem, residuals, i, influences);
        linear[i] = true;
        for (uint32_t j = 0; j <= i; j++)
            linear[i] &= !(linear[j] && influences[j]);
    }
    free(residuals);
    free(influences);
}
