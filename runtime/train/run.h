/* What train.c sets up, and epochs.c works with. */
#ifndef SCREE_TRAIN_RUN_H
#define SCREE_TRAIN_RUN_H

#include "train/hessian_free.h"
#include "train/keeper.h"
#include "train/pretrain.h"
#include "train/train.h"

struct run {
    const struct train_request *request;
    struct train_result *result;
    struct train_plan plan;
    struct run_identity identity;
    struct pace pace;

    struct examples data, validation;
    bool has_accuracy;
    size_t batch; /* in samples; no more than there are */
    uint64_t steps_per_epoch;

    struct engine *engine;
    struct resident *resident_data, *resident_validation; /* the latter may be NULL */
    struct keeper keeper;
    struct hessian_free hessian_free; /* its solver is NULL for another optimizer */
    bool has_warned_of_curvature, has_noted_stall;
    unsigned idle_steps;      /* of hessian-free, in a row */
    size_t pretrained_layers; /* 0 unless they are still to be pre-trained */

    struct run_position position;
    size_t slice; /* of steps */

    bool has_lost_ranks; /* while it reported, which cannot fail */
    struct error loss_of_ranks;
};

/* Goes on from the position until the run ends, in any of its ways. */
bool run_epochs(struct run *run, struct error *error);

#endif
