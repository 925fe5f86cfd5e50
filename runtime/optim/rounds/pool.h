/* A device's pool of second-order descents, which takes a round of jobs and gives back their ends.
 */
#ifndef SCREE_OPTIM_POOL_H
#define SCREE_OPTIM_POOL_H

#include "optim/searching.h"

#define POOL_HISTORY 6                /* the steps that limited-memory BFGS keeps */
#define MAX_JOB_STEPS ((1 << 24) - 1) /* as many as an f32 can count */

struct pool_program {
    struct program *program;
    struct kernel *relax;
    size_t lanes, tile, rows; /* as in kernels/optim/pool.cl */
    double turn_work;         /* about how many instructions a turn takes */
};

struct pool {
    struct search *search;
    struct pool_program program;
    struct buffer *state, *jobs, *queue, *params, *box, *settings;
    struct side *bounds; /* as the device has them */
    size_t packs;
    double tolerance;
    double turns; /* that a launch should take */
};

/* Free `program` either way. */
bool pool_program_build(struct pool_program *out, struct search *search, struct error *error);

/* Builds the kernel, in the plan's precision. Close it either way. */
bool pool_open(struct pool *pool, struct search *search, struct error *error);
bool pool_reserve(struct pool *pool, size_t jobs, struct error *error);
void pool_close(struct pool *pool);

/* Replaces each job by its end, with a violation of 0 where that is feasible or looks like a root.
 * If the watch says to stop, *count becomes the number of jobs that had begun. */
bool pool_run(struct pool *pool, double *jobs, size_t *count, int32_t max_steps,
              struct error *error);

#endif
