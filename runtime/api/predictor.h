/* What predicting and decoding share. */
#ifndef SCREE_API_PREDICTOR_H
#define SCREE_API_PREDICTOR_H

#include "api/model.h"
#include "train/predict.h"

struct scree_predictor {
    const scree_problem *network;
    struct device *device;
    struct engine *engine;
    struct conveyor *conveyor;
    bool f64, gives_logits;
    enum input_scale trained_on;
    struct text warnings, notes;
    scree_predictor_info info;
};

/* Lays the predictions out. Call predictor_end even after a failure. */
bool predictor_begin(struct predictions *all, scree_predictor *predictor, scree_tensor *const *xs,
                     size_t count, struct pace *pace, struct error *error);
void predictor_end(struct predictions *all, scree_predictor *predictor);

#endif
