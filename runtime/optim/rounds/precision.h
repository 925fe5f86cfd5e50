/* Notices when f32 is not enough for a search, by asking the host about its end points. */
#ifndef SCREE_OPTIM_PRECISION_H
#define SCREE_OPTIM_PRECISION_H

#include "optim/searching.h"

/* Whether jobs overflowed, or were NaN, where f64 has a number. */
bool float_overflows(struct search *search, const double *jobs, size_t count);

enum float_verdict { FLOAT_SUFFICES, FLOAT_FALLS_SHORT, FLOAT_UNBOUNDED };

/* Judges by the census's best, whose values are known to within `noise`. A search that is
 * `unsettled` is held to more, since its tribes may be kept from agreeing. */
enum float_verdict judge_float(struct search *search, double noise, bool unsettled);

#endif
