/* What a search or a fit needs in order to run on several ranks or devices. */
#ifndef SCREE_API_SHARED_SEARCH_H
#define SCREE_API_SHARED_SEARCH_H

#include "api/handles.h"
#include "cluster/threads.h"

/* Fails unless this rank has the leader's job, and a device of its kind. */
bool check_same_search(const scree_device *device, const scree_problem *problem,
                       const struct search_options *options, struct error *error);

/* Sets who else works, in the options. For a choice of `all`, a thread serves on each further
 * device until the dismissal, which gives `ok` unless one of them has failed. */
bool enlist(struct thread_ranks **threads, scree_device *device, bool is_batch,
            struct search_options *options, struct error *error);
bool dismiss(struct thread_ranks *threads, bool ok, struct error *error);

#endif
