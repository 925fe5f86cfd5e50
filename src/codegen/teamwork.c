#include "codegen/teamwork.h"

#include "ir/build.h"

bool can_share_loop(const struct graph *graph, const schedule *steps, size_t opening)
{
    node_id index = steps->items[opening].node;
    for (size_t i = opening + 1; i < steps->count; i++) {
        struct step step = steps->items[i];
        if (step.kind == STEP_END && step.node == index)
            break;
        if (step.kind != STEP_SCATTER)
            continue;
        /* An array of known size is a temporary, of which each member needs the whole. */
        if (node_at(graph, step.target)->size || operand_of(graph, step.node, 0) != index)
            return false;
    }
    return true;
}

static bool covers_row(const struct graph *graph, node_id index)
{
    node_id last = operand_of(graph, index, 2);
    return is_value(graph, operand_of(graph, index, 1), 0) && op_of(graph, last) == OP_SUB &&
           op_of(graph, operand_of(graph, last, 0)) == OP_SYMBOL &&
           is_value(graph, operand_of(graph, last, 1), 1);
}

bool fills_row_at_once(const struct graph *graph, const schedule *steps)
{
    size_t scatters = 0;
    size_t depth = 0;
    size_t opening = 0;
    bool fills = false;
    for (size_t i = 0; i < steps->count; i++) {
        struct step step = steps->items[i];
        if (step.kind == STEP_LOOP && depth++ == 0)
            opening = i;
        depth -= step.kind == STEP_END;
        if (step.kind != STEP_SCATTER || node_at(graph, step.target)->size)
            continue;
        scatters++;
        fills = depth == 1 && covers_row(graph, steps->items[opening].node) &&
                can_share_loop(graph, steps, opening);
    }
    return scatters == 1 && fills;
}

const char *team_reduction(enum op reduction)
{
    switch (reduction) {
    case OP_SUM:
        return "team_sum";
    case OP_PROD:
        return "team_prod";
    case OP_LEAST:
        return "team_least";
    default:
        return "team_greatest";
    }
}
