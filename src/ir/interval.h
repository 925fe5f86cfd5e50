/* Interval arithmetic: the `bound` column of the operation table. */
#ifndef SCREE_IR_INTERVAL_H
#define SCREE_IR_INTERVAL_H

#include "ir/graph.h"

#include <math.h>

#define WHOLE_LINE ((struct interval){ -INFINITY, INFINITY })

struct interval interval_point(double value);
struct interval interval_hull(struct interval a, struct interval b);
struct interval interval_product(struct interval a, struct interval b);

typedef struct interval bound_rule(const struct interval *x);

bound_rule bound_first, bound_stride, bound_offset;
bound_rule bound_lt, bound_le, bound_eq, bound_ne, bound_not, bound_select;
bound_rule bound_add, bound_sub, bound_mul, bound_gate, bound_div, bound_neg, bound_pow, bound_powi;
bound_rule bound_quotient, bound_mod, bound_fmod;
bound_rule bound_abs, bound_min, bound_max, bound_clamp, bound_hypot;

#endif
