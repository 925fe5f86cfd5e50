/* Proves that something never happens as the indices run, or finds where it does. */
#ifndef SCREE_IR_LOWER_WITNESS_H
#define SCREE_IR_LOWER_WITNESS_H

#include "ir/lower/lowering.h"

/* Asks for a pass through `loop` at which `condition` and `fault` hold. With an `inner` loop,
 * there must also be no pass down to that at which `filter` holds. All depend on indices alone. */
struct question {
    node_id loop, condition, fault;
    node_id inner, filter;
    node_id shown[MAX_RANK]; /* nodes whose values the witness gives */
    bool in_table;           /* the fault is a subscript of an array whose size is fixed */
    struct span span;
};

struct witness {
    bool found;
    double
        index[MAX_LOOP_DEPTH + 1]; /* by depth; at 0, the length of a loss's row, if it matters */
    double shown[MAX_RANK];        /* NaN where unknown */
};

/* In a loss, a fault that only short rows have raises the problem's minimum_columns instead.
 * One in a table that only long rows have lowers its maximum_columns. */
bool find_witness(struct lowering *lowering, const struct question *question,
                  struct witness *witness);

/* Appends " when i = 1, j = 2", or nothing outside all loops. */
void describe_witness(const struct lowering *lowering, node_id loop, const struct witness *witness,
                      struct text *out);

/* The passes through `loop` and those around it, judged from a few values of the outer indices. */
bool sample_passes(struct lowering *lowering, node_id loop, double *passes);

#endif
