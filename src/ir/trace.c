#include "ir/trace.h"

#include "ir/build.h"
#include "ir/ops.h"
#include "ir/schedule.h"

#include <math.h>
#include <stdlib.h>

/* An infinity may change its sign on the way. */
static bool same_fault(double value, double fault)
{
    return isnan(fault) ? isnan(value) : isinf(value);
}

static node_id branch_taken(const struct trace *trace, const struct node *choice)
{
    return choice->operand[evaluator_value(trace->evaluator, choice->operand[0]) != 0 ? 1 : 2];
}

/* A filter leaves a minimum or a maximum an infinity in place of the term. */
static bool is_filtered_out(const struct trace *trace, const struct graph *graph, enum op reduction)
{
    const struct node *term = node_at(graph, trace->term.node);
    return term->op == OP_SELECT &&
           is_value(graph, branch_taken(trace, term), reduction_identity(reduction));
}

static node_id faulty_term(struct trace *trace, const struct graph *graph, node_id total,
                           uint32_t position)
{
    enum op op = op_of(graph, total);
    struct term *term = &trace->term;
    evaluator_rewind(trace->evaluator, total);
    while (evaluator_next_term(trace->evaluator, position, term)) {
        if (is_extreme(op) && isinf(trace->value) &&
            (term->value != trace->value || is_filtered_out(trace, graph, op)))
            continue;
        if (same_fault(term->value, trace->value))
            return term->node;
        if (!is_extreme(op) && same_fault(term->total_after, trace->value))
            return NO_NODE;
    }
    term->node = NO_NODE;
    return NO_NODE;
}

/* The operand that handed `id` its fault. NO_NODE if it made the fault itself. */
static node_id faulty_operand(struct trace *trace, const struct graph *graph, node_id id)
{
    const struct node *node = node_at(graph, id);
    if (is_reduction(node->op))
        return faulty_term(trace, graph, id, 0);
    if (node->op == OP_SELECT)
        return branch_taken(trace, node);
    if (node->op == OP_LOAD)
        return op_table[op_of(graph, node->operand[0])].arity ? node->operand[0] : NO_NODE;

    bool picks_one = isinf(trace->value) && (is_extreme(node->op) || node->op == OP_CLAMP);
    for (int k = 0; k < op_table[node->op].arity; k++) {
        double operand = evaluator_value(trace->evaluator, node->operand[k]);
        if (picks_one ? operand == trace->value : same_fault(operand, trace->value))
            return node->operand[k];
    }
    return NO_NODE;
}

static bool descend(struct trace *trace, const struct graph *graph, node_id id, uint32_t position)
{
    while (id) {
        if (!LIST_PUSH(&trace->path, id))
            return false;
        if (is_array(graph, id)) {
            id = faulty_term(trace, graph, id, position);
            continue;
        }
        trace->value = evaluator_value(trace->evaluator, id);
        if (op_of(graph, id) == OP_LOAD)
            position = (uint32_t)evaluator_value(trace->evaluator, operand_of(graph, id, 1));
        id = faulty_operand(trace, graph, id);
    }
    return true;
}

/* The first NaN, else the first infinity, else `count`. */
static uint32_t worst_element(const double *values, uint32_t count)
{
    uint32_t infinite = count;
    for (uint32_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            return i;
        if (isinf(values[i]) && infinite == count)
            infinite = i;
    }
    return infinite;
}

bool trace_fault(struct trace *trace, struct graph *graph, node_id root,
                 const struct bindings *bindings)
{
    *trace = (struct trace){ .evaluator = evaluator_create(graph, &root, 1) };
    uint32_t count = is_array(graph, root) ? node_at(graph, root)->size : 1;
    double *values = ALLOCATE(double, count);
    bool ok = trace->evaluator && values;
    if (ok) {
        evaluator_run(trace->evaluator, bindings, &values);
        uint32_t position = worst_element(values, count);
        if (position < count) {
            trace->root_value = trace->value = values[position];
            ok = descend(trace, graph, root, position);
        }
    }
    free(values);
    return ok;
}

void trace_free(struct trace *trace)
{
    evaluator_free(trace->evaluator);
    free(trace->path.items);
    *trace = (struct trace){ 0 };
}
