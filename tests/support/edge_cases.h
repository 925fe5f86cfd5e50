/* The language's rules for values and derivatives at the edges, as cases with known answers. */
#ifndef SCREE_TESTS_EDGE_CASES_H
#define SCREE_TESTS_EDGE_CASES_H

#include "support/text.h"

enum { EDGE_VARIABLES = 3, EDGE_PAIRS = 6 };

/* An answer that no rule settles. */
#define ANY 0x1.badp+999

struct edge_case {
    const char *formula; /* of X, Y and Z, which are also V[0] to V[2], and of EDGE_PARAMS */
    double at[EDGE_VARIABLES];
    double value, gradient[EDGE_VARIABLES];
    double hessian[EDGE_PAIRS]; /* XX, XY, YY, XZ, YZ, ZZ */
};

#define EDGE_PARAMS "param zero = 0\nparam one = 1\nparam two = 2\nparam three = 3\n"

/* The cases whose numbers suit a precision. Those with one formula are adjacent. Free it. */
struct edge_case *edge_cases(bool f64, size_t *count);

/* Appends the formula, with X as v[first]. */
void add_edge_formula(const struct edge_case *edge, size_t first, struct text *out);

/* The rows of `hessian`, which may be NULL, are `stride` apart. Prints and counts each fault. */
int count_edge_faults(const struct edge_case *edge, bool f64, double value, const double *gradient,
                      const double *hessian, size_t stride);

#endif
