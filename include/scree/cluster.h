/* A part of scree.h: one job on many processes, which mpirun starts.
 *
 * On a device from scree_cluster_open_device, scree_minimize, scree_solve, scree_fit and
 * scree_train are collective: every rank makes the same call, with the same source, data and
 * options, and a failure on one rank is a failure on all. Rank 0 alone runs the progress callback
 * and writes the output. It alone gets the result of a search or a fit, and the others get NULL;
 * every rank gets the trained weights. Any other call stays on its own rank. */
#ifndef SCREE_CLUSTER_H
#define SCREE_CLUSTER_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scree_cluster scree_cluster;

/* Collective. Starts MPI, unless the program has. With no mpirun, or with SCREE_MPI=0 in the
 * environment, the cluster is this process alone and MPI is not loaded. There are no options. */
SCREE_API scree_status scree_cluster_join(scree_cluster **out, const scree_options *options,
                                          scree_error **error);

/* From 0, and how many there are. */
SCREE_API size_t scree_cluster_rank(const scree_cluster *cluster);
SCREE_API size_t scree_cluster_size(const scree_cluster *cluster);

/* As scree_device_open, but a machine's ranks take in turn the devices that `all` would take of
 * those that match. The cluster must outlive the device. */
SCREE_API scree_status scree_cluster_open_device(scree_device **out, scree_cluster *cluster,
                                                 const char *choice, scree_error **error);

/* Collective. Fails on every rank if `status` is a failure on any: with the status and the
 * `message` of the lowest such rank, which goes to *culprit unless that is NULL. A rank that has
 * failed may call this in place of any other collective call, which then fails on the rest. */
SCREE_API scree_status scree_cluster_agree(size_t *culprit, scree_cluster *cluster,
                                           scree_status status, const char *message,
                                           scree_error **error);

/* Collective. Copies rank 0's `count` bytes to every other rank. */
SCREE_API scree_status scree_cluster_broadcast(scree_cluster *cluster, void *bytes, size_t count,
                                               scree_error **error);

/* Collective. Ends MPI if the join started it, and MPI cannot be started again. */
SCREE_API void scree_cluster_free(scree_cluster *cluster);

#ifdef __cplusplus
}
#endif

#endif
