/* What `train` and `predict` share. Each function reports its own failure. */
#ifndef SCREE_CLI_NETWORK_H
#define SCREE_CLI_NETWORK_H

#include "job.h"

/* With any weights that --init or --weights names. */
bool job_load_model(struct job *job);
bool job_read_tensor(struct job *job, const char *path, scree_tensor **out);

/* Fails if `output` is a file that the job reads. */
bool check_spares_inputs(struct job *job, const char *output);

#endif
