/* Evaluates a problem at given points, with the generated kernels. */
#ifndef SCREE_OPTIM_POINTS_H
#define SCREE_OPTIM_POINTS_H

#include "codegen/target.h"
#include "device/device.h"
#include "ir/problem.h"

struct points_options {
    enum precision precision; /* automatic is f64, on the host if the device has none */
    int lanes;                /* 0 for the device's own */
};

/* Row-major, a row a point. `hessians` may be NULL. */
struct points {
    size_t rows;
    const double *x;
    double *values, *gradients, *hessians;
    bool on_host; /* set where the device could not do it */
};

bool evaluate_points(struct problem *problem, struct device *device,
                     const struct points_options *options, struct points *points,
                     struct error *error);

#endif
