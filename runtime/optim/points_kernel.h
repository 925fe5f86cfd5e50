/* The device's half of evaluation at points. */
#ifndef SCREE_OPTIM_POINTS_KERNEL_H
#define SCREE_OPTIM_POINTS_KERNEL_H

#include "optim/points.h"

struct points_kernel;

/* The problem has variables. It and the device must outlive the kernel. */
bool points_kernel_create(struct points_kernel **out, struct problem *problem,
                          struct device *device, const struct target *target, bool hessian,
                          struct error *error);
bool points_kernel_run(struct points_kernel *job, struct points *points, struct error *error);
void points_kernel_free(struct points_kernel *job);

#endif
