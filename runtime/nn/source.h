/* The whole source of a network's program. */
#ifndef SCREE_NN_SOURCE_H
#define SCREE_NN_SOURCE_H

#include "nn/launches.h"

/* Counts the reals of workspace that it needs. Running out of memory sets out->failed. */
void write_network_source(const struct engine_request *request, const struct geometry *geometry,
                          const struct network_layout *layout, launch_list *launches,
                          size_t *workspace, struct text *out);

/* The kernels' params are the network's, and then those of a loss from another source. */
size_t first_loss_param(const struct engine_request *request);

#endif
