/* Lowers diff(E, v). */
#include "ir/derive.h"
#include "ir/lower/lowering.h"

#include <stdlib.h>

#define STEPS_FOR_EACH_NEW_NODE 2

/* Each order can be many times the size of the last, so the nodes that it adds count as steps. */
static bool differentiate(struct lowering *lowering, const struct ast *call, node_id source,
                          node_id position, node_id *node)
{
    struct graph *graph = lowering->graph;
    size_t before = graph->nodes.count;
    graph->span = call->span;
    *node = derive_tangent(graph, *node, source, position);
    return spend_steps(lowering, (double)(graph->nodes.count - before) * STEPS_FOR_EACH_NEW_NODE,
                       call->span);
}

/* The argument is marked, so that what merely has the same value is held still. */
static bool diff_by_argument(struct lowering *lowering, const struct ast *call, node_id *out)
{
    struct graph *graph = lowering->graph;
    uint32_t slot = call->last->slot;
    struct value argument = *slot_at(lowering, slot);
    node_id mark = node_with_value(graph, OP_MARK, argument.node, NO_NODE, ++lowering->open_marks);
    *slot_at(lowering, slot) = number_value(mark);
    bool lowered = lower_number(lowering, call->first, out);
    *slot_at(lowering, slot) = argument;
    lowering->open_marks--;
    if (!lowered)
        return false;
    const struct ast *subject = call->first;
    if (subject->kind == AST_NAME && subject->name != call->last->name &&
        is_lane_or_param(graph, *out) &&
        !warn_about(lowering->outline, subject->name, subject->span,
                    "a value that does not change with the argument, so its derivative is 0",
                    "differentiate a call, as in diff(g(t), t), or by a variable"))
        return false;
    return differentiate(lowering, call, mark, NO_NODE, out) &&
           fold_if_closed(lowering, out, call->span);
}

/* An argument is lowered before the call, so its loops may already have been hoisted. */
static bool has_loop_outside(struct graph *graph, node_id node, node_id loop, node_id input)
{
    node_list reached = { 0 };
    bool found = false;
    if (loop != ROOT_SCOPE)
        graph_reach(graph, &node, 1, 0, &reached);
    for (size_t k = 0; k < reached.count; k++) {
        const struct node *part = node_at(graph, reached.items[k]);
        found |= is_reduction(part->op) && part->depth < node_at(graph, loop)->depth &&
                 (part->flags & node_at(graph, input)->flags);
    }
    free(reached.items);
    return found;
}

static bool diff_by_element(struct lowering *lowering, const struct ast *call, node_id element,
                            node_id *out)
{
    struct graph *graph = lowering->graph;
    node_id input = operand_of(graph, element, 0);
    node_id position = operand_of(graph, element, 1);
    node_id loop = node_at(graph, position)->scope;
    node_id outer_floor = lowering->context.floor;
    lowering->context.floor = deeper_scope(graph, outer_floor, loop);
    bool lowered = lower_number(lowering, call->first, out);
    lowering->context.floor = outer_floor;
    if (!lowered)
        return false;
    if (has_loop_outside(graph, *out, loop, input)) {
        error_set(lowering->error, ERROR_INPUT, call->span,
                  "an argument that holds a sum cannot be differentiated by an element that "
                  "changes with an index");
        error_hint(lowering->error, "write the sum inside diff, or as a definition of its own");
        return false;
    }
    return differentiate(lowering, call, input, position, out);
}

bool lower_diff(struct lowering *lowering, const struct ast *call, node_id *out)
{
    struct graph *graph = lowering->graph;
    const struct ast *by = call->last;
    node_id node = NO_NODE;
    if (!lower_number(lowering, by, &node))
        return false;
    if (by->kind == AST_NAME && by->meaning == MEANS_ARGUMENT &&
        !slot_at(lowering, by->slot)->is_input)
        return diff_by_argument(lowering, call, out);
    bool is_named = by->kind == AST_NAME || by->kind == AST_ELEMENT;
    if (is_named && op_of(graph, node) == OP_LOAD &&
        op_of(graph, operand_of(graph, node, 0)) == OP_INPUT)
        return diff_by_element(lowering, call, node, out);
    error_set(lowering->error, ERROR_INPUT, by->span,
              "diff needs a variable, a param or an argument to differentiate by");
    error_hint(lowering->error, "a second derivative is diff(diff(f, x), x)");
    return false;
}
