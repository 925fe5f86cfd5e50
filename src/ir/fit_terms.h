/* What one row adds to a fit, for each `fit` statement. */
#ifndef SCREE_IR_FIT_TERMS_H
#define SCREE_IR_FIT_TERMS_H

#include "ir/problem.h"

/* The residual and the measured side, each times the root of the weight; and 1, unless the weight
 * is 0. */
enum { TERM_RESIDUAL, TERM_MEASURED, TERM_COUNTS, TERM_PART_COUNT };

/* The term, or 0 in a row whose weight is 0. It is NaN where the weight is 0 only because the
 * variables overflowed its divisor, since a search would gain by losing such rows. */
node_id weighted_term(struct graph *graph, node_id weight, node_id term);

void fit_term_parts(struct problem *problem, size_t statement, node_id parts[TERM_PART_COUNT]);

/* It is the left, unless only the right is free of variables. */
bool measured_on_left(struct problem *problem, size_t statement);

/* Whether `root` reads an input. If `positions` is given, this also sets those that it reads. */
bool find_loads(struct graph *graph, node_id root, enum input input, bool *positions);

/* Whether one row's value needs the others, as it does with a sum over the data. */
bool fits_need_all_rows(struct problem *problem);

/* Turns each sum over the bound rows that has no variable, such as a mean, into its value. */
void fold_data_sums(struct problem *problem);

/* Marks a set of variables in which every residual is linear, given the others. */
void find_linear_variables(struct problem *problem, bool *linear);

#endif
