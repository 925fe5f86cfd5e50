/* What the API's files on networks share. */
#ifndef SCREE_API_MODEL_H
#define SCREE_API_MODEL_H

#include "api/handles.h"
#include "train/examples.h"
#include "train/pace.h"
#include "train/weights.h"

struct scree_model {
    scree_problem *network;
    scree_problem *loss;    /* NULL unless it overrides the network's */
    char *defines, *params; /* as in a recipe */
    struct weights weights;
    struct tensor_description *parts; /* of each tensor of weights */
    struct text warnings;
    scree_model_info info;
};

struct source_bytes {
    const char *name, *bytes; /* `bytes` is NULL if there is no source */
    size_t length;
};

/* model_sources.c: sets the problems, the defines and the params. The options' loss and values
 * override those that are `stored`. */
scree_status model_compile(scree_model *model, struct source_bytes network,
                           const struct recipe *stored, const scree_options *options,
                           scree_error **error);

struct recipe model_recipe(const scree_model *model);

/* Call it when the weights have changed. */
void model_describe(scree_model *model);
void describe_weights(scree_model *model); /* its part in model_weights.c */

/* `role` names it in messages, if no file does. `tensor` may be NULL. */
struct given_tensor given_tensor(const scree_tensor *tensor, const char *role);

/* train.c. Both read `options`, which must outlive the pace. */
struct settings options_settings(const scree_options *options);
struct pace options_pace(scree_options *options);

#endif
