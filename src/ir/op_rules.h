/* The `partial` and `expand` columns of the operation table. */
#ifndef SCREE_IR_OP_RULES_H
#define SCREE_IR_OP_RULES_H

#include "ir/ops.h"

typedef struct partial partial_rule(const struct application *at, int operand);
typedef node_id expand_rule(const struct application *at);

partial_rule d_one, d_second, d_prod, d_select, d_sub, d_mul, d_div, d_div_or_0, d_neg;
partial_rule d_pow, d_powi, d_sqrt, d_cbrt, d_hypot, d_mod, d_xlogy;
partial_rule d_sin, d_cos, d_tan, d_asin, d_acos, d_atan, d_atan2;
partial_rule d_sinh, d_cosh, d_tanh, d_asinh, d_acosh, d_atanh;
partial_rule d_exp, d_exp2, d_expm1, d_log, d_log2, d_log10, d_log1p;
partial_rule d_abs, d_extreme, d_clamp, d_relu, d_sigmoid, d_softplus;
partial_rule d_erf, d_erfc, d_gamma, d_lgamma, d_polygamma;

expand_rule expand_powi, expand_mod, expand_clamp, expand_xlogy, expand_sigmoid, expand_softplus;

#endif
