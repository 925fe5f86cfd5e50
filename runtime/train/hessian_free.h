/* One step of Hessian-free optimisation, as docs/hessian-free.md defines it. */
#ifndef SCREE_TRAIN_HESSIAN_FREE_H
#define SCREE_TRAIN_HESSIAN_FREE_H

#include "nn/conjugate.h"

#define FIRST_DAMPING 1.0
#define LEAST_DAMPING 1e-20
#define GREATEST_DAMPING 1e20

struct hessian_free {
    struct engine *engine;
    struct conjugate *solver;
    size_t slice;     /* of iterations, between two looks; it changes no number */
    bool keeps_slice; /* as ranks must, whose clocks differ */

    bool (*goes_on)(void *context); /* asked at each wait */
    void *context;
};

struct hessian_free_step {
    struct subsample batch, curvature_sample;
    double damping; /* the step changes it */

    /* An abandoned step has changed nothing. */
    enum { STEP_TAKEN, STEP_ABANDONED, STEP_BAD_GRADIENT, STEP_OVERFLOWED } end;
    bool has_moved, is_curvature_bad;
    double loss; /* the sum over the batch, before the step; if it is not finite, nothing follows */
};

bool hessian_free_take(struct hessian_free *method, struct hessian_free_step *step,
                       struct error *error);

#endif
