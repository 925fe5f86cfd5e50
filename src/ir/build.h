/* Shorthand for the passes that build and match arithmetic. */
#ifndef SCREE_IR_BUILD_H
#define SCREE_IR_BUILD_H

#include "ir/graph.h"

static inline enum op op_of(const struct graph *graph, node_id id)
{
    return (enum op)node_at(graph, id)->op;
}

static inline node_id operand_of(const struct graph *graph, node_id id, int k)
{
    return node_at(graph, id)->operand[k];
}

static inline double value_of(const struct graph *graph, node_id id)
{
    return node_at(graph, id)->value;
}

static inline bool is_whole(const struct graph *graph, node_id id)
{
    return node_at(graph, id)->type == TYPE_WHOLE;
}

static inline bool is_array(const struct graph *graph, node_id id)
{
    return node_at(graph, id)->type == TYPE_ARRAY;
}

/* A constant times something: the constant is always the first operand. */
static inline bool is_multiple(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_MUL && is_const(graph, operand_of(graph, id, 0));
}

static inline node_id node_add(struct graph *graph, node_id a, node_id b)
{
    return node_binary(graph, OP_ADD, a, b);
}

static inline node_id node_sub(struct graph *graph, node_id a, node_id b)
{
    return node_binary(graph, OP_SUB, a, b);
}

static inline node_id node_mul(struct graph *graph, node_id a, node_id b)
{
    return node_binary(graph, OP_MUL, a, b);
}

static inline node_id node_div(struct graph *graph, node_id a, node_id b)
{
    return node_binary(graph, OP_DIV, a, b);
}

static inline node_id node_neg(struct graph *graph, node_id a)
{
    return node_unary(graph, OP_NEG, a);
}

static inline node_id node_times(struct graph *graph, double factor, node_id a)
{
    return node_mul(graph, node_const(graph, factor), a);
}

static inline node_id node_plus(struct graph *graph, node_id a, double amount)
{
    return node_add(graph, a, node_const(graph, amount));
}

static inline node_id node_inverse(struct graph *graph, node_id a)
{
    return node_div(graph, node_const(graph, 1), a);
}

static inline bool is_inverse(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_DIV && is_value(graph, operand_of(graph, id, 0), 1);
}

static inline node_id node_power(struct graph *graph, node_id a, double whole_power)
{
    return node_with_value(graph, OP_POWI, a, NO_NODE, whole_power);
}

static inline node_id node_select(struct graph *graph, node_id condition, node_id a, node_id b)
{
    return node_ternary(graph, OP_SELECT, condition, a, b);
}

static inline node_id node_and(struct graph *graph, node_id a, node_id b)
{
    return node_binary(graph, OP_AND, a, b);
}

static inline node_id node_equals(struct graph *graph, node_id a, double value)
{
    return node_binary(graph, OP_EQ, a, node_const(graph, value));
}

/* `a` where the condition holds, else 0. NO_NODE always holds. */
static inline node_id node_where(struct graph *graph, node_id condition, node_id a)
{
    return condition ? node_select(graph, condition, a, node_const(graph, 0)) : a;
}

/* A sum in which NO_NODE is an absent term. */
static inline node_id node_accumulate(struct graph *graph, node_id total, node_id term)
{
    if (!total || !term)
        return total ? total : term;
    return node_add(graph, total, term);
}

#endif
