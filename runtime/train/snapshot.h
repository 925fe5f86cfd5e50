/* An engine's weights and optimiser state, as they were at the last good moment. */
#ifndef SCREE_TRAIN_SNAPSHOT_H
#define SCREE_TRAIN_SNAPSHOT_H

#include "io/tensor_writer.h"
#include "train/weights.h"

#include <stdio.h>

struct snapshot {
    struct engine *engine;
    const struct weights *weights; /* for their shapes */
    enum element_type type;
    int planes;

    /* Plane after plane. With neither, the snapshot is the engine itself, until its next step. */
    char *copy;
    FILE *spill; /* a temporary file, for the weights alone */
    void *piece;
};

/* The caller has set the first four members. Free it even after a failure. */
bool snapshot_allocate(struct snapshot *snapshot, bool with_copy, struct error *error);
void snapshot_free(struct snapshot *snapshot);

/* False if the folder for temporary files has no room for the weights. */
bool snapshot_open_spill(struct snapshot *snapshot);

/* Makes `copy` from it, and needs no engine. */
bool snapshot_read_spill(struct snapshot *snapshot, struct error *error);

/* Changes nothing unless the weights are finite. */
bool snapshot_take(struct snapshot *snapshot, bool *finite, struct error *error);

/* Adds the first `planes` planes. */
bool snapshot_write(const struct snapshot *snapshot, int planes, struct tensor_writer *writer,
                    struct error *error);

#endif
