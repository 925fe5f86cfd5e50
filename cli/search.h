/* What minimize and solve share. */
#ifndef SCREE_CLI_SEARCH_H
#define SCREE_CLI_SEARCH_H

#include "job.h"

enum quarry { MINIMA, ROOTS };

void run_search(struct job *job, enum quarry quarry);

#endif
