/* Seeded random source text for property tests. */
#ifndef SCREE_TESTS_RANDOM_EXPRESSION_H
#define SCREE_TESTS_RANDOM_EXPRESSION_H

#include "support/text.h"

#define RANDOM_VARIABLE_COUNT 7

/* Uniform in [0, 1). Advances `state`. */
double random_uniform(uint64_t *state);

/* Appends a whole file: `var a, b, x[5]`, a param, tables, definitions, and a `minimize` of
 * `terms` terms that are finite and of moderate size for variables in [-2, 2]. They use every
 * function and reduction, filters, computed subscripts and diff. */
void random_problem(uint64_t seed, int terms, struct text *out);

/* Uniform in [-2, 2], and exact as floats. */
void random_points(uint64_t seed, size_t count, double *coordinates);

/* `usual`, times SCREE_SEED_FACTOR where that is set for a longer run. */
int seed_count(int usual);

#endif
