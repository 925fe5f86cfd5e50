/* What the `input` and `layer` statements of a source describe. */
#ifndef SCREE_IR_NETWORK_H
#define SCREE_IR_NETWORK_H

#include "ir/graph.h"

enum layer_kind { LAYER_DENSE, LAYER_DROPOUT, LAYER_SOFTMAX, LAYER_KIND_COUNT };

/* Of one sample, or of one step of a sequence: features, or channels, height and width. */
struct row_shape {
    int rank;
    uint32_t extent[3];
    uint32_t size; /* their product */
};

struct layer {
    char *name;
    enum layer_kind kind;
    struct span span;
    struct row_shape input, output;

    /* Of a dense layer: a function of element 0 of node_input(INPUT_VARIABLES, 1), which may read
     * the params. NO_NODE is the identity. */
    node_id activation;
    double rate; /* of dropout: at least 0, and less than 1 */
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
