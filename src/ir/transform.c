#include "ir/transform.h"

#include "ir/build.h"
#include "ir/ops.h"

#include <stdlib.h>
#include <string.h>

node_id node_rebuild(struct graph *graph, node_id old, const node_id *operand)
{
    const struct node *node = node_at(graph, old);
    if (memcmp(node->operand, operand, sizeof node->operand) == 0)
        return old;
    graph->span = node->span;
    return node_make(graph, node->op, operand, node->value);
}

void graph_map(struct graph *graph, node_id *roots, size_t count, map_rule *rule, void *context)
{
    node_list reached = { 0 };
    graph_reach(graph, roots, count, 0, &reached);
    struct node_map borrowed = graph_borrow_map(graph);
    node_id *map = borrowed.of;
    for (size_t i = 0; map && i < reached.count && !graph->failed; i++) {
        node_id old = reached.items[i];
        node_id operand[MAX_OPERANDS];
        for (int k = 0; k < MAX_OPERANDS; k++)
            operand[k] = map[operand_of(graph, old, k)];
        graph->span = node_at(graph, old)->span;
        node_id replacement = rule(context, graph, old, operand);
        map[old] = replacement ? replacement : node_rebuild(graph, old, operand);
    }
    for (size_t i = 0; i < count; i++)
        roots[i] = map && !graph->failed ? map[roots[i]] : NO_NODE;
    free(reached.items);
    graph_return_map(graph, borrowed);
}

uint32_t *count_uses(struct graph *graph, const node_id *roots, size_t count)
{
    node_list reached = { 0 };
    graph_reach(graph, roots, count, 0, &reached);
    uint32_t *uses = ALLOCATE(uint32_t, graph->nodes.count);
    graph->failed |= !uses;
    for (size_t i = 0; uses && i < reached.count; i++)
        for (int k = 0; k < MAX_OPERANDS; k++)
            uses[operand_of(graph, reached.items[i], k)]++;
    for (size_t i = 0; uses && i < count; i++)
        uses[roots[i]]++;
    free(reached.items);
    return uses;
}

static node_id keep_value(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    (void)context;
    enum op op = op_of(graph, old);
    return op == OP_SURROGATE || op == OP_MARK ? operand[0] : NO_NODE;
}

void strip_surrogates(struct graph *graph, node_id *roots, size_t count)
{
    graph_map(graph, roots, count, keep_value, NULL);
}

bool array_elements(struct graph *graph, node_id array, node_id *elements)
{
    uint32_t size = node_at(graph, array)->size;
    node_id zero = node_const(graph, 0);
    for (uint32_t i = 0; i < size; i++)
        elements[i] = zero;

    node_list pending = { 0 };
    bool plain = size > 0;
    graph->failed |= !LIST_PUSH(&pending, array);
    while (plain && pending.count && !graph->failed) {
        const struct node node = *node_at(graph, pending.items[--pending.count]);
        if (node.op == OP_ADD) {
            graph->failed |=
                !LIST_PUSH(&pending, node.operand[1]) || !LIST_PUSH(&pending, node.operand[0]);
        } else if (node.op == OP_SCATTER && is_const(graph, node.operand[0])) {
            node_id *element = &elements[(size_t)value_of(graph, node.operand[0])];
            *element = node_add(graph, *element, node.operand[1]);
        } else {
            plain = false;
        }
    }
    free(pending.items);
    return plain && !graph->failed;
}
