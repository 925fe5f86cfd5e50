/* What every kernel of an objective needs on its way to a device. */
#ifndef SCREE_OPTIM_LAUNCH_H
#define SCREE_OPTIM_LAUNCH_H

#include "codegen/target.h"
#include "device/device.h"
#include "optim/box.h"

/* `lanes` is 0 for the device's own. Fails if f64 is wanted and the device has none. */
bool choose_target(struct target *target, const struct device *device, bool f64, int lanes,
                   struct error *error);

void add_skeleton(struct text *source, const char *path);
void add_define(struct text *source, const char *name, size_t value);

/* For a list of names, as in layout.h: `{ LIST(NAMED) }`. */
struct named_value {
    const char *name;
    size_t value;
};
#define NAMED(name) { #name, name },
void add_defines(struct text *source, const struct named_value *values, size_t count);

/* What the skeletons of a search need first: the names of layout.h, and kernels/optim/common.cl. */
void add_search_prelude(struct text *source);

/* Frees the source. */
bool build_source(struct program **out, struct device *device, const struct target *target,
                  struct text *source, struct error *error);

/* On a CPU it is 1, since each work-item of a group has its private arrays on one stack. */
size_t choose_group_size(const struct device *device, const struct kernel *kernel);

bool upload_reals(struct buffer **out, struct device *device, bool f64, const double *values,
                  size_t count, struct error *error);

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

bool create_cleared(struct buffer **out, struct device *device, size_t bytes, struct error *error);

/* Fails, naming the first constant or param that f32 would turn into 0 or infinity. */
bool problem_fits_float(struct problem *problem, node_id objective, struct error *error);

static inline size_t real_size(bool f64)
{
    return f64 ? sizeof(double) : sizeof(float);
}

static inline size_t divide_up(size_t count, size_t size)
{
    return count / size + (count % size != 0);
}

static inline size_t round_up(size_t count, size_t size)
{
    return divide_up(count, size) * size;
}

static inline size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
