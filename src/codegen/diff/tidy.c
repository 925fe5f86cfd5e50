#include "codegen/diff/tidy.h"

#include "codegen/diff/tame.h"
#include "ir/build.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

/* Moving a more extreme factor could make a product overflow that did not before. */
#define MAX_MOVED_FACTOR 1e9

struct multiple {
    double factor;
    node_id rest;
};

static bool is_moderate(double factor)
{
    return fabs(factor) <= MAX_MOVED_FACTOR && fabs(factor) >= 1 / MAX_MOVED_FACTOR;
}

static struct multiple split(struct graph *graph, node_id id)
{
    double sign = 1;
    if (op_of(graph, id) == OP_NEG) {
        sign = -1;
        id = operand_of(graph, id, 0);
    }
    if (is_const(graph, id) && is_moderate(value_of(graph, id)))
        return (struct multiple){ value_of(graph, id), node_const(graph, 1) };
    enum op op = op_of(graph, id);
    node_id a = operand_of(graph, id, 0);
    node_id b = operand_of(graph, id, 1);
    if ((op != OP_MUL && op != OP_DIV) || !is_const(graph, a) || !is_moderate(value_of(graph, a)))
        return (struct multiple){ sign, id };
    double factor = sign * value_of(graph, a);
    return (struct multiple){ factor, op == OP_MUL ? b : node_inverse(graph, b) };
}

static node_id scaled(struct graph *graph, double factor, node_id rest)
{
    if (is_inverse(graph, rest))
        return node_div(graph, node_const(graph, factor), operand_of(graph, rest, 1));
    return node_times(graph, factor, rest);
}

/* One constant, in front, and a/b for a*(1/b). */
static node_id tidy_product(struct graph *graph, node_id a, node_id b)
{
    struct multiple left = split(graph, a);
    struct multiple right = split(graph, b);
    double factor = left.factor * right.factor;
    if (!is_moderate(factor))
        return node_mul(graph, a, b);
    node_id rest = NO_NODE;
    if (is_inverse(graph, right.rest))
        rest = node_div(graph, left.rest, operand_of(graph, right.rest, 1));
    else if (is_inverse(graph, left.rest))
        rest = node_div(graph, right.rest, operand_of(graph, left.rest, 1));
    else
        rest = node_mul(graph, left.rest, right.rest);
    return scaled(graph, factor, rest);
}

static bool reads_as_negative(const struct graph *graph, node_id id)
{
    if (op_of(graph, id) == OP_MUL || op_of(graph, id) == OP_DIV)
        id = operand_of(graph, id, 0);
    return is_const(graph, id) && value_of(graph, id) < 0;
}

static node_id negated(struct graph *graph, node_id id)
{
    if (op_of(graph, id) != OP_DIV || !is_const(graph, operand_of(graph, id, 0)))
        return node_neg(graph, id);
    return node_div(graph, node_neg(graph, operand_of(graph, id, 0)), operand_of(graph, id, 1));
}

/* a - 2*b for a + -2*b, and for -2*b + a. */
static node_id tidy_sum(struct graph *graph, enum op op, node_id a, node_id b)
{
    if (reads_as_negative(graph, b))
        return node_binary(graph, op == OP_ADD ? OP_SUB : OP_ADD, a, negated(graph, b));
    if (op == OP_ADD && reads_as_negative(graph, a))
        return node_sub(graph, b, negated(graph, a));
    return node_binary(graph, op, a, b);
}

static node_id zero_where(struct graph *graph, node_id condition, node_id value)
{
    return node_select(graph, condition, node_const(graph, 0), value);
}

static bool is_optional(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_SELECT && is_value(graph, operand_of(graph, id, 2), 0);
}

static node_id is_zero(struct graph *graph, node_id id)
{
    return node_equals(graph, split(graph, id).rest, 0);
}

static node_id plain_gate(struct graph *graph, node_id a, node_id b)
{
    return zero_where(graph, is_zero(graph, a), tidy_product(graph, a, b));
}

static node_id tidy_gate(struct graph *graph, node_id a, node_id b)
{
    if (!is_optional(graph, a))
        return plain_gate(graph, a, b);
    node_id gated = plain_gate(graph, operand_of(graph, a, 1), b);
    return node_where(graph, operand_of(graph, a, 0), gated);
}

/* A factor's zero needs a test only if the other factor may be infinite or NaN. */
static node_id tidy_guarded(struct graph *graph, node_id a, bool a_wins, node_id b, bool b_wins)
{
    if (a_wins && b_wins) {
        node_id either = node_binary(graph, OP_OR, is_zero(graph, a), is_zero(graph, b));
        return zero_where(graph, either, tidy_product(graph, a, b));
    }
    if (b_wins)
        return tidy_gate(graph, b, a);
    return a_wins ? tidy_gate(graph, a, b) : tidy_product(graph, a, b);
}

/* i < k for i + 1 <= k. */
static node_id tidy_at_most(struct graph *graph, node_id a, node_id b)
{
    if (!is_whole(graph, a) || !is_whole(graph, b) || op_of(graph, a) != OP_ADD ||
        !is_value(graph, operand_of(graph, a, 1), 1))
        return NO_NODE;
    return node_binary(graph, OP_LT, operand_of(graph, a, 0), b);
}

static node_id tidy_node(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    const bool *tame = context;
    enum op op = op_of(graph, old);
    node_id a = operand[0];
    node_id b = operand[1];
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        return tidy_sum(graph, op, a, b);
    case OP_NEG:
        return negated(graph, a);
    case OP_MUL:
        return tidy_product(graph, a, b);
    case OP_DIV:
        if (is_multiple(graph, a) && is_moderate(value_of(graph, operand_of(graph, a, 0))))
            return tidy_product(graph, operand_of(graph, a, 0),
                                node_div(graph, operand_of(graph, a, 1), b));
        return NO_NODE;
    case OP_GATE:
    case OP_ZERO_WINS:
        return tidy_guarded(graph, a, !tame[operand_of(graph, old, 1)], b,
                            op == OP_ZERO_WINS && !tame[operand_of(graph, old, 0)]);
    case OP_DIV_OR_0:
        return zero_where(graph, node_equals(graph, b, 0), node_div(graph, a, b));
    case OP_LE:
        return tidy_at_most(graph, a, b);
    default:
        return NO_NODE;
    }
}

void tidy_for_reading(struct graph *graph, node_id *roots, size_t count)
{
    strip_surrogates(graph, roots, count);
    bool *tame = find_tame_nodes(graph, roots, count);
    if (tame)
        graph_map(graph, roots, count, tidy_node, tame);
    free(tame);
}
