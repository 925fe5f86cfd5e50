/* Messages between the ranks of one job, and their agreement on how it ended.
 *
 * Every piece of shared work ends in cluster_agree. A rank that fails goes straight there. The
 * others' calls then fail too, with ERROR_NONE, and they learn the cause when they get there. */
#ifndef SCREE_CLUSTER_CLUSTER_H
#define SCREE_CLUSTER_CLUSTER_H

#include "cluster/parcel.h"
#include "cluster/transport.h"
#include "support/error.h"

/* NULL is a cluster of one. Rank 0 leads. */
struct cluster;

/* Takes over the transport, even if it fails. */
bool cluster_create(struct cluster **out, struct transport *transport, struct error *error);
void cluster_free(struct cluster *cluster);

size_t cluster_rank(const struct cluster *cluster);
size_t cluster_size(const struct cluster *cluster);
size_t cluster_local_rank(const struct cluster *cluster); /* on its machine */

/* Empties the parcel, and does not wait. Flush before any long work, or it may not arrive. */
bool cluster_send(struct cluster *cluster, size_t to, struct parcel *parcel, struct error *error);
bool cluster_flush(struct cluster *cluster, struct error *error);

/* Asked now and then while the leader waits. Once it is spent, the others are told to stop. */
struct patience {
    bool (*is_spent)(void *context);
    void *context;
};

/* Replaces what the parcel holds. `patience` may be NULL. */
bool cluster_receive(struct cluster *cluster, size_t from, struct parcel *parcel,
                     const struct patience *patience, struct error *error);

/* Fails for a parcel that did not hold what was read from it. */
bool check_parcel(const struct parcel *parcel, struct error *error);

/* Whether the leader has lost patience, or some rank has failed. */
bool cluster_says_stop(struct cluster *cluster);

/* False on every rank unless `ok` on all. Each then has the error of the lowest rank that had one
 * of its own, which goes to *culprit. */
bool cluster_agree(struct cluster *cluster, bool ok, size_t *culprit, struct error *error);

/* Where rank `rank` begins, of `count` things that are shared out in order. */
static inline size_t share_start(size_t count, size_t rank, size_t size)
{
    return count / size * rank + (rank < count % size ? rank : count % size);
}

#endif
