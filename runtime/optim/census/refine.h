/* Takes a point to its local minimum, on the host in f64: BFGS within the box. */
#ifndef SCREE_OPTIM_REFINE_H
#define SCREE_OPTIM_REFINE_H

#include "optim/goal.h"
#include "optim/watch.h"

enum verdict {
    VERDICT_UNSETTLED,
    VERDICT_MINIMUM, /* or a root */
    VERDICT_UNBOUNDED,
    VERDICT_RUNAWAY /* the objective levels off toward infinity */
};

struct refiner;

/* NULL if memory ran out. An interruption ends a refinement. */
struct refiner *refiner_create(struct search_goal *goal, struct watch *watch);
void refiner_free(struct refiner *refiner);

/* Moves x, using about `max_gradients` at most. */
enum verdict refine(struct refiner *refiner, double *x, uint64_t max_gradients);

/* Shakes a minimum and descends again, which finds the narrow way down from a saddle, or along a
 * kink. x moves only to a lower point. */
enum verdict confirm(struct refiner *refiner, double *x, uint64_t max_gradients);

/* Judges x where it is: a minimum if nothing close by is lower. */
enum verdict judge(struct refiner *refiner, const double *x);

/* Of the point last refined or judged. The norm leaves out what pushes against a bound. */
double refined_value(const struct refiner *refiner);
double refined_gradient_norm(const struct refiner *refiner);

#endif
