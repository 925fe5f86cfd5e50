/* What the objective does far out from a point, where variables have no bound. */
#ifndef SCREE_OPTIM_HORIZON_H
#define SCREE_OPTIM_HORIZON_H

#include "optim/census/examine.h"

/* A smooth objective that is level from here outward, but not inward, is level only to rounding. */
bool runs_away(struct examiner *examiner, const double *x, double value);

/* Of a point that has gone off to infinity: whether the last stretch of the way gained nothing. */
bool has_levelled_off(struct examiner *examiner, const double *x, double value);

/* Whether it is vastly lower somewhere out there, as x sin(x) is. x must be feasible. If so, x
 * moves there. */
bool falls_far_out(struct examiner *examiner, double *x, double value);

#endif
