/* Builds the kernels of a fit. */
#ifndef SCREE_FIT_PROGRAM_H
#define SCREE_FIT_PROGRAM_H

#include "device/device.h"
#include "fit/model.h"
#include "io/dataset.h"

/* Beyond this, a descent's matrices would not fit in private memory. */
#define MAX_KERNEL_VARIABLES 64
#define FACTOR_BLOCK_ROWS 8

enum fit_kernel { KERNEL_DESCEND, KERNEL_FACTOR };

struct fit_program {
    /* The caller sets these. */
    bool f64;
    bool shares; /* the columns that all sets share are sent once, and not with each */

    struct program *program;
    struct kernel *kernel;
    struct buffer *params, *box, *shared;
    size_t lanes, group_size;
    size_t own_columns;
    bool stores_f64;
    double row_work, step_work; /* in instructions: for each row, and beside the rows */
};

/* `lanes` is 0 for the device's own. Free it either way. */
bool fit_program_build(struct fit_program *program, enum fit_kernel kernel,
                       const struct model *model, const struct dataset *data, struct device *device,
                       int lanes, struct error *error);
void fit_program_free(struct fit_program *program);

static inline bool is_own_column(const struct fit_program *program, const struct dataset *data,
                                 size_t column)
{
    return !program->shares || !dataset_shares(data, column);
}

#endif
