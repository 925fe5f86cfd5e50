#include "fit/sample.h"

#include "support/sizes.h"

static bool has_weight(struct row_evaluator *rows, const double *x, const double *row)
{
    const struct model *model = rows->model;
    const double *terms = evaluate_row(rows, x, row);
    for (size_t k = 0; k < model->fits; k++)
        if (terms[k * term_width(model) + model->n + TERM_COUNTS] != 0)
            return true;
    return false;
}

size_t choose_sample(size_t *chosen, size_t most, struct row_evaluator *rows,
                     const struct dataset *data, size_t set, double *row)
{
    /* So that only a weight that the data alone decides can be 0. */
    double unknown[MAX_FIT_VARIABLES];
    for (size_t i = 0; i < rows->model->n; i++)
        unknown[i] = NAN;
    size_t length = dataset_rows(data, set);
    chosen[0] = 0;
    for (size_t tries = most;; tries = lesser(2 * tries, length)) {
        size_t count = 0;
        for (size_t k = 0; k < tries && count < most; k++) {
            size_t at = sampled_row(k, tries, length);
            if (dataset_gather(data, set, at, 1, row) && has_weight(rows, unknown, row))
                chosen[count++] = at;
        }
        if (2 * count > most || tries == length)
            return count ? count : 1;
    }
}
