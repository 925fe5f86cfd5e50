/* A stack of restricted Boltzmann machines on a device, which learn by contrastive divergence. */
#ifndef SCREE_NN_BOLTZMANN_H
#define SCREE_NN_BOLTZMANN_H

#include "nn/engine.h"

struct boltzmann {
    struct problem stack;  /* a network of sigmoid dense layers, one for each machine */
    struct engine *engine; /* its parameters are those layers', and then their visible biases */
};

/* For the first `layers` dense layers of `network`, which have only dropout among them. Of `like`,
 * the math, precision, rows and kernels count. Free it even after a failure, and do not move it. */
bool boltzmann_create(struct boltzmann *machines, struct device *device,
                      const struct network *network, size_t layers, struct engine_request like,
                      struct error *error);
void boltzmann_free(struct boltzmann *machines);

/* Queues one step for one machine, with this many rounds of Gibbs sampling. The step's number keys
 * their random numbers. */
bool boltzmann_step(struct boltzmann *machines, size_t layer, size_t rounds,
                    const struct resident *data, const struct step_request *step,
                    struct error *error);

#endif
