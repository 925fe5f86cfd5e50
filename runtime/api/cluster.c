#include "api/handles.h"
#include "cluster/collective.h"
#include "cluster/launcher.h"

#include <stdlib.h>

struct scree_cluster {
    struct cluster *cluster; /* NULL for a process that is alone */
};

bool agree_on_call(struct cluster *cluster, bool ok, struct error *error)
{
    size_t culprit = 0;
    if (cluster_agree(cluster, ok, &culprit, error))
        return true;
    if (culprit > 0) {
        struct error cause = *error;
        /* Its place may be in another source. */
        error_set(error, cause.kind, (struct span){ 0, 0 }, "on rank %zu: %s", culprit,
                  cause.message);
        error_hint(error, "%s", cause.hint);
    }
    return false;
}

scree_status scree_cluster_join(scree_cluster **out, const scree_options *options,
                                scree_error **error)
{
    (void)options;
    struct error cause;
    *out = ALLOCATE(scree_cluster, 1);
    if (*out ? cluster_join(&(*out)->cluster, &cause) : fail_memory(&cause))
        return SCREE_OK;
    free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

size_t scree_cluster_rank(const scree_cluster *cluster)
{
    return cluster_rank(cluster->cluster);
}

size_t scree_cluster_size(const scree_cluster *cluster)
{
    return cluster_size(cluster->cluster);
}

scree_status scree_cluster_open_device(scree_device **out, scree_cluster *cluster,
                                       const char *choice, scree_error **error)
{
    return open_device_handle(out, cluster->cluster, choice, error);
}

/* Every collective call begins with such a check, so that unlike ones fail and do not hang. */
static bool check_same_call(struct cluster *cluster, uint64_t call, struct error *error)
{
    return cluster_check_alike(cluster, &(struct hallmark){ "the call", call }, 1, error);
}

scree_status scree_cluster_agree(size_t *culprit, scree_cluster *cluster, scree_status status,
                                 const char *message, scree_error **error)
{
    struct error cause;
    size_t unwanted = 0;
    error_set(&cause, status == SCREE_BAD_INPUT ? ERROR_INPUT : ERROR_SYSTEM, (struct span){ 0, 0 },
              "%s", message ? message : "the program failed");
    bool ok = status == SCREE_OK && check_same_call(cluster->cluster, UINT64_MAX, &cause);
    return cluster_agree(cluster->cluster, ok, culprit ? culprit : &unwanted, &cause)
               ? SCREE_OK
               : report_failure(error, &cause, NULL);
}

scree_status scree_cluster_broadcast(scree_cluster *cluster, void *bytes, size_t count,
                                     scree_error **error)
{
    struct error cause;
    bool ok = check_same_call(cluster->cluster, count, &cause) &&
              cluster_broadcast(cluster->cluster, bytes, count, &cause);
    return agree_on_call(cluster->cluster, ok, &cause) ? SCREE_OK
                                                       : report_failure(error, &cause, NULL);
}

void scree_cluster_free(scree_cluster *cluster)
{
    if (cluster)
        cluster_free(cluster->cluster);
    free(cluster);
}
