/* The most that the compiler takes. docs/limits.md states each, and a test compares the two. */
#ifndef SCREE_SUPPORT_LIMITS_H
#define SCREE_SUPPORT_LIMITS_H

/* The text. */
#define MAX_SOURCE_MIB 64
#define MAX_SOURCE_BYTES ((size_t)MAX_SOURCE_MIB << 20)
#define MAX_NAME_BYTES 1024
#define MAX_SYNTAX_NODES 10000000
#define MAX_NESTING 2000      /* No tree is taller, so a walk may recurse. */
#define MAX_CALL_NESTING 3000 /* through definitions too */

/* What it declares. */
#define MAX_RANK 8
#define MAX_ELEMENTS 10000000 /* in one array, and in all the variables */
#define MAX_TABLE_ELEMENTS 30000000
#define MAX_RELATIONS 10000000
#define MAX_NETWORK_LAYERS 1000
#define MAX_WHOLE 2147483647.0

/* Its loops. An operation counts as its cost in the table of ir/ops.c. */
#define MAX_LOOP_DEPTH 30
#define MAX_TERMS 1e11
#define MAX_CONSTANT_TERMS 2e8
#define MAX_EVALUATION_WORK 1e12 /* more than a device could do at every step of a descent */
#define MAX_CONSTANT_WORK 4e9    /* a few seconds of the host evaluator */

/* Writing it out. Definitions and derivatives may add so many visits to the tree. */
#define MAX_ADDED_STEPS 4000000
#define STEPS_FOR_EACH_NODE 8
#define MAX_CHECK_STEPS 3e8 /* a few seconds of interval arithmetic, or of walks over the graph */
#define MAX_FORMULA_NODES 8000000
#define MAX_GRAPH_NODES 40000000 /* with the derivatives and rewrites */

/* What is made of it. */
#define MAX_HESSIAN_NAMES 2000 /* which make two million definitions */
#define MAX_HESSIAN_VARIABLES 32768
#define MAX_KERNEL_SOURCE_MIB 64

#endif
