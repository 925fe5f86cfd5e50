/* Finds whether the best points lie apart, or form a curve or a surface. */
#ifndef SCREE_OPTIM_DIMENSION_H
#define SCREE_OPTIM_DIMENSION_H

#include "optim/census/census.h"

/* Of the first `equals` groups of a settled census. It may come out too low where the formula is
 * costly, or the set has more than 64 dimensions. False if memory ran out. */
bool find_dimension(struct census *census, size_t equals, unsigned *dimension);

#endif
