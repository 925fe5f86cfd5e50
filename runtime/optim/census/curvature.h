/* BFGS's estimate of the inverse Hessian, on the host: a matrix where it is small, else the last
 * few steps. The matrix is what lets a descent follow a kink. */
#ifndef SCREE_OPTIM_CURVATURE_H
#define SCREE_OPTIM_CURVATURE_H

#include "support/vector.h"

#include <stdbool.h>
#include <stddef.h>

#define HISTORY 10

struct curvature {
    size_t n;
    int remembered;        /* steps since it was last forgotten: set it to 0 to forget */
    double *step, *change; /* room for the next step, and the change in gradient over it */
    double *matrix;        /* or NULL */
    double *steps[HISTORY], *changes[HISTORY]; /* newest first */
    double *memory;
};

/* False if memory ran out. Free it either way. */
bool curvature_make(struct curvature *curvature, size_t n);
void curvature_free(struct curvature *curvature);

/* The host's work to learn from one step and take the next. */
double curvature_work(size_t n);

/* From `step` and `change`. A step that shows no upward curve teaches nothing. */
void curvature_learn(struct curvature *curvature);

/* Multiplies a vector by the estimate. Something must be remembered. */
void curvature_apply(struct curvature *curvature, double *vector);

#endif
