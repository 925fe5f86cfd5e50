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

struct layer_class {
    bool multiplies; /* it reads and writes through products, not through functions of rows */

    /* NULL if it has no weights. False if memory ran out. */
    bool (*list_parameters)(parameter_list *list, const struct layer *layer, size_t number);

    layer_pass *forward;  /* from the input to the output */
    layer_pass *backward; /* from the output's delta to the input's */
    layer_pass *gradient; /* from the output's delta to its weights; NULL if it has none */

    /* In place of the passes, for a layer that only scales each element while training: adds
     * a statement to the function that stores the value before it. See kernels/nn/value.cl. */
    void (*mask)(const struct author *author, const struct layer *layer, size_t number,
                 struct text *out);
};

extern const struct layer_class dense_class, dropout_class, softmax_class;

const struct layer_class *class_of(const struct layer *layer);

/* `parameter` lacks its name, layer and count. */
bool add_parameter(parameter_list *list, const struct layer *layer, size_t number,
                   const char *suffix, struct parameter parameter);

#endif
