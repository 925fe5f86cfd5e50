/* A network's weights, named and shaped as in PyTorch. */
#ifndef SCREE_NN_PARAMETERS_H
#define SCREE_NN_PARAMETERS_H

#include "io/tensor.h"
#include "ir/network.h"

struct parameter {
    char *name; /* such as fc1.weight */
    size_t layer;
    int rank;
    size_t shape[4], count;
    size_t fan_in; /* of its layer's units, which sets the scale of the first weights */
};

typedef LIST(struct parameter) parameter_list;

/* In the order of the layers. Free the list even after a failure. */
bool parameters_list(parameter_list *list, const struct network *network, struct error *error);
void parameters_free(parameter_list *list);

#endif
