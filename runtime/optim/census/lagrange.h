/* The augmented Lagrangian's outer loop on the host, which goes on from where the device's ended.
 */
#ifndef SCREE_OPTIM_LAGRANGE_H
#define SCREE_OPTIM_LAGRANGE_H

#include "optim/census/examine.h"

/* Moves the point and its penalties. It may end a little outside a constraint. */
enum verdict refine_constrained(struct examiner *examiner, double *point, struct effort effort);

#endif
