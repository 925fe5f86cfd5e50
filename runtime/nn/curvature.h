/* The work of an engine with a `curvature`: losses, gradients and Gauss-Newton products, each over
 * a sample of any size. No such work changes the weights. */
#ifndef SCREE_NN_CURVATURE_H
#define SCREE_NN_CURVATURE_H

#include "nn/engine.h"

/* For engine_write and engine_read. Only the optimiser hessian-free has the first. */
enum { PLANE_SOLUTION = 1, PLANE_SUM, PLANE_DIRECTION };

/* Some of a step's batch. Each row has the dropout masks that it would have in that step. */
struct subsample {
    const struct resident *data;
    struct step_request step;
    size_t first, samples; /* within the batch */
};

/* Fails at the first layer that has no R-operator. */
bool check_r_operators(const struct network *network, struct error *error);

/* How many of these rows an engine should take at once, so that its memory is bounded. */
size_t rows_that_fit(const struct network *network, const struct device *device, bool f64,
                     size_t rows);

/* Waits, and gives the sum of the samples' losses. The gradient of their mean goes to PLANE_SUM. */
bool engine_loss(struct engine *engine, const struct subsample *sample, bool with_gradient,
                 double *loss, struct error *error);

/* Queues the forward pass that the sample's products share, until the engine's next other work.
 * A sample of more than batch_rows cannot be held, and each product repeats that pass. */
bool engine_hold(struct engine *engine, const struct subsample *sample, struct error *error);

/* Queues PLANE_SUM = G * PLANE_DIRECTION, for the sample that is held. */
bool engine_multiply(struct engine *engine, const struct subsample *sample, struct error *error);

/* The same in steps: each piece of batch_rows in turn, from 0. */
size_t count_pieces(const struct engine *engine, const struct subsample *sample);
bool engine_multiply_piece(struct engine *engine, const struct subsample *sample, size_t piece,
                           struct error *error);

/* A kernel may halt all of the engine's launches, by the flag that follows the direction. This
 * clears it. */
bool engine_release(struct engine *engine, struct error *error);

#endif
