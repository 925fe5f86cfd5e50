/* What the parts of one search share. */
#ifndef SCREE_OPTIM_SEARCHING_H
#define SCREE_OPTIM_SEARCHING_H

#include "optim/census/census.h"
#include "optim/plan.h"

struct search {
    const struct search_options *options;
    struct device *device;
    struct search_goal goal;
    struct plan plan;
    struct watch watch;
    struct census census;
    struct search_result *result;
    int32_t steps;      /* the most that a start was given */
    double descended;   /* the seconds that the descents took */
    bool out_of_budget; /* the default work ran out while more was still paying */
};

/* Each runs its methods' descents, gives the census their end points, and sets the result's counts.
 */
bool run_waves(struct search *search, struct error *error);
bool run_rounds(struct search *search, struct error *error);

/* The greatest value of the objective that counts as reaching the target; NaN if there is none. */
double search_target(const struct search *search);

/* Adds the best value so far to the result's history. False if memory ran out. */
bool record_best(struct search *search, double value);

/* Whether the first start is the user's guess. */
bool starts_from_guess(const struct search *search);

/* Whether later starts are hops from the ends of earlier ones. */
static inline bool search_hops(const struct search *search)
{
    return search->options->method == METHOD_AUTO && !search->options->initial;
}

static inline bool most_diverged(const struct search_result *result)
{
    return 2 * result->diverged > result->starts - result->undefined;
}

#endif
