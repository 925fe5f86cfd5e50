/* One long data set on the device, with its rows shared among the work-items. */
#ifndef SCREE_FIT_LONG_SET_H
#define SCREE_FIT_LONG_SET_H

#include "fit/linear.h"
#include "fit/program.h"

struct long_set {
    const struct model *model;
    const struct dataset *data;
    struct device *device;
    struct fit_program program;

    size_t items, piece_rows;
    struct buffer **pieces; /* the last takes in turn all that the device has no room to keep */
    size_t *held;           /* which piece each holds, counted from 1 */
    size_t piece_count, held_set;
    struct buffer *point, *results;
    double *staging;
};

/* The caller sets the first three fields. It needs f64. Close it either way. */
bool long_set_open(struct long_set *set, int lanes, struct error *error);
void long_set_close(struct long_set *set);

/* Adds all the rows of data set `number`, at x. */
bool long_set_add_rows(struct long_set *set, size_t number, const double *x,
                       struct linear_model *linear, struct error *error);

#endif
