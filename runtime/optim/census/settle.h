/* Examines a census's groups, best first, for as long as a fixed amount of work lasts. */
#ifndef SCREE_OPTIM_SETTLE_H
#define SCREE_OPTIM_SETTLE_H

#include "optim/census/census.h"

/* Leaves only examined groups, merged and ranked. Returns about how many of all the minima or roots
 * that were met, examined or not, were met just once. */
double settle_census(struct census *census);

/* How many of the settled groups, from the first, equal the best to within rounding. */
size_t count_equals(struct census *census);

/* The greatest value that equals this group's to within rounding. */
double greatest_equal_value(struct examiner *examiner, const struct group *group);

#endif
