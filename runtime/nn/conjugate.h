/* Conjugate gradients on an engine's Gauss-Newton matrix G, and moves of its weights to their
 * iterates. They minimise phi(x) = x'(G + damping I)x/2 + g'x. Every vector and scalar stays on the
 * device, which halts by itself; the host only looks now and then. */
#ifndef SCREE_NN_CONJUGATE_H
#define SCREE_NN_CONJUGATE_H

#include "nn/curvature.h"

#define MAX_ITERATIONS 249
#define MAX_CANDIDATES 21 /* the 20 distinct ceil(1.3^j) below that, and the last iterate */

struct candidate {
    size_t iteration;
    double phi, slope; /* the slope is g'x */
};

struct conjugate_outcome {
    bool has_ended;
    bool is_gradient_bad;  /* not finite */
    bool is_curvature_bad; /* negative or not finite, along some direction */
    bool has_overflowed;   /* the latter */
    size_t count;          /* the oldest comes first; only a bad outcome may have none */
    struct candidate candidates[MAX_CANDIDATES];
};

struct conjugate;

/* The engine has a curvature, and its PLANE_SOLUTION is the warm start. */
bool conjugate_create(struct conjugate **out, struct engine *engine, struct error *error);
void conjugate_free(struct conjugate *solver);

/* Takes g from PLANE_SUM, and the engine's weights as the origin of the moves. The first iterate is
 * `decay` times the warm start. Changes neither that nor the weights. */
bool conjugate_begin(struct conjugate *solver, const struct subsample *sample, double damping,
                     double decay, struct error *error);

/* Queues this many more iterations at most, and waits for the last. */
bool conjugate_iterate(struct conjugate *solver, size_t count, struct conjugate_outcome *outcome,
                       struct error *error);

/* Makes the weights the origin plus `length` times a candidate; or the origin, for NULL. */
bool conjugate_move(struct conjugate *solver, const struct candidate *candidate, double length,
                    struct error *error);

/* Makes the warm start the last iterate, or else zeros. */
bool conjugate_end(struct conjugate *solver, bool keeps_solution, struct error *error);

#endif
