/* A constraint such as x >= 0 is a bound, which the search can keep to exactly. */
#ifndef SCREE_OPTIM_IMPLIED_BOUNDS_H
#define SCREE_OPTIM_IMPLIED_BOUNDS_H

#include "optim/goal.h"

/* Narrows the goal's box. The constraints stay, to take the blame if they conflict. False if memory
 * ran out. */
bool adopt_implied_bounds(struct search_goal *goal);

#endif
