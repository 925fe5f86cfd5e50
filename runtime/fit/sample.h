/* The rows that stand for a long data set in a search. */
#ifndef SCREE_FIT_SAMPLE_H
#define SCREE_FIT_SAMPLE_H

#include "fit/model.h"
#include "io/dataset.h"

/* Chooses at most `most` rows, spread over those with no NaN and some weight. Returns how many,
 * which is at least 1. `row` is room for one. */
size_t choose_sample(size_t *chosen, size_t most, struct row_evaluator *rows,
                     const struct dataset *data, size_t set, double *row);

#endif
