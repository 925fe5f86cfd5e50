/* Readies a round's jobs for the devices, shares them among the crew's pools, and reads their ends.
 */
#ifndef SCREE_OPTIM_DISPATCH_H
#define SCREE_OPTIM_DISPATCH_H

#include "optim/rounds/pool.h"
#include "optim/searching.h"

struct dispatch {
    struct search *search;
    struct text source;
    struct pool_shape shape;
    struct side *bounds; /* as the devices have them */
    double tolerance;
    struct pool pool; /* the leader's own */
};

/* pool_program.c. Sets all of the shape but `most_jobs`. */
bool write_pool_program(struct text *source, struct pool_shape *shape, struct search *search,
                        struct error *error);

/* Writes the kernel, in the plan's precision. Close it either way. */
bool dispatch_plan(struct dispatch *dispatch, struct search *search, struct error *error);

/* Opens the pools, for rounds of up to `jobs`. */
bool dispatch_open(struct dispatch *dispatch, size_t jobs, struct error *error);
void dispatch_close(struct dispatch *dispatch);

/* Replaces each job by its end, with a violation of 0 where that is feasible or looks like a root.
 * If the watch says to stop, *count becomes the number of jobs before the first that had not begun.
 */
bool dispatch_run(struct dispatch *dispatch, double *jobs, size_t *count, int32_t max_steps,
                  struct error *error);

#endif
