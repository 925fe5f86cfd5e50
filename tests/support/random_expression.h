/* Seeded random source text for property tests. */
#ifndef SCREE_TESTS_RANDOM_EXPRESSION_H
#define SCREE_TESTS_RANDOM_EXPRESSION_H

#include "support/text.h"

#define RANDOM_VARIABLE_COUNT 7

/* Uniform in [0, 1). Advances `state`. */
double random_uniform(uint64_t *state);

/* Appends a whole file: `var a, b, x[5]`, a param, a table, and a `minimize` of `terms` terms that
 * are finite and of moderate size for variables in [-2, 2]. They use loops and every function. */
void random_problem(uint64_t seed, int terms, struct text *out);

#endif
