/* Settles all that a search's options leave open. */
#ifndef SCREE_OPTIM_PLAN_H
#define SCREE_OPTIM_PLAN_H

#include "optim/goal.h"
#include "optim/search.h"

struct plan {
    enum method method;
    bool f64;
    uint64_t starts;       /* UINT64_MAX where only time ends the search */
    uint64_t usual_starts; /* how many the device takes in its stride */
    int32_t steps;
    double learning_rate, momentum, tolerance;
    double decay; /* of the rate, at each step */
};

bool plan_search(struct plan *plan, struct search_goal *goal, const struct device_info *device,
                 const struct search_options *options, struct error *error);

/* A low guess at how many instructions the device does in a second, over all its lanes. */
double guess_speed(const struct device_info *device);

#endif
