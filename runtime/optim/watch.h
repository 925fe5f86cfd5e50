/* A search's clock: reports its progress, and hears when it is to stop. */
#ifndef SCREE_OPTIM_WATCH_H
#define SCREE_OPTIM_WATCH_H

#include "launch/slice.h"
#include "optim/search.h"

struct watch {
    const struct search_options *options;
    double began, last_report; /* `began` moves on by the time that builds take */
    double build_seconds;
    double fraction; /* of the work that is done */
    uint64_t starts; /* finished */
    bool interrupted, out_of_time;
};

struct watch watch_start(const struct search_options *options);

/* Counts the time from `since` as building, and not as searching. */
void watch_built(struct watch *watch, double since);
double watch_seconds(const struct watch *watch);

void watch_report(struct watch *watch);

/* These report, if it is time to. */
bool watch_is_interrupted(struct watch *watch);
bool watch_says_stop(struct watch *watch);

#endif
