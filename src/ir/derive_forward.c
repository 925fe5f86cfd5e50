/* Forward mode. */
#include "ir/build.h"
#include "ir/derive.h"
#include "ir/ops.h"
#include "ir/transform.h"

#include <stdlib.h>

static bool is_explosive(const struct graph *graph, node_id id)
{
    return node_at(graph, id)->flags & NODE_EXPLOSIVE;
}

static node_id times_slope(struct graph *graph, node_id tangent, node_id slope, bool is_guard)
{
    return guarded_product(graph, tangent, is_guard || is_explosive(graph, slope), slope,
                           is_guard || is_explosive(graph, tangent));
}

static node_id term_through(struct graph *graph, node_id id, int operand, node_id tangent)
{
    enum op op = op_of(graph, id);
    struct application at = application_of(graph, id);
    /* -y * (db / b), since y / b underflows long before that does, as in log(1 + exp(x)). */
    if ((op == OP_DIV || op == OP_DIV_OR_0) && operand == 1)
        return node_neg(graph, times_slope(graph, term_through(graph, id, 0, tangent), id, false));
    struct partial partial = op_table[op].partial(&at, operand);
    if (!partial.slope)
        return NO_NODE;
    bool is_guard = op == OP_GATE || op == OP_ZERO_WINS;
    return node_where(graph, partial.condition,
                      times_slope(graph, tangent, partial.slope, is_guard));
}

static node_id tangent_of(struct graph *graph, node_id id, const node_id *tangents)
{
    const struct node node = *node_at(graph, id);
    node_id da = tangents[node.operand[0]];
    node_id db = tangents[node.operand[1]];
    node_id dc = tangents[node.operand[2]];
    if (!op_table[node.op].partial || !(da || db || dc))
        return NO_NODE;
    graph->span = node.span;

    if (node.op == OP_LOAD)
        return node_binary(graph, OP_LOAD, da, node.operand[1]);
    if (node.op == OP_SCATTER)
        return node_with_value(graph, OP_SCATTER, node.operand[0], db, node.value);
    if (node.op == OP_ADD)
        return node_accumulate(graph, da, db);
    if (node.op == OP_SELECT)
        return node_select(graph, node.operand[0], db ? db : node_const(graph, 0),
                           dc ? dc : node_const(graph, 0));
    if (is_reduction(node.op))
        return node_binary(graph, OP_SUM, node.operand[0],
                           node.op == OP_SUM ? db : term_through(graph, id, 1, db));

    node_id total = NO_NODE;
    for (int k = 0; k < MAX_OPERANDS; k++)
        if (tangents[node.operand[k]])
            total = node_accumulate(graph, total,
                                    term_through(graph, id, k, tangents[node.operand[k]]));
    return total;
}

static node_id drop_mark(void *mark, struct graph *graph, node_id old, const node_id *operand)
{
    (void)graph;
    return old == *(const node_id *)mark ? operand[0] : NO_NODE;
}

/* The tangent of `source` is `tangent`, from its element `first` on. */
struct seed {
    node_id source, tangent;
    uint32_t first;
};

static node_id seeded_tangent(struct graph *graph, node_id id, struct seed seed,
                              const node_id *tangents)
{
    if (id == seed.source)
        return seed.tangent;
    if (!seed.first || op_of(graph, id) != OP_LOAD || operand_of(graph, id, 0) != seed.source)
        return tangent_of(graph, id, tangents);
    node_id position = operand_of(graph, id, 1);
    return node_binary(graph, OP_LOAD, seed.tangent,
                       node_with_value(graph, OP_OFFSET, position, NO_NODE, seed.first));
}

static node_id sweep(struct graph *graph, node_id output, struct seed seed)
{
    node_list reached = { 0 };
    graph_reach(graph, &output, 1, 0, &reached);
    struct node_map borrowed = graph_borrow_map(graph);
    node_id *tangents = borrowed.of;
    for (size_t i = 0; tangents && i < reached.count; i++) {
        node_id id = reached.items[i];
        node_id tangent = seeded_tangent(graph, id, seed, tangents);
        tangents[id] = is_value(graph, tangent, 0) ? NO_NODE : tangent;
    }
    node_id result = tangents && tangents[output] ? tangents[output] : zero_like(graph, output);
    free(reached.items);
    graph_return_map(graph, borrowed);
    return result;
}

node_id derive_tangent(struct graph *graph, node_id output, node_id source, node_id position)
{
    node_id seed = node_const(graph, 1);
    if (position)
        seed = node_with_value(graph, OP_SCATTER, position, seed, node_at(graph, source)->size);
    node_id result = sweep(graph, output, (struct seed){ source, seed, 0 });
    if (!position)
        graph_map(graph, &result, 1, drop_mark, &source);
    return result;
}

node_id derive_along(struct graph *graph, node_id output, node_id input, node_id rates,
                     uint32_t first)
{
    return sweep(graph, output, (struct seed){ input, rates, first });
}
