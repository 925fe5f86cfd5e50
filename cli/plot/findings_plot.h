/* The picture of a search. */
#ifndef SCREE_CLI_PLOT_FINDINGS_PLOT_H
#define SCREE_CLI_PLOT_FINDINGS_PLOT_H

#include "findings.h"

/* Writes the job's plot, which is open. This reports its own failure. */
bool plot_findings(struct job *job, const struct findings *found);

#endif
