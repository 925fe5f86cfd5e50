/* What the engine needs of each kind of layer. A kind is a file in layers/ and a row in layer.c. */
#ifndef SCREE_NN_LAYER_H
#define SCREE_NN_LAYER_H

#include "nn/stage.h"

struct placed_layer {
    const struct layer *layer;
    const struct value *input, *output;
    const struct placement *parameters; /* its own, in the order that it listed them */
};

/* Adds the stages of one pass. */
typedef void layer_pass(struct author *author, const struct placed_layer *placed);

/* What a layer needs for each row, beside its output and delta. */
struct room {
    size_t lines; /* its own, which begin as zeros */
    size_t tape;  /* reals, in whole packs; see kernels/nn/common.cl */
    size_t work;  /* multiplications going forward, beyond one for each weight */
};

struct layer_class {
    bool multiplies;   /* it reads and writes through products, not through functions of rows */
    bool off_chip;     /* it has no stages for STYLE_CHIP */
    bool is_recurrent; /* a row depends on the others of its sequence */

    /* NULL if it needs none. The geometry is not yet finished. */
    struct room (*measure)(const struct layer *layer, const struct engine_request *request,
                           const struct geometry *geometry);

    /* NULL if it has no weights. False if memory ran out. */
    bool (*list_parameters)(parameter_list *list, const struct layer *layer, size_t number);

    layer_pass *forward;  /* from the input to the output */
    layer_pass *backward; /* from the output's delta to the input's */
    layer_pass *gradient; /* from the output's delta to its weights; NULL if it has none */

    /* The R-operator: from the input's tangent, which is 0 unless it has a delta, and from the
     * direction to the output's. See tangents.h. NULL if it has none. */
    layer_pass *tangent;

    /* In place of the passes, for a layer that only scales each element while training: adds
     * a statement to the function that stores the value before it. See kernels/nn/value.cl.
     * That scales the value's slope too, and so is its R-operator. */
    void (*mask)(const struct author *author, const struct layer *layer, size_t number,
                 struct text *out);
};

extern const struct layer_class dense_class, dropout_class, softmax_class, conv_class,
    maxpool_class, avgpool_class, lstm_class;

const struct layer_class *class_of(const struct layer *layer);
bool is_recurrent(const struct network *network);

/* `parameter` lacks its name, layer and count. */
bool add_parameter(parameter_list *list, const struct layer *layer, size_t number,
                   const char *suffix, struct parameter parameter);

#endif
