#include "ir/op_rules.h"

#include "ir/analyse.h"
#include "ir/build.h"

#include <math.h>

#define TWO_OVER_ROOT_PI M_2_SQRTPI

/* Defines the rule `name`, whose slope is an expression in g, y, a, b and operand. */
#define SLOPE(name, expression)                                                                    \
    struct partial name(const struct application *at, int operand)                                 \
    {                                                                                              \
        struct graph *g = at->graph;                                                               \
        const node_id y = at->y, a = at->a, b = at->b;                                             \
        (void)g, (void)y, (void)a, (void)b, (void)operand;                                         \
        return (struct partial){ (expression), NO_NODE };                                          \
    }

static node_id one_minus_square(struct graph *g, node_id a)
{
    return node_mul(g, node_sub(g, node_const(g, 1), a), node_plus(g, a, 1));
}

static node_id bell(struct graph *g, node_id a)
{
    return node_times(g, TWO_OVER_ROOT_PI, node_unary(g, OP_EXP, node_neg(g, node_power(g, a, 2))));
}

static node_id digamma(struct graph *g, node_id a)
{
    return node_binary(g, OP_POLYGAMMA, node_const(g, 0), a);
}

static node_id root(struct graph *g, node_id a)
{
    return node_unary(g, OP_SQRT, a);
}

/* top / (a^2 + b^2), in steps that do not overflow. */
static node_id over_squared_length(struct graph *g, node_id top, node_id a, node_id b)
{
    node_id length = node_binary(g, OP_HYPOT, a, b);
    return node_binary(g, OP_DIV_OR_0, node_binary(g, OP_DIV_OR_0, top, length), length);
}

static node_id quotient_slope(struct graph *g, node_id y, node_id inverse, int operand)
{
    return operand == 0 ? inverse : node_neg(g, node_mul(g, y, inverse));
}

SLOPE(d_one, node_const(g, 1))
SLOPE(d_second, operand == 1 ? node_const(g, 1) : NO_NODE)
SLOPE(d_neg, node_const(g, -1))
SLOPE(d_sub, node_const(g, operand == 0 ? 1 : -1))
SLOPE(d_mul, operand == 0 ? b : a)
SLOPE(d_div, quotient_slope(g, y, node_inverse(g, b), operand))
SLOPE(d_div_or_0, quotient_slope(g, y, node_binary(g, OP_DIV_OR_0, node_const(g, 1), b), operand))
SLOPE(d_powi, node_times(g, at->value, node_power(g, a, at->value - 1)))
/* Where a sum of squares is 0 so is its gradient, and one guard here saves one for each term. */
SLOPE(d_sqrt, node_binary(g, node_at(g, a)->flags &NODE_SQUARES ? OP_DIV_OR_0 : OP_DIV,
                          node_const(g, 0.5), y))
SLOPE(d_cbrt, node_inverse(g, node_times(g, 3, node_power(g, y, 2))))
SLOPE(d_hypot, node_binary(g, OP_DIV_OR_0, operand == 0 ? a : b, y))
SLOPE(d_mod,
      operand == 0 ? node_const(g, 1) : node_unary(g, OP_ROUND, node_div(g, node_sub(g, y, a), b)))
SLOPE(d_xlogy,
      operand == 0 ? node_unary(g, OP_LOG, b) : node_binary(g, OP_GATE, a, node_inverse(g, b)))
SLOPE(d_sin, node_unary(g, OP_COS, a))
SLOPE(d_cos, node_neg(g, node_unary(g, OP_SIN, a)))
SLOPE(d_tan, node_plus(g, node_power(g, y, 2), 1))
SLOPE(d_asin, node_inverse(g, root(g, one_minus_square(g, a))))
SLOPE(d_acos, node_neg(g, node_inverse(g, root(g, one_minus_square(g, a)))))
SLOPE(d_atan, node_inverse(g, node_plus(g, node_power(g, a, 2), 1)))
SLOPE(d_atan2, over_squared_length(g, operand == 0 ? b : node_neg(g, a), a, b))
SLOPE(d_sinh, node_unary(g, OP_COSH, a))
SLOPE(d_cosh, node_unary(g, OP_SINH, a))
/* In the tails 1 - y^2 would lose every digit, and the derivative of cosh would overflow. */
SLOPE(d_tanh, node_binary(g, OP_SURROGATE, node_power(g, node_unary(g, OP_COSH, a), -2),
                          node_neg(g, node_power(g, y, 2))))
SLOPE(d_asinh, node_inverse(g, node_binary(g, OP_HYPOT, a, node_const(g, 1))))
SLOPE(d_acosh,
      node_inverse(g, node_mul(g, root(g, node_plus(g, a, -1)), root(g, node_plus(g, a, 1)))))
SLOPE(d_atanh, node_inverse(g, one_minus_square(g, a)))
SLOPE(d_exp, y)
SLOPE(d_exp2, node_times(g, M_LN2, y))
SLOPE(d_expm1, node_unary(g, OP_EXP, a))
SLOPE(d_log, node_inverse(g, a))
SLOPE(d_log2, node_times(g, M_LOG2E, node_inverse(g, a)))
SLOPE(d_log10, node_times(g, M_LOG10E, node_inverse(g, a)))
SLOPE(d_log1p, node_inverse(g, node_plus(g, a, 1)))
SLOPE(d_abs, node_unary(g, OP_SIGN, a))
SLOPE(d_sigmoid, node_mul(g, y, node_unary(g, OP_SIGMOID, node_neg(g, a))))
SLOPE(d_softplus, node_unary(g, OP_SIGMOID, a))
SLOPE(d_erf, bell(g, a))
SLOPE(d_erfc, node_neg(g, bell(g, a)))
SLOPE(d_gamma, node_mul(g, y, digamma(g, a)))
SLOPE(d_lgamma, digamma(g, a))
SLOPE(d_polygamma, operand == 1 ? node_binary(g, OP_POLYGAMMA, node_plus(g, a, 1), b) : NO_NODE)

static struct partial one_where(struct graph *g, node_id condition)
{
    return (struct partial){ node_const(g, 1), condition };
}

struct partial d_pow(const struct application *at, int operand)
{
    struct graph *g = at->graph;
    if (operand == 0) {
        node_id lower = node_binary(g, OP_POW, at->a, node_plus(g, at->b, -1));
        return (struct partial){ node_binary(g, OP_GATE, at->b, lower), NO_NODE };
    }
    /* 0^b is flat in b, even at b = 0. */
    node_id log = node_unary(g, OP_LOG, at->a);
    if (may_be_zero(g, at->a))
        log = node_select(g, node_equals(g, at->a, 0), node_const(g, 0), log);
    bool explodes = node_at(g, at->a)->flags & NODE_EXPLOSIVE;
    return (struct partial){ node_binary(g, explodes ? OP_ZERO_WINS : OP_MUL, at->y, log),
                             NO_NODE };
}

struct partial d_select(const struct application *at, int operand)
{
    if (operand == 0)
        return (struct partial){ NO_NODE, NO_NODE };
    return one_where(at->graph, operand == 1 ? at->a : node_unary(at->graph, OP_NOT, at->a));
}

struct partial d_relu(const struct application *at, int operand)
{
    (void)operand;
    return one_where(at->graph, node_binary(at->graph, OP_LT, node_const(at->graph, 0), at->a));
}

struct partial d_extreme(const struct application *at, int operand)
{
    struct graph *g = at->graph;
    node_id tie = node_binary(g, OP_TIED, at->a, at->b);
    return (struct partial){ node_select(g, tie, node_const(g, 0.5), node_const(g, 1)),
                             node_binary(g, OP_TIED, operand == 0 ? at->a : at->b, at->y) };
}

struct partial d_clamp(const struct application *at, int operand)
{
    struct graph *g = at->graph;
    node_id raised = node_binary(g, OP_MAX, at->a, at->b);
    if (operand == 2)
        return one_where(g, node_binary(g, OP_LT, at->c, raised));
    node_id chosen =
        operand == 0 ? node_binary(g, OP_LE, at->b, at->a) : node_binary(g, OP_LT, at->a, at->b);
    node_id kept = node_binary(g, OP_LE, operand == 0 ? at->a : at->b, at->c);
    return one_where(g, node_and(g, chosen, kept));
}

/* The sum of `term` over the loop's other passes. */
static node_id sum_of_others(struct graph *g, node_id index, node_id term)
{
    return node_sub(g, node_binary(g, OP_SUM, index, term), term);
}

/* The product of all the factors, but for this one and those set aside. */
static node_id product_of_rest(struct graph *g, node_id index, node_id factor, node_id aside)
{
    node_id kept = node_select(g, aside, node_const(g, 1), factor);
    return node_div(g, node_binary(g, OP_PROD, index, kept), kept);
}

static node_id others_aside(struct graph *g, node_id index, node_id aside)
{
    return sum_of_others(g, index, node_where(g, aside, node_const(g, 1)));
}

/* Holds in just one pass: the first whose factor is nearest to 0. */
static node_id is_smallest(struct graph *g, node_id index, node_id factor)
{
    node_id size = node_unary(g, OP_ABS, factor);
    node_id least = node_binary(g, OP_TIED, size, node_binary(g, OP_LEAST, index, size));
    node_id place = node_select(g, least, index, node_const(g, INFINITY));
    return node_binary(g, OP_TIED, index, node_binary(g, OP_LEAST, index, place));
}

/* The product of the other factors in a form that has two derivatives of its own. Dividing by a
 * small factor would magnify their rounding, so the smallest is set aside with the zeros, and the
 * product of those is written through their power sums. */
static node_id smooth_product_of_others(struct graph *g, node_id index, node_id factor,
                                        node_id is_zero)
{
    node_id aside = node_binary(g, OP_OR, is_zero, is_smallest(g, index, factor));
    node_id count = others_aside(g, index, aside);
    node_id small = node_where(g, aside, factor);
    node_id sum = sum_of_others(g, index, small);
    node_id squares = sum_of_others(g, index, node_power(g, small, 2));
    node_id pair = node_times(g, 0.5, node_sub(g, node_power(g, sum, 2), squares));
    node_id some = node_select(g, node_equals(g, count, 1), sum,
                               node_where(g, node_equals(g, count, 2), pair));
    return node_mul(g, product_of_rest(g, index, factor, aside),
                    node_select(g, node_equals(g, count, 0), node_const(g, 1), some));
}

/* The product of the other factors, in linear time and with no division by zero. */
struct partial d_prod(const struct application *at, int operand)
{
    struct graph *g = at->graph;
    if (operand == 0)
        return (struct partial){ NO_NODE, NO_NODE };
    node_id zero = node_const(g, 0);
    node_id is_zero = node_binary(g, OP_TIED, at->b, zero);
    node_id none = node_binary(g, OP_TIED, others_aside(g, at->a, is_zero), zero);
    node_id others = node_where(g, none, product_of_rest(g, at->a, at->b, is_zero));
    node_id smooth = smooth_product_of_others(g, at->a, at->b, is_zero);
    return (struct partial){ node_binary(g, OP_SURROGATE, others, smooth), NO_NODE };
}

static node_id repeated_squares(struct graph *g, node_id base, unsigned power)
{
    if (power <= 2)
        return node_power(g, base, power);
    if (power % 2)
        return node_mul(g, repeated_squares(g, base, power - 1), base);
    return node_power(g, repeated_squares(g, base, power / 2), 2);
}

/* Negative powers of one base share its inverse. */
node_id expand_powi(const struct application *at)
{
    node_id base = at->value < 0 ? node_inverse(at->graph, at->a) : at->a;
    return repeated_squares(at->graph, base, (unsigned)fabs(at->value));
}

node_id expand_mod(const struct application *at)
{
    struct graph *g = at->graph;
    node_id zero = node_const(g, 0);
    node_id rest = node_binary(g, OP_FMOD, at->a, at->b);
    if (node_at(g, at->a)->range.low >= 0 && node_at(g, at->b)->range.low >= 0)
        return rest;
    if (is_whole(g, at->y))
        return at->y;
    node_id below =
        node_and(g, node_binary(g, OP_LT, rest, zero), node_binary(g, OP_LT, zero, at->b));
    node_id above =
        node_and(g, node_binary(g, OP_LT, at->b, zero), node_binary(g, OP_LT, zero, rest));
    return node_select(g, node_binary(g, OP_OR, below, above), node_add(g, rest, at->b), rest);
}

node_id expand_clamp(const struct application *at)
{
    return node_binary(at->graph, OP_MIN, node_binary(at->graph, OP_MAX, at->a, at->b), at->c);
}

node_id expand_xlogy(const struct application *at)
{
    return node_binary(at->graph, OP_GATE, at->a, node_unary(at->graph, OP_LOG, at->b));
}

/* sigmoid(a), sigmoid(-a) and softplus(a) share this, and it cannot overflow. */
static node_id decay(struct graph *g, node_id a)
{
    return node_unary(g, OP_EXP, node_neg(g, node_unary(g, OP_ABS, a)));
}

node_id expand_sigmoid(const struct application *at)
{
    struct graph *g = at->graph;
    node_id small = decay(g, at->a);
    node_id upper = node_inverse(g, node_plus(g, small, 1));
    return node_select(g, node_binary(g, OP_LT, at->a, node_const(g, 0)), node_mul(g, small, upper),
                       upper);
}

node_id expand_softplus(const struct application *at)
{
    struct graph *g = at->graph;
    return node_add(g, node_unary(g, OP_RELU, at->a), node_unary(g, OP_LOG1P, decay(g, at->a)));
}
