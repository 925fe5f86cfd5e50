/* A network's outputs, a slice of rows or a load of sequences at a time, so that memory does not
 * grow with the inputs. */
#ifndef SCREE_TRAIN_PREDICT_H
#define SCREE_TRAIN_PREDICT_H

#include "io/tensor_writer.h"
#include "nn/conveyor.h"
#include "train/examples.h"
#include "train/input_scale.h"
#include "train/pace.h"

/* For one tensor of inputs. */
struct prediction {
    struct given_tensor x;
    char role[24]; /* its name, if no file gives it one */
    void *out;     /* either of these may be NULL */
    const char *path;

    /* predictions_lay_out sets these. */
    struct examples examples;
    struct tensor layout; /* of the outputs */

    bool warned_of_scale, warned_of_outputs;
};

struct predictions {
    struct device *device;
    struct engine *engine;
    struct conveyor *conveyor;
    const struct network *network;
    bool f64, gives_logits;
    enum input_scale trained_on;
    struct text *warnings;
    struct pace *pace;
    struct prediction *items;
    size_t count;
};

bool predictions_lay_out(struct predictions *all, struct error *error);

/* Fills each `out` and writes each `path`; or stops if the pace is interrupted. */
bool predictions_run(struct predictions *all, struct error *error);

/* Instead, hands over the outputs where they lie. A sequence's owner is its prediction's index. */
bool predictions_convey(struct predictions *all, struct receiver receiver, struct error *error);

#endif
