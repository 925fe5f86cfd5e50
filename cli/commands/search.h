/* What minimize and solve share. */
#ifndef SCREE_CLI_COMMANDS_SEARCH_H
#define SCREE_CLI_COMMANDS_SEARCH_H

#include "findings/findings.h"

void run_search(struct job *job, enum quarry quarry);

#endif
