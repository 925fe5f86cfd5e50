/* Pre-trains a network's first layers as restricted Boltzmann machines, from the bottom up. */
#ifndef SCREE_TRAIN_PRETRAIN_H
#define SCREE_TRAIN_PRETRAIN_H

#include "train/examples.h"
#include "train/pace.h"
#include "train/settings.h"

/* Counts the sigmoid dense layers that the network begins with, dropout aside. Fails if there is
 * none, and adds a note if they are not all that have weights. */
bool count_rbm_layers(size_t *count, const struct problem *network,
                      const parameter_list *parameters, struct text *notes, struct error *error);

/* A machine takes its inputs as probabilities. */
bool check_inputs_suit_rbm(const struct examples *examples, const struct given_tensor *x,
                           struct error *error);

struct pretraining {
    struct device *device;
    const struct network *network;
    const parameter_list *parameters;
    size_t layers;
    const struct train_plan *plan;
    const struct examples *examples;
    const struct resident *data;
    struct engine *engine; /* the run's: it has the first weights, and gets the new ones */
    struct pace *pace;     /* an interruption leaves the weights unfit to keep */
};

bool pretrain(const struct pretraining *job, struct error *error);

#endif
