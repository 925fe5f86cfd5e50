/* Opens the loops of a generator or a family. */
#include "ir/lower/lowering.h"

bool open_loop(struct lowering *lowering, node_id first, node_id last, const char *name,
               struct span span)
{
    struct graph *graph = lowering->graph;
    unsigned depth = node_at(graph, lowering->context.loop)->depth + 1U;
    if (depth > MAX_LOOP_DEPTH)
        return fail_at(lowering->error, span, "loops are nested more than %d deep here",
                       MAX_LOOP_DEPTH);
    /* A kernel's counter must be able to pass the end. */
    if (node_at(graph, last)->range.high >= MAX_WHOLE)
        return fail_at(lowering->error, span, "a range must end below %.0f", MAX_WHOLE);
    graph->span = span;
    lowering->context.loop = node_ternary(graph, OP_INDEX, lowering->context.loop, first, last);
    lowering->index_names[depth] = name;
    return check_passes(lowering, lowering->context.loop, MAX_TERMS, span);
}

static bool open_range(struct lowering *lowering, const struct ast *clause, bool *empty)
{
    node_id first = NO_NODE;
    node_id last = NO_NODE;
    if (!lower_whole(lowering, clause->first, "the start of a range", &first) ||
        !lower_whole(lowering, clause->last, "the end of a range", &last))
        return false;
    *empty =
        node_at(lowering->graph, last)->range.high < node_at(lowering->graph, first)->range.low;
    if (*empty)
        return true;
    if (!open_loop(lowering, first, last, clause->name->text, clause->span))
        return false;
    transcribe(lowering,
               (struct written){ .form = WRITTEN_INDEX, .result = lowering->context.loop },
               clause->name->spelling);
    *slot_at(lowering, clause->slot) = number_value(lowering->context.loop);
    return true;
}

static bool add_filter(struct lowering *lowering, const struct ast *clause, struct value *filter)
{
    struct value part;
    if (!lower_condition(lowering, clause->first, &part))
        return false;
    filter->node = node_and(lowering->graph, filter->node, part.node);
    filter->when_true = node_and(lowering->graph, filter->when_true, part.when_true);
    assume(lowering, part.when_true);
    return true;
}

bool open_clauses(struct lowering *lowering, const struct ast *clauses, struct terms *terms)
{
    *terms = (struct terms){ .parent = lowering->context.loop,
                             .filter = { VALUE_CONDITION, lowering->one, lowering->one } };
    bool empty = false;
    for (const struct ast *clause = clauses ? clauses->first : NULL; clause && !empty;
         clause = clause->next) {
        bool opened = clause->kind == AST_ROWS  ? open_rows(lowering, clause->span)
                      : clause->kind == AST_FOR ? open_range(lowering, clause, &empty)
                                                : add_filter(lowering, clause, &terms->filter);
        if (!opened)
            return false;
        empty |= terms->filter.node == lowering->zero;
    }
    terms->loop = lowering->context.loop;
    terms->body = empty ? NO_NODE : lowering->one;
    return true;
}

node_id reduce_loops(struct graph *graph, const struct terms *terms, enum op op, node_id body)
{
    for (node_id loop = terms->loop; loop != terms->parent && loop != ROOT_SCOPE;
         loop = operand_of(graph, loop, 0))
        body = node_binary(graph, op, loop, body);
    return body;
}
