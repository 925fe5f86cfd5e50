/* Ranks that are threads of one process. */
#ifndef SCREE_CLUSTER_THREADS_H
#define SCREE_CLUSTER_THREADS_H

#include "cluster/cluster.h"

struct thread_ranks;

/* Runs `work` in a new thread for each rank from 1 to size - 1. The caller is rank 0. */
typedef void rank_work(struct cluster *cluster, void *context);
bool thread_ranks_start(struct thread_ranks **out, size_t size, rank_work *work, void *context,
                        struct error *error);

/* Rank 0's. */
struct cluster *thread_ranks_cluster(struct thread_ranks *ranks);

/* Any call that the others still make then fails. Waits for them. */
void thread_ranks_free(struct thread_ranks *ranks);

#endif
