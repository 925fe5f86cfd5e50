/* The augmented Lagrangian's outer loop on the host, which goes on from where the device's ended.
 */
#ifndef SCREE_OPTIM_LAGRANGE_H
#define SCREE_OPTIM_LAGRANGE_H

#include "optim/census/examine.h"

/* Moves the point and its penalties. It may end a little outside a constraint. */
enum verdict refine_constrained(struct examiner *examiner, double *point, struct effort effort);

/* As box_zoom_at. But near the origin the coordinates give no length, so it is at least that over
 * which a constraint that pushes changes by a good part of its terms. */
double zoom_of_constraints(struct examiner *examiner, const double *point);

/* Takes a feasible point by projected steps to a lower one, if it can. At a cusp no multiplier is
 * large enough, and the Lagrangian stops short. */
void creep_downhill(struct examiner *examiner, double *x);

#endif
