/* What a kernel of an objective is given: its prelude, params, data and box. */
#ifndef SCREE_OPTIM_INPUTS_H
#define SCREE_OPTIM_INPUTS_H

#include "launch/launch.h"
#include "optim/box.h"

/* What the skeletons of a search need first: the names of layout.h, and kernels/optim/common.cl. */
void add_search_prelude(struct text *source);

/* A problem's params and any data. */
struct objective_inputs {
    const double *params, *rows;
    size_t param_count, row_count, columns;
};
struct objective_inputs inputs_of(const struct problem *problem);

/* These two lay them out as codegen/objective.h says. */
bool upload_inputs(struct buffer **out, struct device *device, bool f64,
                   const struct objective_inputs *inputs, struct error *error);
bool upload_params(struct buffer **out, struct device *device, bool f64,
                   const struct problem *problem, struct error *error);

/* A column for each variable, and the rows of BOX_ROWS. */
bool upload_box(struct buffer **out, struct device *device, bool f64, const struct box *box,
                struct error *error);

#endif
