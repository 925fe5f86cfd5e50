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
