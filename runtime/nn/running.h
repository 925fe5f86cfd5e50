/* What the files behind engine.h share. */
#ifndef SCREE_NN_RUNNING_H
#define SCREE_NN_RUNNING_H

#include "nn/job.h"
#include "nn/launches.h"

#define MAX_PLANES 3

/* Keep the seed's uses apart. */
enum stream { ORDER_STREAM = 0x6f72, MASK_STREAM = 0x6d61, GIBBS_STREAM = 0x6762 };

struct engine {
    struct device *device;
    struct engine_request request;
    struct geometry geometry;
    struct network_layout layout;
    struct program *program;
    launch_list launches;
    struct buffer *planes[MAX_PLANES];
    struct buffer *slots, *partials, *tallies, *params;
    struct buffer *outputs; /* a loss and hits for each queued batch, or one batch's predictions */
    size_t queued;
    struct buffer *workspace; /* and after it, the tape */
    size_t workspace_reals;
    size_t capacity, output_capacity; /* the most rows that the buffers hold */

    /* With ranks. A plain engine leaves its gradient after the weights, and `apply` follows it. */
    void *staged; /* on the host: a plane, and one more real */
    struct kernel *apply;
};

struct resident {
    struct buffer *x, *t;
    struct buffer *sequences; /* if their lengths differ; see kernels/nn/lstm/walk.cl */
    struct job_counts job;    /* with only what describes the data */
    struct job_settings settings;
};

/* Makes the buffers hold a batch of this many rows. No work may be queued. */
bool engine_reserve(struct engine *engine, size_t rows, struct error *error);

/* With its rows, its order, and a mask key from `stream`. */
struct job_counts job_of_step(const struct resident *data, const struct step_request *step,
                              enum stream stream);

/* Queues the launches of one pass. A plain engine has only pass 0, and that is where a loss is. */
bool queue_pass(struct engine *engine, const struct resident *data, struct job_counts job,
                const struct job_settings *settings, uint32_t pass, struct error *error);

/* Waits, and adds the losses and hits of the queued batches. */
bool add_scores(struct engine *engine, double *loss, double *hits, struct error *error);

/* The same, with room for their predictions. */
bool engine_reserve_outputs(struct engine *engine, size_t rows, struct error *error);

/* Queues the forward pass of at most a batch. */
bool queue_forward(struct engine *engine, const struct resident *data, size_t first_row,
                   size_t rows, struct error *error);

/* ---- sharing.c. Without ranks, the share is the whole and there is nothing to add. ---- */

struct share {
    size_t first, count;
};
struct share own_share(const struct engine *engine, size_t count);

bool sum_scores(struct engine *engine, double *loss, double *hits, struct error *error);

/* Of a plane from real `first` on. A rank that had no share adds zeros. `loss` may be NULL. */
bool sum_plane(struct engine *engine, struct buffer *buffer, size_t first, bool had_share,
               double *loss, struct error *error);

/* Ends the step whose loss is the queue's `entry`: sums the gradients, and updates the weights. */
bool finish_shared_step(struct engine *engine, size_t entry, const struct job_settings *settings,
                        struct error *error);

#endif
