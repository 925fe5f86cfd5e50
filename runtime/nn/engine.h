/* A network on a device: its kernels, weights, optimiser state and one batch's activations.
 *
 * A row is a sample, or one step of a sequence. */
#ifndef SCREE_NN_ENGINE_H
#define SCREE_NN_ENGINE_H

#include "cluster/cluster.h"
#include "device/device.h"
#include "ir/problem.h"
#include "ir/update_rule.h"
#include "nn/parameters.h"

#define MAX_QUEUED_STEPS 4096

enum math_mode { MATH_F32, MATH_TF32, MATH_BF16 };

enum purpose {
    PURPOSE_PLAIN,     /* to take steps by an update rule, or to predict */
    PURPOSE_CURVATURE, /* see curvature.h */
    PURPOSE_BOLTZMANN  /* see boltzmann.h */
};

struct engine_request {
    struct problem *network;
    struct problem *loss; /* may be `network`; NULL for an engine that only predicts */
    enum optimizer optimizer;
    enum math_mode math;
    bool f64;
    size_t batch_rows; /* the most that a step takes; 0 lets an engine that predicts choose */

    /* For tests. */
    enum { KERNELS_OF_DEVICE, KERNELS_OF_CPU, KERNELS_OF_GPU } kernels;
    bool layer_by_layer; /* no launch joins two stages */

    bool keeps_lines; /* every block's lines lie in global memory, and outlast their launch */
    enum purpose purpose;

    /* If not NULL, every rank makes the same calls, and takes its share of each batch, which is
     * what `batch_rows` then counts. All get the same losses and gradients, and so keep the same
     * weights. */
    struct cluster *ranks;
};

/* Whether a step must wait for the other ranks' gradients before it updates. */
static inline bool averages(const struct engine_request *request)
{
    return request->ranks && request->purpose == PURPOSE_PLAIN;
}

struct engine;

/* With a loss, the network must have weights.
 * The device and the problems must outlive the engine. Its weights and state begin as zeros. */
bool engine_create(struct engine **out, struct device *device, const struct engine_request *request,
                   struct error *error);
void engine_free(struct engine *engine);

/* What its products really use: MATH_F32 where there are no tensor cores. */
enum math_mode engine_math(const struct engine *engine);

/* ---- Weights. Plane 0 holds them, and planes 1 to optimizer_planes() the optimiser's state.
 * `parameter` counts as in parameters_list. ---- */

/* Elements from `first` on, of any type. */
bool engine_write(struct engine *engine, size_t parameter, int plane, size_t first,
                  const struct tensor *values, struct error *error);

/* Elements from `first` on, as floats or doubles, whichever the engine computes in. */
bool engine_read(struct engine *engine, size_t parameter, int plane, size_t first, size_t count,
                 void *out, struct error *error);

/* Gives every rank the leader's planes. Fails if their layouts differ. */
bool engine_follow_leader(struct engine *engine, struct error *error);

/* ---- Data ---- */

/* The caller has checked that the tensors' sizes fit the network, and that labels are in range. */
struct examples {
    const struct tensor *x, *t; /* `t` is NULL to predict */
    double x_scale, t_scale;    /* multiply each element, as 1/255 does for images */
    bool labels;                /* `t` has a whole number for each row, which stands for one-hot */
    size_t samples, steps;      /* there are samples * steps rows */
};

struct resident;

/* A device that shares the host's memory may read the tensors in place, so they must outlive it. */
bool resident_create(struct resident **out, struct engine *engine, const struct examples *examples,
                     struct error *error);
void resident_free(struct resident *resident);

/* ---- Work ---- */

struct step_request {
    uint64_t seed, epoch; /* these two fix the epoch's order */
    uint64_t number;      /* of the step in the whole run, from 1; it keys dropout's masks */
    bool shuffle;
    size_t first, samples; /* of the batch, in the epoch's order */
    double rate, momentum;
};

/* Queues one step, and does not wait. At most MAX_QUEUED_STEPS may await engine_collect. */
bool engine_step(struct engine *engine, const struct resident *data,
                 const struct step_request *step, struct error *error);

/* Waits. For each step queued since the last call, gives the sum of its samples' losses. */
bool engine_collect(struct engine *engine, double *losses, struct error *error);

/* Adds to *loss the losses of these rows, with dropout off, and to *hits how many are classified
 * as their targets are: by the greatest element or, for one output, by whether 0 or 1 would have
 * the smaller loss. No step may be queued. A recurrent network scores each sequence that begins in
 * these rows. */
bool engine_score(struct engine *engine, const struct resident *data, size_t first_row, size_t rows,
                  double *loss, double *hits, struct error *error);

#endif
