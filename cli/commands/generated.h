/* What diff and compile share. */
#ifndef SCREE_CLI_COMMANDS_GENERATED_H
#define SCREE_CLI_COMMANDS_GENERATED_H

#include "job/job.h"

typedef scree_status generator(char **out, scree_problem *problem, const scree_options *options,
                               scree_error **error);

/* Loads the problem, and prints the source that `generate` makes of it. */
void print_generated(struct job *job, generator *generate);

#endif
