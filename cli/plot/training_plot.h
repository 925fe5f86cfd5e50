/* The picture of a training run. */
#ifndef SCREE_CLI_PLOT_TRAINING_PLOT_H
#define SCREE_CLI_PLOT_TRAINING_PLOT_H

#include "job/job.h"

/* Writes the job's plot, which is open, and reports its own failure. */
bool plot_training(struct job *job, const scree_training *training, const char *verdict);

#endif
