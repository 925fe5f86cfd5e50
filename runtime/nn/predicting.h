/* Predictions, by an engine with no loss. */
#ifndef SCREE_NN_PREDICTING_H
#define SCREE_NN_PREDICTING_H

#include "nn/engine.h"

/* Sends these rows of `x` a batch at a time, and gives the outputs as floats or doubles. */
bool engine_predict(struct engine *engine, const struct examples *examples, size_t first_row,
                    size_t rows, void *out, struct error *error);

#endif
