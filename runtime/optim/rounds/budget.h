/* Sizes a search's rounds, and says when more would not pay. It counts work and never reads a
 * clock, so that a search can be repeated; its seconds are those of a model of the device. */
#ifndef SCREE_OPTIM_BUDGET_H
#define SCREE_OPTIM_BUDGET_H

#include "optim/rounds/pool.h"
#include "optim/rounds/tribes.h"

struct budget {
    const struct search *search;
    double step_seconds;    /* for a step of one descent, among many */
    double latency_seconds; /* and alone */
    double job_seconds;     /* on the host */
    double spent, limit;
    double host_work; /* the goal's, as last counted */

    size_t round_size, tribes;
    int32_t steps, most_steps; /* for a descent in the next round; and in any */

    bool cuts_short; /* the limit on steps follows the descents, and is not the user's */

    double spent_at_gain;
    uint64_t starts_at_gain;
};

void budget_plan(struct budget *budget, const struct search *search,
                 const struct pool_shape *shape);

/* Counts a round that has ended, and sets the next one's steps. */
void budget_charge(struct budget *budget, const double *jobs, size_t count, bool gained);

/* The seconds that the host may spend on what looks like a root in the next round. */
double budget_for_roots(const struct budget *budget);

bool budget_is_content(const struct budget *budget, struct poll poll);

#endif
