/* A part of scree.h: networks, and their outputs. */
#ifndef SCREE_MODELS_H
#define SCREE_MODELS_H

#include "tensors.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Models: a network, its loss and its weights ---- */

typedef struct scree_model scree_model;

typedef struct scree_model_info {
    const char *warnings; /* whole lines, as in an error's report, or "" */
    size_t weight_count;
    bool is_untrained; /* its weights are still those that the seed drew */
} scree_model_info;

/* From a network's source, as for a problem. Options: define, param, loss, seed. */
SCREE_API scree_status scree_model_parse(scree_model **out, const char *name, const char *source,
                                         size_t length, const scree_options *options,
                                         scree_error **error);

/* From a source or a model file, whose values the options override. A file of weights may be
 * mapped, so it must not be changed in place while the model lives. */
SCREE_API scree_status scree_model_read(scree_model **out, const char *path,
                                        const scree_options *options, scree_error **error);

/* From safetensors, with PyTorch's names and shapes. A failure leaves the model as it was. There
 * are no options. */
SCREE_API scree_status scree_model_read_weights(scree_model *model, const char *path,
                                                const scree_options *options, scree_error **error);

/* A model file, which appears only when complete. There are no options. */
SCREE_API scree_status scree_model_write(scree_model *model, const char *path,
                                         const scree_options *options, scree_error **error);
SCREE_API const scree_model_info *scree_model_describe(const scree_model *model);

/* Each tensor of weights, in the order of the layers, with PyTorch's name and shape. All are f32,
 * or all f64. NULL past the last. */
SCREE_API const scree_tensor_info *scree_model_weight_info(const scree_model *model, size_t index);

/* Both copy. Setting a tensor of f64 widens the others. A failure leaves the model as it was. */
SCREE_API scree_status scree_model_get_weight(scree_tensor **out, scree_model *model,
                                              const char *name, scree_error **error);
SCREE_API scree_status scree_model_set_weight(scree_model *model, const char *name,
                                              const scree_tensor *tensor, scree_error **error);
SCREE_API void scree_model_free(scree_model *model);

/* ---- Predictors: a model's weights on a device ---- */

typedef struct scree_predictor scree_predictor;

typedef struct scree_predictor_info {
    const char *math, *notes; /* as in a training's summary */
    const char *warnings;     /* likewise, of the latest prediction; they last until the next */
} scree_predictor_info;

/* Copies the weights. The model and the device must outlive it. Options: precision, math. */
SCREE_API scree_status scree_predictor_create(scree_predictor **out, scree_model *model,
                                              scree_device *device, const scree_options *options,
                                              scree_error **error);
SCREE_API const scree_predictor_info *scree_predictor_describe(const scree_predictor *predictor);

/* With `out` NULL the outputs go only to `output`, and are never all in memory. An interrupted call
 * succeeds, with no tensor and no file. Options: output, and the progress callback. */
SCREE_API scree_status scree_predict(scree_tensor **out, scree_predictor *predictor,
                                     const scree_tensor *x, const scree_options *options,
                                     scree_error **error);

/* The same for `count` inputs, whose sequences run together whatever their lengths. `outs` and
 * `paths` have a place for each, and one of the two may be NULL. Files that were complete before an
 * interruption or a failure stay. Options: the progress callback. */
SCREE_API scree_status scree_predict_each(scree_tensor **outs, scree_predictor *predictor,
                                          scree_tensor *const *xs, const char *const *paths,
                                          size_t count, const scree_options *options,
                                          scree_error **error);
SCREE_API void scree_predictor_free(scree_predictor *predictor);

#ifdef __cplusplus
}
#endif

#endif
