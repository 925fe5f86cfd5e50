/* Least squares over one data set, or over each of a batch. */
#ifndef SCREE_FIT_FIT_H
#define SCREE_FIT_FIT_H

#include "io/dataset.h"
#include "optim/search.h"

enum set_status { SET_CONVERGED, SET_NOT_CONVERGED, SET_UNDEFINED, SET_STATUS_COUNT };

/* What a fit adds to the result of a search. */
struct fit_result {
    uint64_t rows, rows_left_out;

    /* Of one data set's best point. NULL where there is none. */
    double *errors, *covariance;
    double freedom;

    /* Of a batch, unless it was interrupted. */
    double *table;
    size_t sets[SET_STATUS_COUNT];
};

/* A row of the table: the variables, their errors, the sum of squares and an enum set_status. */
static inline size_t fit_table_width(size_t variables)
{
    return 2 * variables + 2;
}

/* For a batch, `options->initial` has one row for all sets, or one for each. Finding no answer is
 * a status, not a failure. Only the first of `options->ranks` gets the results. Free both either
 * way. */
bool fit_run(struct problem *problem, const struct dataset *data, struct device *device,
             const struct search_options *options, struct search_result *found,
             struct fit_result *result, struct error *error);
void fit_result_free(struct fit_result *result);

/* Adds a line, if any were. */
void note_rows_left_out(uint64_t left_out, uint64_t rows, struct text *notes);

/* Makes one set's complete rows the problem's INPUT_DATA. There may be none. */
bool bind_rows(struct problem *problem, const struct dataset *data, size_t set,
               struct error *error);

#endif
