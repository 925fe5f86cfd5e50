/* One step of Hessian-free optimisation, on a batch with gradient g and Gauss-Newton matrix G.
 *
 * 1. Minimise phi(d) = d'(G + damping I)d/2 + g'd by conjugate gradients, from 0.95 times the last
 *    step's last iterate.
 * 2. Stop at iteration i if phi[i] < 0 and (phi[i] - phi[i - k])/phi[i] < 0.0005 k, where
 *    k = max(10, i/10); if the residual is lost in g's rounding; or at 249. A curvature that is
 *    negative or not finite also stops it, clears the warm start and raises the damping.
 * 3. Go back through the iterates numbered ceil(1.3^j), for as long as the batch's loss improves.
 * 4. If that is no decrease, try 0.8^j d for j = 1 to 29. Failing that, leave the weights and clear
 *    the warm start.
 * 5. Divide the loss's change by phi of the move. Multiply the damping by 3/2 if that is below 1/4
 *    or the step failed, and by 2/3 if it is above 3/4. */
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
