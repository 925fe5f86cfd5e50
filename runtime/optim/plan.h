/* Settles all that a search's options leave open. */
#ifndef SCREE_OPTIM_PLAN_H
#define SCREE_OPTIM_PLAN_H

#include "optim/survey.h"

struct plan {
    enum method method; /* never METHOD_AUTO */
    bool f64;
    struct survey survey;

    /* For the first-order methods. The others go in rounds, and size each by the last. */
    uint64_t starts;       /* UINT64_MAX where only time ends the search */
    uint64_t usual_starts; /* how many the device takes in its stride */
    int32_t steps;
    double learning_rate, momentum, tolerance;
};

static inline bool is_second_order(enum method method)
{
    return method == METHOD_BFGS || method == METHOD_LM;
}

bool plan_search(struct plan *plan, struct search_goal *goal, const struct device_info *device,
                 const struct search_options *options, struct error *error);

/* A low guess at how many instructions the device does in a second, over all its lanes. */
double guess_speed(const struct device_info *device);

#endif
