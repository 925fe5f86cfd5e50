/* Decides whether two points are one minimum, or one root. */
#ifndef SCREE_OPTIM_SAMENESS_H
#define SCREE_OPTIM_SAMENESS_H

#include "optim/census/examine.h"

/* In units: refined points further apart are not compared. A multiple root is flat to rounding over
 * a long way. */
#define REFINED_NEAR 1e-2

#define SAME_ROOT 1e-10 /* the precision to which the points of one root agree */

/* Whether each coordinate agrees to within this share of itself. */
bool digits_agree(const struct box *box, const double *a, const double *b, double precision);

/* Whether the way from `worse` to `better` never rises above both. */
bool share_a_basin(struct examiner *examiner, const double *better, const double *worse);

/* Whether it goes downhill throughout. Then `worse` is no minimum, however narrow that way is. */
bool slides_toward(struct examiner *examiner, const double *better, const double *worse);

#endif
