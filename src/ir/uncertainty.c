#include "ir/uncertainty.h"

#include "ir/build.h"
#include "ir/ops.h"

#include <float.h>
#include <stdlib.h>

static node_id magnitude(struct graph *graph, node_id a)
{
    return node_unary(graph, OP_ABS, a);
}

static node_id change_with(struct graph *graph, node_id id, int k, node_id moved)
{
    struct node node = *node_at(graph, id);
    node.operand[k] = moved;
    return magnitude(graph,
                     node_sub(graph, node_make(graph, node.op, node.operand, node.value), id));
}

/* Differences stay finite where a slope is not. The lesser side ignores a jump, and a side that
 * is NaN ignores the other. */
static node_id effect_of_operand(struct graph *graph, node_id id, int k, node_id uncertainty)
{
    node_id operand = operand_of(graph, id, k);
    node_id up = change_with(graph, id, k, node_add(graph, operand, uncertainty));
    node_id down = change_with(graph, id, k, node_sub(graph, operand, uncertainty));
    node_id lesser = node_select(graph, node_binary(graph, OP_LT, down, up), down, up);
    return node_select(graph, node_binary(graph, OP_LE, up, node_const(graph, DBL_MAX)), lesser,
                       down);
}

static node_id of_product(struct graph *graph, node_id id, node_id uncertainty)
{
    node_id loop = operand_of(graph, id, 0);
    node_id factor = magnitude(graph, operand_of(graph, id, 1));
    node_id shares =
        node_binary(graph, OP_SUM, loop, node_binary(graph, OP_DIV_OR_0, uncertainty, factor));
    node_id widened = node_binary(graph, OP_PROD, loop, node_add(graph, factor, uncertainty));
    return node_select(graph, node_equals(graph, id, 0), widened,
                       node_mul(graph, magnitude(graph, id), shares));
}

static node_id inherited(struct graph *graph, node_id id, const node_id *map,
                         const struct input_error *error)
{
    const struct node node = *node_at(graph, id);
    const node_id *operand = node.operand;
    node_id total = map[NO_NODE];
    switch (node.op) {
    case OP_LOAD:
        if (operand[0] != error->input)
            return total;
        return node_add(graph, node_times(graph, error->relative, magnitude(graph, id)),
                        node_binary(graph, OP_LOAD, error->floors, operand[1]));
    case OP_SUM:
        return node_binary(graph, OP_SUM, operand[0], map[operand[1]]);
    case OP_PROD:
        return of_product(graph, id, map[operand[1]]);
    case OP_LEAST:
    case OP_GREATEST:
        return node_binary(
            graph, OP_GREATEST, operand[0],
            node_where(graph, node_binary(graph, OP_EQ, operand[1], id), map[operand[1]]));
    case OP_SURROGATE:
    case OP_MARK:
        return map[operand[0]];
    case OP_SELECT:
        return node_select(graph, operand[0], map[operand[1]], map[operand[2]]);
    case OP_ADD:
    case OP_SUB:
        return node_add(graph, map[operand[0]], map[operand[1]]);
    default:
        for (int k = 0; k < MAX_OPERANDS; k++)
            if (!is_value(graph, map[operand[k]], 0))
                total = node_add(graph, total, effect_of_operand(graph, id, k, map[operand[k]]));
        return total;
    }
}

node_id derive_uncertainty(struct graph *graph, node_id root, const struct input_error *error)
{
    node_list reached = { 0 };
    node_id zero = node_const(graph, 0);
    graph_reach(graph, &root, 1, 0, &reached);
    struct node_map borrowed = graph_borrow_map(graph);
    node_id *map = borrowed.of;
    if (map)
        map[NO_NODE] = zero;
    for (size_t i = 0; map && i < reached.count && !graph->failed; i++) {
        node_id id = reached.items[i];
        const struct node *node = node_at(graph, id);
        map[id] = zero;
        if (node->type != TYPE_REAL || !(node->flags & NODE_VARYING))
            continue;
        node_id total = inherited(graph, id, map, error);
        total = node_add(graph, total, node_times(graph, 2 * DBL_EPSILON, magnitude(graph, id)));
        /* An overflow on the way says nothing of how well the result is known. */
        map[id] =
            node_where(graph, node_binary(graph, OP_LE, total, node_const(graph, DBL_MAX)), total);
    }
    node_id result = map && !graph->failed ? map[root] : NO_NODE;
    free(reached.items);
    graph_return_map(graph, borrowed);
    return result;
}

node_id derive_rounding(struct graph *graph, node_id root)
{
    return derive_uncertainty(graph, root, &(struct input_error){ .input = NO_NODE });
}

static node_id magnitude_of_terms(struct graph *graph, node_id id, const node_id *map)
{
    const struct node node = *node_at(graph, id);
    const node_id *operand = node.operand;
    if (!(node.flags & NODE_VARYING))
        return magnitude(graph, id);
    switch (node.op) {
    case OP_ADD:
    case OP_SUB:
        return node_add(graph, map[operand[0]], map[operand[1]]);
    case OP_MUL:
        return node_mul(graph, map[operand[0]], map[operand[1]]);
    case OP_DIV:
        return node_div(graph, map[operand[0]], magnitude(graph, operand[1]));
    case OP_NEG:
    case OP_ABS:
        return map[operand[0]];
    case OP_SUM:
        return node_binary(graph, OP_SUM, operand[0], map[operand[1]]);
    default:
        return magnitude(graph, id);
    }
}

node_id derive_magnitude(struct graph *graph, node_id root)
{
    node_list reached = { 0 };
    graph_reach(graph, &root, 1, 0, &reached);
    struct node_map borrowed = graph_borrow_map(graph);
    node_id *map = borrowed.of;
    for (size_t i = 0; map && i < reached.count && !graph->failed; i++) {
        node_id id = reached.items[i];
        bool is_number = node_at(graph, id)->type == TYPE_REAL || is_whole(graph, id);
        map[id] = is_number ? magnitude_of_terms(graph, id, map) : NO_NODE;
    }
    node_id result = map && !graph->failed ? map[root] : NO_NODE;
    free(reached.items);
    graph_return_map(graph, borrowed);
    return result;
}

bool is_piecewise(struct graph *graph, node_id root)
{
    node_list reached = { 0 };
    graph_reach(graph, &root, 1, 0, &reached);
    bool piecewise = false;
    for (size_t i = 0; !piecewise && i < reached.count; i++) {
        const struct node *node = node_at(graph, reached.items[i]);
        piecewise = (node->flags & NODE_VARYING) &&
                    (op_table[node->op].traits & (TRAIT_JUMPS | TRAIT_KINKS));
    }
    free(reached.items);
    return piecewise;
}
