/* A network's outputs, a slice of rows at a time, so that memory does not grow with the inputs. */
#ifndef SCREE_TRAIN_PREDICT_H
#define SCREE_TRAIN_PREDICT_H

#include "io/tensor_writer.h"
#include "train/examples.h"
#include "train/input_scale.h"
#include "train/pace.h"

struct prediction {
    struct engine *engine;
    const struct network *network;
    bool f64;
    struct given_tensor x;
    enum input_scale trained_on;
    struct text *warnings;

    /* prediction_lay_out sets these. */
    struct examples examples;
    struct tensor layout; /* of the outputs */

    bool warned_of_scale, warned_of_outputs;
};

bool prediction_lay_out(struct prediction *prediction, struct error *error);

/* Fills `out` and adds to `writer`, either of which may be NULL; or stops if `pace` is interrupted.
 */
bool prediction_run(struct prediction *prediction, void *out, struct tensor_writer *writer,
                    struct pace *pace, struct error *error);

#endif
