/* Computes at compile time what depends only on constants and indices. */
#include "ir/analyse.h"
#include "ir/evaluate.h"
#include "ir/lower/lowering.h"

#include <math.h>
#include <stdlib.h>

bool compute_constant(struct lowering *lowering, node_id node, struct span span, double *out)
{
    struct graph *graph = lowering->graph;
    if (!is_const(graph, node) && !spend_on_constant(lowering, node, span))
        return false;
    return (!graph->failed && evaluate_constant(graph, node, out)) || fail_memory(lowering->error);
}

bool fold_if_closed(struct lowering *lowering, node_id *node, struct span span)
{
    const struct node *at = node_at(lowering->graph, *node);
    double value = 0;
    if (lowering->open_marks > 0 || at->scope != ROOT_SCOPE || (at->flags & NODE_RUN_TIME))
        return true;
    if (!compute_constant(lowering, *node, span, &value))
        return false;
    struct written fold = { .form = WRITTEN_FOLD,
                            .operand = { *node },
                            .source = { lowering->last_written } };
    fold.result = *node = node_const(lowering->graph, value);
    if (!isfinite(value) && fold.result != fold.operand[0]) {
        lowering->graph->span = span;
        transcribe(lowering, fold, "");
    }
    return true;
}

bool compute_scattered(struct lowering *lowering, node_id loop, node_id position, node_id body,
                       uint32_t size, struct span span, double *out)
{
    struct graph *graph = lowering->graph;
    struct terms all = { .parent = ROOT_SCOPE, .loop = loop };
    node_id scatter = node_with_value(graph, OP_SCATTER, position, body, size);
    return compute_constant(lowering, reduce_loops(graph, &all, OP_SUM, scatter), span, out);
}

/* Which of the loops around `node` it uses, as a bit for each depth. */
static uint32_t indices_used(struct graph *graph, node_id node, const node_id *loops)
{
    node_list reached = { 0 };
    uint32_t used = 0;
    graph_reach(graph, &node, 1, 0, &reached);
    for (size_t k = 0; k < reached.count; k++) {
        const struct node *part = node_at(graph, reached.items[k]);
        if (part->op == OP_INDEX && loops[part->depth] == reached.items[k])
            continue;
        for (int j = part->op == OP_INDEX || is_reduction(part->op); j < MAX_OPERANDS; j++) {
            unsigned depth = node_at(graph, part->operand[j])->depth;
            if (loops[depth] == part->operand[j])
                used |= 1U << depth;
        }
    }
    free(reached.items);
    return used | 1U << node_at(graph, node)->depth;
}

/* Lays out a table over the indices that `node` uses. Gives its size. */
static double lay_out(struct lowering *lowering, node_id node, node_id *position)
{
    struct graph *graph = lowering->graph;
    node_id loops[MAX_LOOP_DEPTH + 1] = { ROOT_SCOPE };
    for (node_id loop = node_at(graph, node)->scope; loop; loop = operand_of(graph, loop, 0))
        loops[node_at(graph, loop)->depth] = loop;
    uint32_t used = indices_used(graph, node, loops);

    double size = 1;
    *position = lowering->zero;
    for (unsigned depth = 1; depth <= MAX_LOOP_DEPTH && size <= MAX_ELEMENTS; depth++) {
        if (!(used >> depth & 1))
            continue;
        struct interval range = node_at(graph, loops[depth])->range;
        double extent = range.high - range.low + 1;
        *position = node_add(graph, node_times(graph, extent, *position),
                             node_plus(graph, loops[depth], -range.low));
        size *= extent;
    }
    return size;
}

static node_id load_from_table(struct graph *graph, const double *values, uint32_t size,
                               node_id position)
{
    return node_binary(graph, OP_LOAD, node_table(graph, values, size), position);
}

bool tabulate_whole(struct lowering *lowering, node_id node, struct span span, node_id *whole,
                    node_id *not_whole)
{
    struct graph *graph = lowering->graph;
    node_id loop = node_at(graph, node)->scope;
    node_id position = NO_NODE;
    double wanted = lay_out(lowering, node, &position);
    if (wanted > MAX_ELEMENTS) {
        error_set(lowering->error, ERROR_INPUT, span,
                  "working this out needs a table of more than %d entries", MAX_ELEMENTS);
        error_hint(lowering->error, "build subscripts from + - * mod and floor(a/b)");
        return false;
    }
    if (!spend_on_table(lowering, wanted, span))
        return false;

    /* Loops that the node does not use visit an entry many times, so visits are counted too. */
    uint32_t size = (uint32_t)wanted;
    node_id is_whole_here = node_binary(graph, OP_EQ, node, node_unary(graph, OP_FLOOR, node));
    node_id checked = node_select(graph, is_whole_here, node, node_const(graph, NAN));
    double *values = ALLOCATE(double, size);
    double *visits = ALLOCATE(double, size);
    bool computed = (values && visits) || fail_memory(lowering->error);
    computed = computed &&
               compute_scattered(lowering, loop, position, checked, size, span, values) &&
               compute_scattered(lowering, loop, position, lowering->one, size, span, visits);
    if (computed) {
        double *faults = visits;
        for (uint32_t k = 0; k < size; k++) {
            double value = visits[k] > 0 ? round(values[k] / visits[k]) : 0;
            faults[k] = !is_whole_number(value);
            values[k] = is_whole_number(value) ? value : 0;
        }
        *whole = load_from_table(graph, values, size, position);
        *not_whole = node_equals(graph, load_from_table(graph, faults, size, position), 1);
    }
    free(values);
    free(visits);
    return computed;
}
