#include "ir/simplify.h"

#include "ir/analyse.h"
#include "ir/build.h"
#include "ir/ops.h"

#include <math.h>

#define MAX_WHOLE_POWER 1024 /* Beyond it, repeated squaring loses more digits than pow. */
#define MAX_MERGED_FACTOR 1e30

static node_id fold_constants(struct graph *graph, const struct node *node)
{
    const struct op_info *info = &op_table[node->op];
    double x[MAX_OPERANDS + 1];
    if (!info->evaluate || node->op == OP_MARK)
        return NO_NODE;
    for (int k = 0; k < info->arity; k++) {
        if (!is_const(graph, node->operand[k]))
            return NO_NODE;
        x[k] = value_of(graph, node->operand[k]);
    }
    x[info->arity] = node->value;
    return node_const(graph, info->evaluate(x));
}

/* Whole arithmetic is exact, so (i + 1) - 1 is i. */
static node_id merge_offsets(struct graph *graph, node_id a, double amount)
{
    enum op op = op_of(graph, a);
    if (!is_whole(graph, a) || !is_whole_number(amount) || (op != OP_ADD && op != OP_SUB))
        return NO_NODE;
    node_id left = operand_of(graph, a, 0);
    node_id right = operand_of(graph, a, 1);
    if (is_const(graph, right))
        return node_plus(graph, left, amount + (op == OP_ADD ? 1 : -1) * value_of(graph, right));
    if (is_const(graph, left) && op == OP_ADD)
        return node_plus(graph, right, amount + value_of(graph, left));
    return NO_NODE;
}

static node_id simplify_add(struct graph *graph, node_id a, node_id b)
{
    if (is_array(graph, a))
        return NO_NODE;
    if (is_value(graph, a, 0))
        return b;
    if (is_value(graph, b, 0))
        return a;
    if (a == b)
        return node_times(graph, 2, a);
    if (op_of(graph, b) == OP_NEG)
        return node_sub(graph, a, operand_of(graph, b, 0));
    if (op_of(graph, a) == OP_NEG)
        return node_sub(graph, b, operand_of(graph, a, 0));
    if (!is_const(graph, b))
        return NO_NODE;
    if (value_of(graph, b) < 0)
        return node_sub(graph, a, node_const(graph, -value_of(graph, b)));
    return merge_offsets(graph, a, value_of(graph, b));
}

/* logsumexp is a large shift plus a small logarithm, whose digits last if the shift cancels first.
 */
static bool is_shifted_log(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_ADD && op_of(graph, operand_of(graph, id, 1)) == OP_LOG &&
           (node_at(graph, operand_of(graph, id, 0))->flags & NODE_CHOSEN);
}

static node_id simplify_sub(struct graph *graph, node_id a, node_id b)
{
    if (is_value(graph, b, 0))
        return a;
    if (a == b && is_whole(graph, a))
        return node_const(graph, 0);
    if (op_of(graph, b) == OP_NEG)
        return node_add(graph, a, operand_of(graph, b, 0));
    if (is_shifted_log(graph, a))
        return node_add(graph, node_sub(graph, operand_of(graph, a, 0), b),
                        operand_of(graph, a, 1));
    if (is_shifted_log(graph, b))
        return node_sub(graph, node_sub(graph, a, operand_of(graph, b, 0)),
                        operand_of(graph, b, 1));
    if (!is_const(graph, b))
        return NO_NODE;
    if (value_of(graph, b) < 0)
        return node_plus(graph, a, -value_of(graph, b));
    return merge_offsets(graph, a, -value_of(graph, b));
}

static node_id simplify_multiple(struct graph *graph, double factor, node_id b)
{
    if (factor == 1)
        return b;
    if (factor == -1)
        return node_neg(graph, b);
    if (op_of(graph, b) == OP_NEG)
        return node_times(graph, -factor, operand_of(graph, b, 0));
    if (is_multiple(graph, b)) {
        double merged = factor * value_of(graph, operand_of(graph, b, 0));
        if (fabs(merged) < MAX_MERGED_FACTOR && fabs(merged) > 1 / MAX_MERGED_FACTOR)
            return node_times(graph, merged, operand_of(graph, b, 1));
    }
    return NO_NODE;
}

/* A sign moves outward, where a sum can take it for nothing. */
static node_id lift_sign(struct graph *graph, enum op op, node_id a, node_id b)
{
    if (op_of(graph, a) == OP_NEG)
        return node_neg(graph, node_binary(graph, op, operand_of(graph, a, 0), b));
    if (op_of(graph, b) == OP_NEG)
        return node_neg(graph, node_binary(graph, op, a, operand_of(graph, b, 0)));
    return NO_NODE;
}

static node_id simplify_mul(struct graph *graph, node_id a, node_id b)
{
    if (is_const(graph, a))
        return simplify_multiple(graph, value_of(graph, a), b);
    if (is_const(graph, b))
        return node_mul(graph, b, a);
    return a == b ? node_power(graph, a, 2) : lift_sign(graph, OP_MUL, a, b);
}

static node_id simplify_neg(struct graph *graph, node_id a)
{
    if (op_of(graph, a) == OP_NEG)
        return operand_of(graph, a, 0);
    if (is_multiple(graph, a))
        return node_times(graph, -value_of(graph, operand_of(graph, a, 0)),
                          operand_of(graph, a, 1));
    return NO_NODE;
}

static node_id simplify_pow(struct graph *graph, node_id base, node_id exponent)
{
    if (is_value(graph, base, M_E))
        return node_unary(graph, OP_EXP, exponent);
    if (!is_const(graph, exponent))
        return NO_NODE;
    double power = value_of(graph, exponent);
    if (is_whole_number(power) && fabs(power) <= MAX_WHOLE_POWER)
        return node_power(graph, base, power);
    return power == 0.5 ? node_unary(graph, OP_SQRT, base) : NO_NODE;
}

static node_id simplify_powi(struct graph *graph, node_id base, double power)
{
    if (power == 0)
        return node_const(graph, 1);
    if (power == 1)
        return base;
    if (op_of(graph, base) == OP_NEG && fmod(power, 2) == 0)
        return node_power(graph, operand_of(graph, base, 0), power);
    return power == -1 ? node_inverse(graph, base) : NO_NODE;
}

static node_id simplify_rounding(struct graph *graph, enum op op, node_id a)
{
    if (is_whole(graph, a))
        return a;
    node_id top = operand_of(graph, a, 0);
    node_id bottom = operand_of(graph, a, 1);
    if (op == OP_ROUND || op_of(graph, a) != OP_DIV || !is_whole(graph, top) ||
        !is_whole(graph, bottom) || may_be_zero(graph, bottom))
        return NO_NODE;
    if (op == OP_FLOOR)
        return node_binary(graph, OP_QUOTIENT, top, bottom);
    return node_sub(graph, node_const(graph, 0),
                    node_binary(graph, OP_QUOTIENT, node_neg(graph, top), bottom));
}

static node_id simplify_extreme(const struct graph *graph, enum op op, node_id a, node_id b)
{
    if (a == b)
        return a;
    if (!is_whole(graph, a) || !is_whole(graph, b))
        return NO_NODE;
    if (node_at(graph, a)->range.high <= node_at(graph, b)->range.low)
        return op == OP_MIN ? a : b;
    if (node_at(graph, b)->range.high <= node_at(graph, a)->range.low)
        return op == OP_MIN ? b : a;
    return NO_NODE;
}

static bool negates(const struct graph *graph, node_id a, node_id b)
{
    return op_of(graph, a) == OP_NOT && operand_of(graph, a, 0) == b;
}

static node_id simplify_logic(struct graph *graph, enum op op, node_id a, node_id b)
{
    double neutral = op == OP_AND ? 1 : 0;
    if (is_const(graph, a))
        return value_of(graph, a) == neutral ? b : a;
    if (is_const(graph, b))
        return value_of(graph, b) == neutral ? a : b;
    if (negates(graph, a, b) || negates(graph, b, a))
        return node_const(graph, 1 - neutral);
    return a == b ? a : NO_NODE;
}

static node_id simplify_select(struct graph *graph, node_id condition, node_id a, node_id b)
{
    if (is_const(graph, condition))
        return value_of(graph, condition) != 0 ? a : b;
    if (op_of(graph, condition) == OP_NOT)
        return node_select(graph, operand_of(graph, condition, 0), b, a);
    return a == b ? a : NO_NODE;
}

static bool is_finite_for_sure(const struct graph *graph, node_id id)
{
    return is_whole(graph, id) || (is_const(graph, id) && isfinite(value_of(graph, id)));
}

static node_id simplify_gate(struct graph *graph, node_id a, node_id b)
{
    if (is_value(graph, a, 0) || is_value(graph, b, 0))
        return node_const(graph, 0);
    return !may_be_zero(graph, a) || is_finite_for_sure(graph, b) ? node_mul(graph, a, b) : NO_NODE;
}

static node_id simplify_zero_wins(struct graph *graph, node_id a, node_id b)
{
    if (!may_be_zero(graph, b) || is_finite_for_sure(graph, a))
        return node_binary(graph, OP_GATE, a, b);
    if (!may_be_zero(graph, a) || is_finite_for_sure(graph, b))
        return node_binary(graph, OP_GATE, b, a);
    return NO_NODE;
}

static node_id simplify_load(struct graph *graph, node_id array, node_id position)
{
    if (op_of(graph, array) == OP_SCATTER) {
        node_id hit = node_binary(graph, OP_EQ, position, operand_of(graph, array, 0));
        return node_where(graph, hit, operand_of(graph, array, 1));
    }
    if (op_of(graph, array) != OP_TABLE || !is_const(graph, position))
        return NO_NODE;
    const struct table *table = table_of(graph, node_at(graph, array));
    double at = value_of(graph, position);
    return node_const(graph, at >= 0 && at < table->size ? table->values[(size_t)at] : NAN);
}

static node_id simplify_sum(struct graph *graph, node_id index, node_id body)
{
    /* A position that the loop does not move takes one scatter, of the sum. */
    if (op_of(graph, body) == OP_SCATTER &&
        node_at(graph, operand_of(graph, body, 0))->scope != index)
        return node_with_value(graph, OP_SCATTER, operand_of(graph, body, 0),
                               node_binary(graph, OP_SUM, index, operand_of(graph, body, 1)),
                               value_of(graph, body));
    if (is_array(graph, body) || node_at(graph, body)->scope == index)
        return NO_NODE;
    node_id span = node_sub(graph, operand_of(graph, index, 2), operand_of(graph, index, 1));
    node_id passes = node_binary(graph, OP_MAX, node_plus(graph, span, 1), node_const(graph, 0));
    return node_binary(graph, OP_GATE, passes, body);
}

static node_id simplify_sign_blind(struct graph *graph, enum op op, node_id a)
{
    if (op_of(graph, a) == OP_NEG)
        return node_unary(graph, op, operand_of(graph, a, 0));
    /* A real 0 is excluded, since abs has slope 0 there. */
    double low = node_at(graph, a)->range.low;
    return op == OP_ABS && (low > 0 || (low == 0 && is_whole(graph, a))) ? a : NO_NODE;
}

node_id simplify_node(struct graph *graph, const struct node *node)
{
    node_id a = node->operand[0];
    node_id b = node->operand[1];
    node_id folded = fold_constants(graph, node);
    if (folded)
        return folded;

    switch (node->op) {
    case OP_ADD:
        return simplify_add(graph, a, b);
    case OP_SUB:
        return simplify_sub(graph, a, b);
    case OP_MUL:
        return simplify_mul(graph, a, b);
    case OP_DIV:
        return is_value(graph, b, 1) ? a : lift_sign(graph, OP_DIV, a, b);
    case OP_NEG:
        return simplify_neg(graph, a);
    case OP_POW:
        return simplify_pow(graph, a, b);
    case OP_POWI:
        return simplify_powi(graph, a, node->value);
    case OP_SQRT:
        if (op_of(graph, a) == OP_POWI && value_of(graph, a) == 2)
            return node_unary(graph, OP_ABS, operand_of(graph, a, 0));
        return NO_NODE;
    case OP_ABS:
    case OP_COS:
    case OP_COSH:
        return simplify_sign_blind(graph, node->op, a);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return simplify_rounding(graph, node->op, a);
    case OP_MIN:
    case OP_MAX:
        return simplify_extreme(graph, node->op, a, b);
    case OP_AND:
    case OP_OR:
        return simplify_logic(graph, node->op, a, b);
    case OP_NOT:
        return op_of(graph, a) == OP_NOT ? operand_of(graph, a, 0) : NO_NODE;
    case OP_SELECT:
        return simplify_select(graph, a, b, node->operand[2]);
    case OP_GATE:
        return simplify_gate(graph, a, b);
    case OP_ZERO_WINS:
        return simplify_zero_wins(graph, a, b);
    case OP_DIV_OR_0:
        return may_be_zero(graph, b) ? NO_NODE : node_div(graph, a, b);
    case OP_LOAD:
        return simplify_load(graph, a, b);
    case OP_SUM:
        return simplify_sum(graph, a, b);
    case OP_SURROGATE:
        return a == b ? a : NO_NODE;
    default:
        return NO_NODE;
    }
}
