/* The operation table: all that scree knows about an operation is in its row. */
#ifndef SCREE_IR_OPS_H
#define SCREE_IR_OPS_H

#include "ir/graph.h"

#define MAX_POLYGAMMA_ORDER 20

enum op_trait {
    TRAIT_CALLABLE = 1,    /* the language has a function of this name */
    TRAIT_WHOLE = 2,       /* whole operands give a whole result */
    TRAIT_CONDITION = 4,   /* the result is true or false */
    TRAIT_COMMUTES = 8,    /* in its first two operands */
    TRAIT_JUMPS = 16,      /* discontinuous, so rounding in an operand can change it greatly */
    TRAIT_STEEP = 32,      /* has an infinite slope at a point where it is finite */
    TRAIT_EXPLODES = 64,   /* has a pole, or grows exponentially */
    TRAIT_KEEPS_INF = 128, /* an operand that is not finite gives a result that is not */
    TRAIT_RISES = 256,     /* never decreases */
    TRAIT_EDGE = 512,      /* its domain ends, so rounding in an operand can make it NaN */
    TRAIT_KINKS = 1024,    /* continuous, but made of pieces */
};

/* A partial derivative: `slope` where `condition` holds, and nothing at all elsewhere.
 * NO_NODE is a slope of zero, and a condition that always holds. */
struct partial {
    node_id slope, condition;
};

/* A node as the rules see it: y = op(a, b, c). */
struct application {
    struct graph *graph;
    node_id y, a, b, c;
    double value;
};

struct op_info {
    const char *name;
    int arity;
    unsigned traits;
    int cost; /* roughly, in instructions */

    /* Of the operands in order, followed by the node's `value`. NULL for loops and arrays. */
    double (*evaluate)(const double *x);
    /* Likewise. With no rule here, an operation is bounded by `limits`, if it has any. */
    struct interval (*bound)(const struct interval *x);
    struct interval limits;
    /* NULL where the derivative is zero. */
    struct partial (*partial)(const struct application *at, int operand);
    /* Rebuilds an operation from ones that have spellings. */
    node_id (*expand)(const struct application *at);

    /* $0, $1 and $2 are the operands, $v is the node's `value`, and $z and $u are 0 and 1. */
    const char *opencl;
    const char *opencl_whole; /* for a whole result, where that differs */
    const char *routine;      /* its name in kernels/math, if it has a version there */
};

extern const struct op_info op_table[OP_COUNT];

/* Bounds an operation that has an evaluator, given bounds on its operands.
 * The result is exact where every operand is a single point. */
struct interval op_bound(enum op op, const struct interval operand[MAX_OPERANDS], double value);

struct application application_of(struct graph *graph, node_id y);

#endif
