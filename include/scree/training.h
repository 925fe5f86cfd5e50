/* A part of scree.h: the training of a model. */
#ifndef SCREE_TRAINING_H
#define SCREE_TRAINING_H

#include "models.h"

#ifdef __cplusplus
extern "C" {
#endif

/* After a model file's path, this names the file that its run resumes from. */
#define SCREE_STATE_SUFFIX ".state"

typedef struct scree_training scree_training;

typedef enum scree_training_end {
    SCREE_TRAINING_FINISHED = 0,
    SCREE_TRAINING_INTERRUPTED = 1,
    SCREE_TRAINING_DIVERGED = 2 /* the loss or a weight became NaN or infinite */
} scree_training_end;

typedef struct scree_epoch {
    size_t number;  /* from 1 */
    double loss;    /* the mean over the samples, as each was trained on */
    double seconds; /* of its steps alone */
    bool is_validated;
    double val_loss, val_accuracy; /* else NaN; so is the accuracy, if the targets are no classes */
} scree_epoch;

/* A resumed run counts from the start of the first. */
typedef struct scree_training_summary {
    scree_training_end end;
    size_t epoch_count;
    uint64_t steps;       /* a divergence was found at the last */
    uint64_t kept_steps;  /* those that the model's weights have had */
    const char *math;     /* that was really used */
    const char *cause;    /* of a divergence, or "" */
    const char *notes;    /* whole lines for the user, or "" */
    const char *warnings; /* whole lines, as in an error's report, or "" */
    bool has_kept;        /* the model has the run's weights, even if kept_steps is 0 */
} scree_training_summary;

/* Goes on from the model's weights, and leaves it the last good ones: those of the interruption, or
 * else of a whole epoch. `output` gets each such checkpoint. `val_x` and `val_y` may be NULL.
 * Options: optimizer, lr, momentum, batch, curvature-batch, epochs, shuffle, seed, precision, math,
 * pretrain and the rbm- ones, output, resume, and the progress callback. */
SCREE_API scree_status scree_train(scree_training **out, scree_model *model, scree_device *device,
                                   const scree_tensor *x, const scree_tensor *y,
                                   const scree_tensor *val_x, const scree_tensor *val_y,
                                   const scree_options *options, scree_error **error);
SCREE_API const scree_training_summary *scree_training_describe(const scree_training *training);

/* NULL past the last. */
SCREE_API const scree_epoch *scree_training_epoch(const scree_training *training, size_t index);
SCREE_API void scree_training_free(scree_training *training);

/* ---- Curvatures: products with the Gauss-Newton matrix of a model's mean loss ---- */

typedef struct scree_curvature scree_curvature;

/* Copies the weights, and reads x and y as training does. All but the options must outlive it.
 * Dropout is on, with the masks that the seed gives to a first step over the samples in order.
 * Options: precision, math, seed. */
SCREE_API scree_status scree_curvature_create(scree_curvature **out, scree_model *model,
                                              scree_device *device, const scree_tensor *x,
                                              const scree_tensor *y, const scree_options *options,
                                              scree_error **error);

/* `direction` is a vector with an element for each weight: the tensors of scree_model_weight_info
 * in turn. The product is another, in the precision's type. An interrupted call succeeds, with no
 * tensor. Options: the progress callback. */
SCREE_API scree_status scree_curvature_multiply(scree_tensor **out, scree_curvature *curvature,
                                                const scree_tensor *direction,
                                                const scree_options *options, scree_error **error);
SCREE_API void scree_curvature_free(scree_curvature *curvature);

#ifdef __cplusplus
}
#endif

#endif
