#include "ir/ops.h"

#include "ir/interval.h"
#include "ir/op_rules.h"
#include "ir/op_values.h"

#define EVALUATOR(name, expression)                                                                \
    static double eval_##name(const double *x)                                                     \
    {                                                                                              \
        return (expression);                                                                       \
    }
#define FROM_LIBM(name) EVALUATOR(name, name(x[0]))

/* clang-format off */
EVALUATOR(first, x[0])
EVALUATOR(stride, x[0] * x[2] + x[1])
EVALUATOR(lt, x[0] < x[1])
EVALUATOR(le, x[0] <= x[1])
EVALUATOR(eq, x[0] == x[1])
EVALUATOR(ne, islessgreater(x[0], x[1]))
EVALUATOR(and, x[0] != 0 && x[1] != 0)
EVALUATOR(or, x[0] != 0 || x[1] != 0)
EVALUATOR(not, x[0] == 0)
EVALUATOR(select, x[0] != 0 ? x[1] : x[2])
EVALUATOR(add, x[0] + x[1])
EVALUATOR(sub, x[0] - x[1])
EVALUATOR(mul, x[0] * x[1])
EVALUATOR(div, x[0] / x[1])
EVALUATOR(neg, -x[0])
EVALUATOR(pow, pow(x[0], x[1]))
EVALUATOR(powi, x[1] == 2 ? x[0] * x[0] : pow(x[0], x[1]))
EVALUATOR(quotient, floor(x[0] / x[1]))
EVALUATOR(gate, x[0] == 0 ? 0 : x[0] * x[1])
EVALUATOR(zero_wins, x[0] == 0 || x[1] == 0 ? 0 : x[0] * x[1])
EVALUATOR(div_or_0, x[1] == 0 ? 0 : x[0] / x[1])
EVALUATOR(fma, fma(x[0], x[1], x[2]))
EVALUATOR(fmod, fmod(x[0], x[1]))
EVALUATOR(mod, floored_mod(x[0], x[1]))
EVALUATOR(atan2, atan2(x[0], x[1]))
EVALUATOR(hypot, hypot(x[0], x[1]))
EVALUATOR(sign, x[0] > 0 ? 1 : x[0] < 0 ? -1 : x[0])
EVALUATOR(min, x[0] < x[1] || isnan(x[0]) ? x[0] : x[1])
EVALUATOR(max, x[0] > x[1] || isnan(x[0]) ? x[0] : x[1])
EVALUATOR(clamp, eval_min((double[]){ eval_max(x), x[2] }))
EVALUATOR(lgamma, log_gamma(x[0]))
EVALUATOR(polygamma, polygamma((int)x[0], x[1]))
EVALUATOR(sigmoid, (x[0] < 0 ? exp(x[0]) : 1) / (1 + exp(-fabs(x[0]))))
EVALUATOR(relu, x[0] <= 0 ? 0 : x[0])
EVALUATOR(softplus, eval_relu(x) + log1p(exp(-fabs(x[0]))))
EVALUATOR(xlogy, x[0] == 0 ? 0 : x[0] * log(x[1]))
FROM_LIBM(sin) FROM_LIBM(cos) FROM_LIBM(tan) FROM_LIBM(asin) FROM_LIBM(acos) FROM_LIBM(atan)
FROM_LIBM(sinh) FROM_LIBM(cosh) FROM_LIBM(tanh) FROM_LIBM(asinh) FROM_LIBM(acosh) FROM_LIBM(atanh)
FROM_LIBM(exp) FROM_LIBM(exp2) FROM_LIBM(expm1) FROM_LIBM(sqrt) FROM_LIBM(cbrt) FROM_LIBM(fabs)
FROM_LIBM(log) FROM_LIBM(log2) FROM_LIBM(log10) FROM_LIBM(log1p)
FROM_LIBM(floor) FROM_LIBM(ceil) FROM_LIBM(nearbyint) FROM_LIBM(sin_turns) FROM_LIBM(cos_turns)
FROM_LIBM(erf) FROM_LIBM(erfc) FROM_LIBM(tgamma)

#define CALLABLE TRAIT_CALLABLE
#define WHOLE TRAIT_WHOLE
#define CONDITION TRAIT_CONDITION
#define COMMUTES TRAIT_COMMUTES
#define JUMPS TRAIT_JUMPS
#define KINKS TRAIT_KINKS
#define STEEP TRAIT_STEEP
#define EXPLODES TRAIT_EXPLODES
#define KEEPS_INF TRAIT_KEEPS_INF
#define RISES TRAIT_RISES
#define EDGE TRAIT_EDGE
#define SIGNS_DIFFER "$0 % $1 != 0 && ($0 < 0) != ($1 < 0)"

/* A row's name, arity, traits, cost and evaluator. */
#define ROW(op_name, op_arity, op_traits, op_cost, evaluator)                                      \
    .name = (op_name), .arity = (op_arity), .traits = (op_traits), .cost = (op_cost),              \
    .evaluate = (evaluator)
/* A function of one operand that C, OpenCL and the language spell alike. */
#define FUNCTION(function, op_traits, op_cost)                                                     \
    ROW(#function, 1, CALLABLE | (op_traits), op_cost, eval_##function),                           \
    .partial = d_##function, .opencl = #function "($0)"

const struct op_info op_table[OP_COUNT] = {
    [OP_CONST] = { ROW("const", 0, 0, 0, NULL) },
    [OP_SYMBOL] = { ROW("symbol", 0, 0, 0, NULL) },
    [OP_INPUT] = { ROW("input", 0, 0, 0, NULL) },
    [OP_TABLE] = { ROW("table", 0, 0, 0, NULL) },
    [OP_INDEX] = { ROW("index", 3, 0, 1, NULL) },
    [OP_SUM] = { ROW("sum", 2, KEEPS_INF, 1, NULL), .partial = d_second },
    [OP_PROD] = { ROW("prod", 2, KEEPS_INF, 1, NULL), .partial = d_prod },
    [OP_LEAST] = { ROW("least", 2, KINKS, 2, NULL) },
    [OP_GREATEST] = { ROW("greatest", 2, KINKS, 2, NULL) },
    [OP_LOAD] = { ROW("load", 2, KEEPS_INF, 1, NULL), .partial = d_one },
    [OP_SCATTER] = { ROW("scatter", 2, KEEPS_INF, 2, NULL), .partial = d_second },
    [OP_STRIDE] = { ROW("stride", 2, WHOLE, 0, eval_stride), .bound = bound_stride,
                    .opencl = "$v * $0 + $1" },
    [OP_OFFSET] = { ROW("offset", 1, WHOLE, 0, eval_add), .bound = bound_offset,
                    .opencl = "$v + $0" },
    [OP_SURROGATE] = { ROW("surrogate", 2, KEEPS_INF, 0, eval_first), .bound = bound_first,
                       .partial = d_second },
    [OP_MARK] = { ROW("mark", 1, KEEPS_INF, 0, eval_first), .partial = d_one },

    [OP_LT] = { ROW("<", 2, CONDITION | JUMPS, 1, eval_lt), .bound = bound_lt,
                .opencl = "$0 < $1" },
    [OP_LE] = { ROW("<=", 2, CONDITION | JUMPS, 1, eval_le), .bound = bound_le,
                .opencl = "$0 <= $1" },
    [OP_EQ] = { ROW("==", 2, CONDITION | JUMPS | COMMUTES, 1, eval_eq), .bound = bound_eq,
                .opencl = "$0 == $1" },
    [OP_NE] = { ROW("!=", 2, CONDITION | JUMPS | COMMUTES, 1, eval_ne), .bound = bound_ne,
                .opencl = "$0 < $1 || $0 > $1", .opencl_whole = "$0 != $1" },
    [OP_TIED] = { ROW("==", 2, CONDITION | COMMUTES, 1, eval_eq), .bound = bound_eq,
                  .opencl = "$0 == $1" },
    [OP_AND] = { ROW("and", 2, CONDITION | COMMUTES, 1, eval_and), .bound = bound_min,
                 .opencl = "$0 && $1" },
    [OP_OR] = { ROW("or", 2, CONDITION | COMMUTES, 1, eval_or), .bound = bound_max,
                .opencl = "$0 || $1" },
    [OP_NOT] = { ROW("not", 1, CONDITION, 1, eval_not), .bound = bound_not, .opencl = "!$0" },
    [OP_SELECT] = { ROW("if", 3, WHOLE | KEEPS_INF, 1, eval_select), .bound = bound_select,
                    .partial = d_select, .opencl = "$0 ? $1 : $2" },

    [OP_ADD] = { ROW("+", 2, WHOLE | COMMUTES | KEEPS_INF, 1, eval_add), .bound = bound_add,
                 .partial = d_one, .opencl = "$0 + $1" },
    [OP_SUB] = { ROW("-", 2, WHOLE | KEEPS_INF, 1, eval_sub), .bound = bound_sub,
                 .partial = d_sub, .opencl = "$0 - $1" },
    [OP_MUL] = { ROW("*", 2, WHOLE | COMMUTES | KEEPS_INF, 1, eval_mul), .bound = bound_mul,
                 .partial = d_mul, .opencl = "$0 * $1" },
    [OP_DIV] = { ROW("/", 2, EXPLODES, 6, eval_div), .bound = bound_div, .partial = d_div,
                 .opencl = "$0 / $1" },
    [OP_NEG] = { ROW("neg", 1, WHOLE | KEEPS_INF, 0, eval_neg), .bound = bound_neg,
                 .partial = d_neg, .opencl = "-$0" },
    [OP_POW] = { ROW("pow", 2, CALLABLE | STEEP | EXPLODES | EDGE, 60, eval_pow),
                 .bound = bound_pow, .partial = d_pow, .opencl = "pow($0, $1)", .routine = "scree_pow" },
    [OP_POWI] = { ROW("powi", 1, WHOLE | EXPLODES, 1, eval_powi), .bound = bound_powi,
                  .partial = d_powi, .expand = expand_powi, .opencl = "$0 * $0" },
    [OP_QUOTIENT] = { ROW("quotient", 2, WHOLE | JUMPS, 6, eval_quotient), .bound = bound_quotient,
                      .opencl = "floor($0 / $1)",
                      .opencl_whole = "$0 / $1 - (" SIGNS_DIFFER " ? 1 : 0)" },
    [OP_GATE] = { ROW("gate", 2, 0, 2, eval_gate), .bound = bound_gate, .partial = d_mul,
                  .opencl = "$0 == 0 ? $z : $0 * $1" },
    [OP_ZERO_WINS] = { ROW("zero_wins", 2, COMMUTES, 3, eval_zero_wins), .bound = bound_gate,
                       .partial = d_mul, .opencl = "$0 == 0 || $1 == 0 ? $z : $0 * $1" },
    [OP_DIV_OR_0] = { ROW("div_or_0", 2, 0, 8, eval_div_or_0), .partial = d_div_or_0,
                      .opencl = "$1 == 0 ? $z : $0 / $1" },
    [OP_FMA] = { ROW("fma", 3, KEEPS_INF, 1, eval_fma), .opencl = "fma($0, $1, $2)" },
    [OP_FMOD] = { ROW("fmod", 2, WHOLE | JUMPS, 20, eval_fmod), .bound = bound_fmod,
                  .opencl = "fmod($0, $1)", .opencl_whole = "$0 % $1", .routine = "scree_fmod" },
    [OP_SIN_TURNS] = { ROW("sin_turns", 1, 0, 10, eval_sin_turns), .limits = { -1, 1 },
                       .opencl = "sinpi(2 * $0)", .routine = "scree_sin_turns" },
    [OP_COS_TURNS] = { ROW("cos_turns", 1, 0, 10, eval_cos_turns), .limits = { -1, 1 },
                       .opencl = "cospi(2 * $0)", .routine = "scree_cos_turns" },

    [OP_SIN] = { FUNCTION(sin, KEEPS_INF, 16), .limits = { -1, 1 }, .routine = "scree_sin" },
    [OP_COS] = { FUNCTION(cos, KEEPS_INF, 16), .limits = { -1, 1 }, .routine = "scree_cos" },
    [OP_TAN] = { FUNCTION(tan, KEEPS_INF, 40), .routine = "scree_tan" },
    [OP_ASIN] = { FUNCTION(asin, STEEP | EDGE, 30), .limits = { -M_PI_2, M_PI_2 } },
    [OP_ACOS] = { FUNCTION(acos, STEEP | EDGE, 30), .limits = { 0, M_PI } },
    [OP_ATAN] = { FUNCTION(atan, RISES, 30) },
    [OP_ATAN2] = { ROW("atan2", 2, CALLABLE, 40, eval_atan2), .limits = { -M_PI, M_PI },
                   .partial = d_atan2, .opencl = "atan2($0, $1)" },
    [OP_SINH] = { FUNCTION(sinh, RISES | EXPLODES | KEEPS_INF, 40) },
    [OP_COSH] = { FUNCTION(cosh, EXPLODES | KEEPS_INF, 40), .limits = { 1, INFINITY } },
    [OP_TANH] = { FUNCTION(tanh, RISES, 25), .routine = "scree_tanh" },
    [OP_ASINH] = { FUNCTION(asinh, RISES | KEEPS_INF, 50) },
    [OP_ACOSH] = { FUNCTION(acosh, STEEP | EDGE | KEEPS_INF, 50), .limits = { 0, INFINITY } },
    [OP_ATANH] = { FUNCTION(atanh, RISES | EXPLODES | EDGE, 50) },
    [OP_EXP] = { FUNCTION(exp, RISES | EXPLODES, 14), .routine = "scree_exp" },
    [OP_EXP2] = { FUNCTION(exp2, RISES | EXPLODES, 20) },
    [OP_EXPM1] = { FUNCTION(expm1, RISES | EXPLODES, 30), .routine = "scree_expm1" },
    [OP_LOG] = { FUNCTION(log, RISES | EXPLODES | EDGE | KEEPS_INF, 20), .routine = "scree_log" },
    [OP_LOG2] = { FUNCTION(log2, RISES | EXPLODES | EDGE | KEEPS_INF, 30) },
    [OP_LOG10] = { FUNCTION(log10, RISES | EXPLODES | EDGE | KEEPS_INF, 30) },
    [OP_LOG1P] = { FUNCTION(log1p, RISES | EXPLODES | EDGE | KEEPS_INF, 30),
                   .routine = "scree_log1p" },
    [OP_SQRT] = { FUNCTION(sqrt, RISES | STEEP | EDGE | KEEPS_INF, 8), .limits = { 0, INFINITY } },
    [OP_CBRT] = { FUNCTION(cbrt, RISES | STEEP | KEEPS_INF, 40) },
    [OP_HYPOT] = { ROW("hypot", 2, CALLABLE | COMMUTES | KEEPS_INF, 25, eval_hypot),
                   .bound = bound_hypot, .partial = d_hypot, .opencl = "hypot($0, $1)" },
    [OP_ABS] = { ROW("abs", 1, CALLABLE | WHOLE | KEEPS_INF | KINKS, 1, eval_fabs), .bound = bound_abs,
                 .partial = d_abs, .opencl = "fabs($0)", .opencl_whole = "(int)abs($0)" },
    [OP_SIGN] = { ROW("sign", 1, CALLABLE | WHOLE | RISES | JUMPS, 3, eval_sign),
                  .opencl = "$0 > 0 ? $u : $0 < 0 ? -$u : $0",
                  .opencl_whole = "($0 > 0) - ($0 < 0)" },
    [OP_MIN] = { ROW("min", 2, CALLABLE | WHOLE | KINKS, 2, eval_min), .bound = bound_min,
                 .partial = d_extreme, .opencl = "$0 < $1 || $0 != $0 ? $0 : $1",
                 .opencl_whole = "min($0, $1)" },
    [OP_MAX] = { ROW("max", 2, CALLABLE | WHOLE | KINKS, 2, eval_max), .bound = bound_max,
                 .partial = d_extreme, .opencl = "$0 > $1 || $0 != $0 ? $0 : $1",
                 .opencl_whole = "max($0, $1)" },
    [OP_CLAMP] = { ROW("clamp", 3, CALLABLE | WHOLE | KINKS, 4, eval_clamp), .bound = bound_clamp,
                   .partial = d_clamp, .expand = expand_clamp },
    [OP_FLOOR] = { ROW("floor", 1, CALLABLE | RISES | JUMPS | KEEPS_INF, 2, eval_floor),
                   .opencl = "floor($0)", .routine = "scree_floor" },
    [OP_CEIL] = { ROW("ceil", 1, CALLABLE | RISES | JUMPS | KEEPS_INF, 2, eval_ceil),
                  .opencl = "ceil($0)", .routine = "scree_ceil" },
    [OP_ROUND] = { ROW("round", 1, CALLABLE | RISES | JUMPS | KEEPS_INF, 2, eval_nearbyint),
                   .opencl = "rint($0)", .routine = "scree_rint" },
    [OP_MOD] = { ROW("mod", 2, CALLABLE | WHOLE | JUMPS, 20, eval_mod), .bound = bound_mod,
                 .partial = d_mod, .expand = expand_mod,
                 .opencl_whole = "$0 % $1 + (" SIGNS_DIFFER " ? $1 : 0)" },
    [OP_ERF] = { FUNCTION(erf, RISES, 40) },
    [OP_ERFC] = { FUNCTION(erfc, 0, 50), .limits = { 0, 2 } },
    [OP_GAMMA] = { ROW("gamma", 1, CALLABLE | EXPLODES, 100, eval_tgamma), .partial = d_gamma,
                   .opencl = "tgamma($0)" },
    [OP_LGAMMA] = { FUNCTION(lgamma, EXPLODES, 100) },
    [OP_POLYGAMMA] = { ROW("polygamma", 2, EXPLODES, 200, eval_polygamma), .partial = d_polygamma,
                       .routine = "scree_polygamma" },
    [OP_SIGMOID] = { ROW("sigmoid", 1, CALLABLE | RISES, 24, eval_sigmoid), .partial = d_sigmoid,
                     .expand = expand_sigmoid },
    [OP_SOFTPLUS] = { ROW("softplus", 1, CALLABLE | RISES, 46, eval_softplus),
                      .partial = d_softplus, .expand = expand_softplus },
    [OP_RELU] = { ROW("relu", 1, CALLABLE | WHOLE | RISES | KINKS, 1, eval_relu), .partial = d_relu,
                  .opencl = "$0 <= 0 ? $z : $0", .opencl_whole = "max($0, 0)" },
    [OP_XLOGY] = { ROW("xlogy", 2, CALLABLE | STEEP | EXPLODES, 22, eval_xlogy), .partial = d_xlogy,
                   .expand = expand_xlogy },
};
/* clang-format on */

struct interval op_bound(enum op op, const struct interval operand[MAX_OPERANDS], double value)
{
    const struct op_info *info = &op_table[op];
    struct interval x[MAX_OPERANDS + 1];
    double low[MAX_OPERANDS + 1] = { 0 };
    bool points = info->evaluate && op != OP_MARK;
    for (int k = 0; k < info->arity; k++) {
        x[k] = operand[k];
        low[k] = x[k].low;
        points = points && x[k].low == x[k].high;
    }
    x[info->arity] = interval_point(value);
    low[info->arity] = value;

    if (points)
        return interval_point(info->evaluate(low));
    if (info->bound)
        return info->bound(x);
    struct interval limits = info->limits.low < info->limits.high ? info->limits : WHOLE_LINE;
    if (info->evaluate && (info->traits & TRAIT_RISES))
        return (struct interval){ fmax(info->evaluate(&operand[0].low), limits.low),
                                  fmin(info->evaluate(&operand[0].high), limits.high) };
    return limits;
}

struct application application_of(struct graph *graph, node_id y)
{
    const struct node *node = node_at(graph, y);
    return (struct application){
        graph, y, node->operand[0], node->operand[1], node->operand[2], node->value
    };
}
