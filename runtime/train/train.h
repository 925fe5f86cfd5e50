/* A training run, from the user's tensors and choices to weights and a record of each epoch. */
#ifndef SCREE_TRAIN_TRAIN_H
#define SCREE_TRAIN_TRAIN_H

#include "train/checkpoint.h"
#include "train/examples.h"
#include "train/pace.h"

#define MAX_COPY_BYTES (32U << 20)

struct train_request {
    struct device *device;
    struct cluster *ranks; /* which share each batch, and of which only the first may write */
    struct problem *network, *loss; /* may be the same */
    const struct recipe *recipe;
    struct weights *weights; /* the first; and afterwards the last good ones */

    struct given_pair data, validation; /* the latter's tensors may be NULL */
    struct settings settings;
    const char *output, *state_path; /* with `output` NULL, nothing is written */
    bool resume;
    size_t max_copy_bytes; /* a larger snapshot is not held in memory */
    struct pace pace;
};

enum train_end { TRAIN_FINISHED, TRAIN_INTERRUPTED, TRAIN_DIVERGED };

struct train_result {
    enum train_end end;
    epoch_list epochs; /* from the start of the run, however often it was resumed */
    uint64_t steps, kept_steps;
    bool has_kept; /* any weights, if only pre-trained ones */
    enum math_mode math;
    struct text cause;           /* of a divergence */
    struct text warnings, notes; /* only hessian-free adds any after the first step */
};

/* Free the result even after a failure. */
bool train(struct train_result *result, const struct train_request *request, struct error *error);
void train_result_free(struct train_result *result);

#endif
