/* An engine's weights and optimiser state, as they were at the last good moment. */
#ifndef SCREE_TRAIN_SNAPSHOT_H
#define SCREE_TRAIN_SNAPSHOT_H

#include "io/tensor_writer.h"
#include "train/weights.h"

struct snapshot {
    struct engine *engine;
    const struct weights *weights; /* for their shapes */
    enum element_type type;
    int planes;

    /* Plane after plane. Without it the snapshot is the engine itself, until its next step. */
    char *copy;
    void *piece;
};

/* The caller has set the first four members. Free it even after a failure. */
bool snapshot_allocate(struct snapshot *snapshot, bool with_copy, struct error *error);
void snapshot_free(struct snapshot *snapshot);

/* Changes nothing unless the weights are finite. */
bool snapshot_take(struct snapshot *snapshot, bool *finite, struct error *error);

/* Adds the first `planes` planes. */
bool snapshot_write(const struct snapshot *snapshot, int planes, struct tensor_writer *writer,
                    struct error *error);

#endif
