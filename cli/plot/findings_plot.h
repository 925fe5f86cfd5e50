/* The picture of a search, or of a fit. */
#ifndef SCREE_CLI_PLOT_FINDINGS_PLOT_H
#define SCREE_CLI_PLOT_FINDINGS_PLOT_H

#include "findings/findings.h"

/* These write the job's plot, which is open, and report their own failures. */
bool plot_findings(struct job *job, const struct findings *found);
bool plot_fit(struct job *job, const struct findings *found);

#endif
