/* What is known of a fit before it meets its data; and its terms, row by row, on the host. */
#ifndef SCREE_FIT_MODEL_H
#define SCREE_FIT_MODEL_H

#include "ir/evaluate.h"
#include "ir/fit_terms.h"
#include "optim/box.h"

#define MAX_FIT_VARIABLES 500

struct model {
    struct problem *problem;
    struct box box;
    size_t n, free_count; /* of variables, and of those that their bounds do not fix */
    size_t fits, columns;
    size_t equalities, inequalities; /* among the constraints */

    bool *linear; /* by variable, as find_linear_variables has it */
    bool any_linear, all_linear;
    bool *explains;      /* by column: it stands on the side of the variables */
    size_t measured;     /* a column on the other side, if there is one */
    bool reads_all_rows; /* a row's terms hold a sum over the data */

    node_list outputs; /* for each fit, the slopes and then the parts */
    double host_work;  /* for a row */
};

/* Free it either way. */
bool model_make(struct model *model, struct problem *problem, double start_low, double start_high,
                struct error *error);
void model_free(struct model *model);

static inline size_t term_width(const struct model *model)
{
    return model->n + TERM_PART_COUNT;
}

/* Whether so many residuals can determine the variables. */
static inline bool are_enough(const struct model *model, double terms)
{
    return terms > 0 && terms + (double)model->equalities >= (double)model->free_count;
}

/* One thread's evaluator. */
struct row_evaluator {
    const struct model *model;
    struct evaluator *evaluator;
    double *terms, **outputs;
};

/* False if memory ran out. Free it either way. It changes the graph, so one thread makes them all.
 */
bool row_evaluator_make(struct row_evaluator *rows, const struct model *model);
void row_evaluator_free(struct row_evaluator *rows);

/* For each fit, term_width numbers, which last until the next call. */
const double *evaluate_row(struct row_evaluator *rows, const double *x, const double *row);

#endif
