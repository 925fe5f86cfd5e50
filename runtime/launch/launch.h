/* What every kernel needs on its way to a device. */
#ifndef SCREE_LAUNCH_LAUNCH_H
#define SCREE_LAUNCH_LAUNCH_H

#include "codegen/target.h"
#include "device/device.h"
#include "ir/problem.h"
#include "support/sizes.h"

/* `lanes` is 0 for the device's own. Fails if f64 is wanted and the device has none. */
bool choose_target(struct target *target, const struct device *device, bool f64, int lanes,
                   struct error *error);

void add_skeleton(struct text *source, const char *path);
void add_define(struct text *source, const char *name, size_t value);

/* For a list of names, as in optim/layout.h: `{ LIST(NAMED) }`. */
struct named_value {
    const char *name;
    size_t value;
};
#define NAMED(name) { #name, name },
void add_defines(struct text *source, const struct named_value *values, size_t count);

/* Frees the source. */
bool build_source(struct program **out, struct device *device, const struct target *target,
                  struct text *source, struct error *error);

/* On a CPU it is 1, since each work-item of a group has its private arrays on one stack. */
size_t choose_group_size(const struct device *device, const struct kernel *kernel);

bool upload_reals(struct buffer **out, struct device *device, bool f64, const double *values,
                  size_t count, struct error *error);

bool create_cleared(struct buffer **out, struct device *device, size_t bytes, struct error *error);

/* Fails, naming the first constant or param that f32 would turn into 0 or infinity. */
bool problem_fits_float(struct problem *problem, node_id objective, struct error *error);

static inline size_t real_size(bool f64)
{
    return f64 ? sizeof(double) : sizeof(float);
}

#endif
