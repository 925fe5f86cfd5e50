/* What a picture of one `fit` statement needs: some of the data, and the model beside it. */
#ifndef SCREE_FIT_CURVE_H
#define SCREE_FIT_CURVE_H

#include "io/dataset.h"
#include "ir/problem.h"

struct curve {
    bool measured_on_left;
    size_t column; /* the only one that the model reads; SIZE_MAX if it reads none or several */

    /* For each of an even sample of the rows that count. `across` is that column, or else the
     * model. */
    size_t count;
    bool is_sample;
    double *across, *measured, *residual; /* measured less model, times the root of the weight */

    size_t line_count;
    double *line_across, *line_model;
};

/* Free `across`, which holds all the arrays, either way. */
bool curve_make(struct curve *curve, struct problem *problem, const struct dataset *data,
                size_t set, size_t statement, const double *x, struct error *error);

#endif
