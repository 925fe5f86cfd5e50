/* What the commands on networks share. Each function reports its own failure. */
#ifndef SCREE_CLI_JOB_NETWORK_H
#define SCREE_CLI_JOB_NETWORK_H

#include "job/job.h"

/* With any weights that --init or --weights names. */
bool job_load_model(struct job *job);
bool job_load_trained_model(struct job *job);
bool job_start_predictor(struct job *job, scree_predictor **out);
bool job_read_tensor(struct job *job, const char *path, scree_tensor **out);

#define MAX_GROUP 256

/* Files that are open together. */
struct tensor_group {
    scree_tensor *tensors[MAX_GROUP];
    size_t count;
};

/* Reads the job's data from *next on, as much as fills a group, and moves *next past it. */
bool job_read_group(struct job *job, size_t *next, struct tensor_group *group);
void tensor_group_free(struct tensor_group *group);

/* Fails if `output` is a file that the job reads. */
bool check_spares_inputs(struct job *job, const char *output);

#endif
