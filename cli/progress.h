/* The progress bar. */
#ifndef SCREE_CLI_PROGRESS_H
#define SCREE_CLI_PROGRESS_H

#include "scree/scree.h"

struct progress_bar {
    bool enabled, visible;
    double drawn_at;
};

/* From now on the first Ctrl-C interrupts the search, and a second ends the program. */
void progress_begin(struct progress_bar *bar, scree_options *options, bool quiet);
void progress_end(struct progress_bar *bar);

#endif
