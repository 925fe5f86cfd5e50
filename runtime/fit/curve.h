/* What a picture of one `fit` statement needs: some of the data, and the model beside it. */
#ifndef SCREE_FIT_CURVE_H
#define SCREE_FIT_CURVE_H

#include "io/dataset.h"
#include "ir/problem.h"

enum across { ACROSS_COLUMN, ACROSS_MODEL, ACROSS_ROW };

struct curve {
    bool measured_on_left;
    enum across kind;
    size_t column; /* for ACROSS_COLUMN, the only one that the model reads */
    bool is_logarithmic;

    /* For each of the rows that count, or of a sample of them. */
    size_t count;
    bool is_sample, has_outliers;
    double *across, *measured, *residual; /* measured less model, times the root of the weight */

    size_t line_count;
    double *line_across, *line_model;
};

/* `x` is NULL for the data alone. Free `across`, which holds all the arrays, either way. */
bool curve_make(struct curve *curve, struct problem *problem, const struct dataset *data,
                size_t set, size_t statement, const double *x, struct error *error);

#endif
