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

/* Row-major, a row a point. `gradients` and `hessians` may be NULL. */
struct points {
    size_t rows;
    const double *x;
    double *values, *gradients, *hessians;
    bool on_host; /* set where the device did not do it */

    /* May be NULL. It is called between pieces of the work, and returns false to interrupt it. */
    bool (*progress)(void *context, size_t rows_done);
    void *context;
    bool interrupted;
};

/* For a `progress` that may be NULL. False once the work is interrupted. */
static inline bool points_go_on(struct points *points, size_t rows_done)
{
    if (points->progress && !points->progress(points->context, rows_done))
        points->interrupted = true;
    return !points->interrupted;
}

bool evaluate_points(struct problem *problem, struct device *device,
                     const struct points_options *options, struct points *points,
                     struct error *error);

/* The same, again and again with one kernel, which is built at the first run that needs it. Each
 * run takes the problem's params as they are then. With automatic precision, the host takes the
 * runs that it can finish before a launch would. The problem and the device must outlive it. */
struct points_runner;

bool points_runner_create(struct points_runner **out, struct problem *problem,
                          struct device *device, const struct points_options *options, bool hessian,
                          struct error *error);
bool points_runner_run(struct points_runner *runner, struct points *points, struct error *error);
void points_runner_free(struct points_runner *runner);

#endif
