/* A long call's clock: reports its progress, and hears when it is to stop. */
#ifndef SCREE_TRAIN_PACE_H
#define SCREE_TRAIN_PACE_H

#include "launch/slice.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct epoch_record;

struct network_progress {
    double fraction, seconds;
    uint64_t steps, rows;
    const struct epoch_record *epoch; /* that has just ended; or NULL */
    size_t epochs;
    const char *warnings, *notes; /* those that are new; or NULL */
};

struct pace {
    bool (*progress)(void *context, const struct network_progress *progress); /* may be NULL */
    void *context;
    double began;
    bool interrupted;
};

/* Sets the progress's seconds. */
void pace_report(struct pace *pace, struct network_progress progress);

#endif
