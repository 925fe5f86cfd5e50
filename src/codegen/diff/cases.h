/* A gradient as formulas in free indices: the derivative by x[k], for any k.
 *
 * Reverse mode gives sums of scatters. Where a scatter's subscript is i + c, the loop over i goes,
 * and k - c takes its place. Elsewhere the loop stays, and keeps the passes that hit k. */
#ifndef SCREE_CODEGEN_DIFF_CASES_H
#define SCREE_CODEGEN_DIFF_CASES_H

#include "ir/problem.h"

#define MAX_ORDER 2

/* Each order has a free index for a vector, and one for each axis of a larger array. */
#define SLOTS_PER_ORDER (1 + MAX_RANK)
#define FREE_SLOT_COUNT (MAX_ORDER * SLOTS_PER_ORDER)

/* The elements of one variable whose subscripts lie in these ranges, with both ends included. */
struct block {
    uint32_t variable;
    int32_t low[MAX_RANK], high[MAX_RANK];
};

/* One term of a derivative. It has a meaning only while the free indices are in their regions. */
struct derivative_case {
    struct block by[MAX_ORDER];
    node_id value;
    size_t sequence; /* keeps sorting stable */
};

typedef LIST(struct derivative_case) case_list;

/* Fills an empty list for each of 1 or 2 orders, sorted by variable, and sets graph.failed if
 * memory runs out. The Hessian has the pairs of variables in its upper triangle. */
void derivative_cases(struct problem *problem, int orders, case_list cases[MAX_ORDER]);

int free_slot(int order, const struct variable *variable, int axis);

/* The slot of a node that stands for a free index, or -1. */
int free_slot_of(const struct graph *graph, node_id id);

#endif
