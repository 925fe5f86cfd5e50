#include "codegen/passes.h"

#include "ir/build.h"
#include "ir/ops.h"

#include <stdlib.h>

static bool is_sum(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_ADD || op_of(graph, id) == OP_SUB;
}

static bool jumps(enum op op, enum exactness exact)
{
    if (op == OP_TIED)
        return exact >= EXACT_TIES;
    bool compares = (op_table[op].traits & TRAIT_CONDITION) || op == OP_SIGN;
    return (op_table[op].traits & TRAIT_JUMPS) && (exact >= EXACT_COMPARISONS || !compares);
}

/* sqrt(x^2 - y^2) is 0 at x = y only if both products are rounded. */
static bool may_cancel_at_edge(const struct graph *graph, const struct node *node)
{
    return (op_table[node->op].traits & TRAIT_EDGE) &&
           node_at(graph, node->operand[0])->range.low < 0;
}

/* In exp(a*y - max(a*y)), the greatest term must give exactly 0, however large it is. */
static bool is_gap_to_extreme(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_SUB && ((node_at(graph, operand_of(graph, id, 0))->flags |
                                           node_at(graph, operand_of(graph, id, 1))->flags) &
                                          NODE_CHOSEN);
}

bool *find_verbatim(struct graph *graph, const node_id *roots, size_t count, enum exactness exact)
{
    node_list reached = { 0 };
    graph_reach(graph, roots, count, 0, &reached);
    bool *verbatim = ALLOCATE(bool, graph->nodes.count);
    bool *below_jump = ALLOCATE(bool, graph->nodes.count);
    graph->failed |= !verbatim || !below_jump;

    for (size_t i = reached.count; verbatim && below_jump && i-- > 0;) {
        node_id id = reached.items[i];
        const struct node *node = node_at(graph, id);
        bool passes_jump = below_jump[id] || jumps(node->op, exact);
        bool passes_edge = (verbatim[id] && is_sum(graph, id)) || may_cancel_at_edge(graph, node);
        for (int k = 0; k < MAX_OPERANDS; k++) {
            node_id operand = node->operand[k];
            below_jump[operand] |= passes_jump;
            verbatim[operand] |= passes_jump || (passes_edge && is_sum(graph, operand));
        }
        verbatim[id] |= is_gap_to_extreme(graph, id);
    }
    free(reached.items);
    free(below_jump);
    return verbatim;
}
