/* Rewrites that give up a few roundings for speed, where the answer is refined later. */
#include "codegen/passes.h"

#include "ir/build.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

static node_id exponentiate(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    (void)context;
    if (op_of(graph, old) != OP_POW || !(node_at(graph, old)->flags & NODE_VARYING))
        return NO_NODE;
    node_id base = operand[0];
    node_id power = operand[1];
    node_id logarithm = node_unary(graph, OP_LOG, node_unary(graph, OP_ABS, base));
    node_id size = node_unary(graph, OP_EXP, node_binary(graph, OP_GATE, power, logarithm));

    node_id half = node_times(graph, 0.5, power);
    node_id odd = node_sub(graph, half, node_unary(graph, OP_FLOOR, half));
    node_id sign = node_select(graph, node_equals(graph, odd, 0), node_const(graph, 1),
                               node_select(graph, node_equals(graph, odd, 0.5),
                                           node_const(graph, -1), node_const(graph, NAN)));
    return node_select(graph, node_binary(graph, OP_LT, base, node_const(graph, 0)),
                       node_mul(graph, sign, size), size);
}

void powers_by_logarithm(struct graph *graph, node_id *roots, size_t count)
{
    graph_map(graph, roots, count, exponentiate, NULL);
}

static node_id invert_once(void *row_nodes, struct graph *graph, node_id old,
                           const node_id *operand)
{
    bool *by_row = row_nodes;
    const struct node node = *node_at(graph, old);
    by_row[old] = node.op == OP_INPUT && node.value == INPUT_TARGETS;
    for (int k = 0; k < MAX_OPERANDS; k++)
        by_row[old] |= by_row[node.operand[k]];
    if (node.op != OP_DIV || !by_row[old] || by_row[node.operand[1]])
        return NO_NODE;
    return node_mul(graph, operand[0], node_inverse(graph, operand[1]));
}

void hoist_divisions(struct graph *graph, node_id *roots, size_t count)
{
    bool *by_row = ALLOCATE(bool, graph->nodes.count);
    graph->failed |= !by_row;
    if (by_row)
        graph_map(graph, roots, count, invert_once, by_row);
    free(by_row);
}
