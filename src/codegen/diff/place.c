#include "codegen/diff/place.h"

#include "ir/build.h"

static bool is_clamp(const struct graph *graph, node_id id)
{
    enum op op = op_of(graph, id);
    return (op == OP_MIN || op == OP_MAX) && is_const(graph, operand_of(graph, id, 1));
}

/* A clamp around an offset or a stride is the compiler's, and acts only where nothing is used. */
static node_id look_through_clamps(const struct graph *graph, node_id id, enum op wanted)
{
    node_id inner = id;
    while (is_clamp(graph, inner))
        inner = operand_of(graph, inner, 0);
    return op_of(graph, inner) == wanted ? inner : id;
}

/* Adds inside up to two clamps, where the amount may cancel. */
static node_id shift(struct graph *graph, node_id id, double amount)
{
    node_id clamps[2];
    size_t count = 0;
    for (; count < COUNT_OF(clamps) && is_clamp(graph, id); id = operand_of(graph, id, 0))
        clamps[count++] = id;
    id = node_plus(graph, id, amount);
    while (count--)
        id = node_binary(graph, op_of(graph, clamps[count]), id,
                         node_plus(graph, operand_of(graph, clamps[count], 1), amount));
    return id;
}

struct place decode_position(struct problem *problem, node_id position)
{
    struct graph *graph = &problem->graph;
    node_id rest = look_through_clamps(graph, position, OP_OFFSET);
    bool has_offset = op_of(graph, rest) == OP_OFFSET;
    double start = has_offset ? value_of(graph, rest) : node_at(graph, rest)->range.low;
    struct place place = { .variable = problem_variable_at(problem, start) };
    const struct variable *variable = &problem->variables.items[place.variable];
    rest = node_plus(graph, has_offset ? operand_of(graph, rest, 0) : rest,
                     (has_offset ? start : 0) - variable->offset);

    for (int axis = variable->rank - 1; axis >= 0; axis--) {
        node_id step = rest;
        rest = look_through_clamps(graph, rest, OP_STRIDE);
        if (axis > 0 && op_of(graph, rest) == OP_STRIDE &&
            value_of(graph, rest) == variable->extent[axis]) {
            step = operand_of(graph, rest, 1);
            rest = operand_of(graph, rest, 0);
        } else if (axis > 0) {
            node_id extent = node_const(graph, variable->extent[axis]);
            step = node_binary(graph, OP_MOD, rest, extent);
            rest = node_binary(graph, OP_QUOTIENT, rest, extent);
        }
        place.subscript[axis] = shift(graph, step, variable->first[axis]);
    }
    return place;
}
