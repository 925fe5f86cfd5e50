/* Explains a value that is undefined, by pointing at the text that made it so. */
#ifndef SCREE_IR_FIRST_NAN_H
#define SCREE_IR_FIRST_NAN_H

#include "ir/problem.h"

/* Describes where `root`, a real or an array of the root scope, first becomes NaN at x; or failing
 * that, where it becomes +infinity, or an element either infinity. Leaves cause->kind ERROR_NONE if
 * it does neither, and for a loss, which needs targets. False if memory ran out. */
bool find_first_nan(struct problem *problem, node_id root, const double *x, struct error *cause);

#endif
