/* How a team of work-items shares one function of a row.
 *
 * The function has a `team`, as kernels/nn/team.cl defines it, and one output: an array as long as
 * the row. A member writes only the elements that it owns. The members share out each outermost
 * loop that allows this, and then combine its reductions. Any other loop, each runs in full.
 * Each finished element goes to KEEP(index, value), or in CUDA through team_scaled.
 *
 * In C the same loops run on vectors instead, by OpenMP's pragmas. */
#ifndef SCREE_CODEGEN_TEAMWORK_H
#define SCREE_CODEGEN_TEAMWORK_H

#include "ir/schedule.h"

/* For the loop that step `opening` opens. */
bool can_share_loop(const struct graph *graph, const schedule *steps, size_t opening);

/* Whether one statement of a shared loop makes every element, so that none need be summed in
 * memory. */
bool fills_row_at_once(const struct graph *graph, const schedule *steps);

/* The function that combines the members' parts. */
const char *team_reduction(enum op reduction);

#endif
