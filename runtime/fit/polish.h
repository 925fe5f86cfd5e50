/* The f64 refinement of a fit: Levenberg-Marquardt on QR factorisations of all a set's rows. */
#ifndef SCREE_FIT_POLISH_H
#define SCREE_FIT_POLISH_H

#include "fit/layout.h"
#include "fit/long_set.h"
#include "optim/watch.h"

struct polisher {
    const struct model *model;
    const struct dataset *data;
    struct long_set *long_set; /* NULL to work on the host */
    struct watch *watch;       /* may be NULL */

    struct row_evaluator rows;
    struct linear_model here, trial; /* after a refinement, `here` is at its end */
    struct spectrum spectrum;
    double *point, *block;
    uint64_t evaluations;
};

/* False if memory ran out. Free it either way. */
bool polisher_make(struct polisher *polisher, const struct model *model,
                   const struct dataset *data);
void polisher_free(struct polisher *polisher);

struct refinement {
    size_t set;
    int max_steps;
    double known; /* a minimum's value: the refinement stops if it is heading there; or 0 */

    enum outcome outcome; /* RUNNING, CONVERGED or UNDEFINED */
    double value, gradient_norm;
    double full_gain; /* that an undamped step from the end should give */
};

bool polish_fit(struct polisher *polisher, double *x, struct refinement *task, struct error *error);

/* The sum of squares that rounding alone would give, at `here`. */
double rounding_floor(const struct polisher *polisher, const double *x);

/* The length of a variable's column at `here`; 0 if it is fixed, or too short to have any effect.
 */
double effect_of(const struct polisher *polisher, const double *x, size_t variable, double floor);

/* How far rounding can move a sum of squares. */
static inline double rounding_noise(double squares, double floor)
{
    return 4e-15 * squares + sqrt(squares) * sqrt(floor) + floor;
}

/* Whether two minima have one value, but for rounding and the tolerance of their descents. */
static inline bool same_value(double a, double b, double floor)
{
    return fabs(a - b) <= 1e-8 * fmin(a, b) + 16 * rounding_noise(fmin(a, b), floor);
}

#endif
