/* The progress bar. */
#ifndef SCREE_CLI_JOB_PROGRESS_H
#define SCREE_CLI_JOB_PROGRESS_H

#include "scree/scree.h"

enum progress_count { COUNT_STARTS, COUNT_STEPS, COUNT_ROWS };

struct progress_bar {
    enum progress_count count;
    bool quiet, enabled, visible;
    double drawn_at;
    bool cancelled; /* the call was told to stop */

    void (*print_epoch)(const scree_epoch *epoch, bool is_first); /* may be NULL */
    bool has_printed;
};

/* From now on the first Ctrl-C interrupts the call, and a second ends the program. */
void progress_begin(struct progress_bar *bar, scree_options *options, enum progress_count count,
                    bool quiet);
void progress_end(struct progress_bar *bar);

#endif
