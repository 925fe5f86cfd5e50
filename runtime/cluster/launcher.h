/* Finds out whether mpirun started this process, and only then loads MPI. */
#ifndef SCREE_CLUSTER_LAUNCHER_H
#define SCREE_CLUSTER_LAUNCHER_H

#include "cluster/cluster.h"

/* *out is NULL for a process that is alone. */
bool cluster_join(struct cluster **out, struct error *error);

#endif
