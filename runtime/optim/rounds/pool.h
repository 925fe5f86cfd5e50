/* A device's pool of second-order descents, which takes jobs and gives back their ends. */
#ifndef SCREE_OPTIM_POOL_H
#define SCREE_OPTIM_POOL_H

#include "optim/kit.h"
#include "optim/watch.h"

#define POOL_HISTORY 6                /* the steps that limited-memory BFGS keeps */
#define MAX_JOB_STEPS ((1 << 24) - 1) /* as many as an f32 can count */

struct pool_shape {
    size_t lanes, tile, rows; /* as in kernels/optim/pool.cl */
    double turn_work;         /* about how many instructions a turn takes */
    size_t job_width, most_jobs;
};

struct pool {
    struct device *device;
    struct pool_shape shape;
    bool f64;
    struct loaded_kit kit;
    struct kernel *relax;
    struct buffer *state, *jobs, *queue;
    size_t packs, held_jobs;
    double turns; /* that a launch should take */
};

/* Close it either way. */
bool pool_open(struct pool *pool, struct device *device, const struct kit *kit,
               const struct pool_shape *shape, struct error *error);
void pool_close(struct pool *pool);

/* Replaces each job by its end. If the watch says to stop, *count becomes the number of jobs that
 * had begun. */
bool pool_run(struct pool *pool, struct watch *watch, double *jobs, size_t *count,
              int32_t max_steps, struct error *error);

#endif
