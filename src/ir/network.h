/* What the `input` and `layer` statements of a source describe. */
#ifndef SCREE_IR_NETWORK_H
#define SCREE_IR_NETWORK_H

#include "ir/graph.h"

enum layer_kind {
    LAYER_DENSE,
    LAYER_DROPOUT,
    LAYER_SOFTMAX,
    LAYER_CONV,
    LAYER_MAXPOOL,
    LAYER_AVGPOOL,
    LAYER_LSTM,
    LAYER_KIND_COUNT
};

enum direction { DIRECTION_FORWARD, DIRECTION_REVERSE, DIRECTION_BOTH };

/* Of one sample, or of one step of a sequence: features, or channels, height and width. */
struct row_shape {
    int rank;
    uint32_t extent[3];
    uint32_t size; /* their product */
};

/* A square that slides over an image, which has `padding` zeros on each side. */
struct window {
    uint32_t size, stride, padding;
};

struct layer {
    char *name;
    enum layer_kind kind;
    struct span span;
    struct row_shape input, output;

    /* Of dense and conv: a function of element 0 of node_input(INPUT_VARIABLES, 1), which may read
     * the params. NO_NODE is the identity. */
    node_id activation;
    double rate;          /* of dropout: at least 0, and less than 1 */
    struct window window; /* of conv and the pools */

    /* Of lstm. With both directions, the output is the forward units and then the reverse ones. */
    uint32_t units;
    enum direction direction;
    bool has_peepholes;
};

struct network {
    struct row_shape input;
    bool is_sequence;
    struct span input_span;
    LIST(struct layer) layers; /* none, in a source that is no network */
};

static inline const struct row_shape *network_output(const struct network *network)
{
    return &network->layers.items[network->layers.count - 1].output;
}

#endif
