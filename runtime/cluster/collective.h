/* What all the ranks do together, in about log2(ranks) steps. */
#ifndef SCREE_CLUSTER_COLLECTIVE_H
#define SCREE_CLUSTER_COLLECTIVE_H

#include "cluster/cluster.h"

/* Gives every rank the leader's parcel. */
bool cluster_spread(struct cluster *cluster, struct parcel *parcel, struct error *error);
bool cluster_broadcast(struct cluster *cluster, void *bytes, size_t count, struct error *error);

/* Replaces each rank's floats or doubles by their sums over the ranks, with the same bits on all.
 */
bool cluster_sum(struct cluster *cluster, void *values, size_t count, bool f64,
                 struct error *error);

/* Something that must be the same on every rank. */
struct hallmark {
    const char *name; /* as in "the data" */
    uint64_t hash;
};

/* Fails on each rank that differs from the leader, which goes on only if none does. */
bool cluster_check_alike(struct cluster *cluster, const struct hallmark *marks, size_t count,
                         struct error *error);

#endif
