/* Refuses loops that would take too long, before any of them runs. */
#include "ir/evaluate.h"
#include "ir/lower/witness.h"
#include "ir/ops.h"

#include <stdlib.h>

struct load {
    double work;
    double heaviest; /* the work of one loop's own body */
    struct span span;
};

/* The quick bound takes each range at its widest, which is far too much for a band. */
static bool count_passes(struct lowering *lowering, node_id loop, bool closely, double *passes)
{
    *passes = scope_passes(lowering->graph, loop);
    return !closely || sample_passes(lowering, loop, passes);
}

bool check_passes(struct lowering *lowering, node_id loop, double limit, struct span span)
{
    double passes = 0;
    if (!count_passes(lowering, loop, scope_passes(lowering->graph, loop) > limit, &passes))
        return false;
    if (passes <= limit)
        return true;
    return fail_at(lowering->error, span, "this has about %.2g terms, and the limit%s is %.2g",
                   passes, limit < MAX_TERMS ? " for a constant" : "", limit);
}

/* Gives each loop the cost of one pass. */
static void add_up_bodies(const struct graph *graph, const node_list *reached, uint32_t *costs)
{
    for (size_t k = 0; k < reached->count; k++) {
        const struct node *node = node_at(graph, reached->items[k]);
        node_id loop = is_reduction(node->op) ? node->operand[0] : node->scope;
        if (node->op == OP_INDEX)
            costs[loop] = 0;
        if (loop)
            costs[loop] += (uint32_t)op_table[node->op].cost;
    }
}

static bool weigh_loops(struct lowering *lowering, const node_list *reached, const uint32_t *costs,
                        bool closely, struct load *load)
{
    *load = (struct load){ 0 };
    for (size_t k = 0; k < reached->count; k++) {
        node_id loop = reached->items[k];
        double passes = 0;
        if (op_of(lowering->graph, loop) != OP_INDEX)
            continue;
        if (!count_passes(lowering, loop, closely, &passes))
            return false;
        double work = passes * costs[loop];
        load->work += work;
        if (work > load->heaviest)
            *load = (struct load){ load->work, work, node_at(lowering->graph, loop)->span };
    }
    return true;
}

/* Is close only where the work is near `limit` or above it. */
static bool weigh(struct lowering *lowering, const node_list *reached, double limit,
                  struct load *load)
{
    struct node_map costs = graph_borrow_map(lowering->graph);
    if (costs.of)
        add_up_bodies(lowering->graph, reached, costs.of);
    bool weighed = (costs.of || fail_memory(lowering->error)) &&
                   weigh_loops(lowering, reached, costs.of, false, load) &&
                   (load->work <= limit || weigh_loops(lowering, reached, costs.of, true, load));
    graph_return_map(lowering->graph, costs);
    return weighed;
}

/* A loose bound is charged as it is only while it is a small share of the allowance. */
#define LOOSE_SHARE 1e-4

bool spend_on_constant(struct lowering *lowering, node_id node, struct span span)
{
    struct graph *graph = lowering->graph;
    double *left = &lowering->left.constant_work;
    node_list reached = { 0 };
    struct load load = { 0 };
    bool weighed = true;
    graph_reach(graph, &node, 1, 0, &reached);
    for (size_t k = 0; weighed && k < reached.count; k++) {
        if (op_of(graph, reached.items[k]) == OP_INDEX)
            weighed = check_passes(lowering, reached.items[k], MAX_CONSTANT_TERMS, span);
    }
    weighed = weighed && weigh(lowering, &reached, *left * LOOSE_SHARE, &load);
    free(reached.items);
    *left -= load.work;
    if (!weighed || *left >= 0)
        return weighed;
    return fail_at(lowering->error, span,
                   "this constant takes about %.2g operations, and the limit for all of a file's "
                   "is %.2g",
                   load.work, MAX_CONSTANT_WORK);
}

bool spend_on_table(struct lowering *lowering, double elements, struct span span)
{
    lowering->left.table_elements -= elements;
    return lowering->left.table_elements >= 0 ||
           fail_at(lowering->error, span, "the file's tables hold more than %d elements in all",
                   MAX_TABLE_ELEMENTS);
}

static bool list_stated(const struct problem *problem, node_list *roots)
{
    bool listed = LIST_PUSH(roots, problem->objective);
    for (size_t k = 0; listed && k < problem->constraints.count; k++) {
        const struct relation *constraint = &problem->constraints.items[k];
        listed = LIST_PUSH(roots, constraint->left) && LIST_PUSH(roots, constraint->right) &&
                 LIST_PUSH(roots, constraint->filter) && LIST_PUSH(roots, constraint->scope);
    }
    for (size_t k = 0; listed && k < problem->network.layers.count; k++)
        listed = LIST_PUSH(roots, problem->network.layers.items[k].activation);
    return listed;
}

bool check_evaluation_work(struct problem *problem, struct error *error)
{
    struct lowering lowering = { .problem = problem, .graph = &problem->graph, .error = error };
    node_list roots = { 0 };
    node_list reached = { 0 };
    struct load load = { 0 };
    bool weighed = list_stated(problem, &roots) || fail_memory(error);
    if (weighed)
        graph_reach(&problem->graph, roots.items, roots.count, 0, &reached);
    weighed = weighed && weigh(&lowering, &reached, MAX_EVALUATION_WORK, &load);
    free(roots.items);
    free(reached.items);
    if (!weighed || load.work <= MAX_EVALUATION_WORK)
        return weighed;
    error_set(error, ERROR_INPUT, load.span,
              "one evaluation takes about %.2g operations, and the limit is %.2g", load.work,
              MAX_EVALUATION_WORK);
    error_hint(error, "this loop has the greatest share of them");
    return false;
}
