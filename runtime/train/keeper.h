/* Keeps a run's last good moment: in a checkpoint, in a snapshot of its own, or both. */
#ifndef SCREE_TRAIN_KEEPER_H
#define SCREE_TRAIN_KEEPER_H

#include "train/checkpoint.h"

struct keeper {
    bool checkpoints; /* not to a pipe or a device, which gets only the last weights */
    struct snapshot snapshot;
    struct checkpoint checkpoint; /* its position is the snapshot's */
    bool has_snapshot, is_written;
    double next_write; /* by the clock */
};

/* Fails now if the files could not be written. `output` may be NULL. */
bool keeper_open(struct keeper *keeper, const char *output, const char *state_path,
                 struct error *error);
void keeper_free(struct keeper *keeper);

/* The caller has said in `snapshot` and `checkpoint` what is to be kept. */
bool keeper_start(struct keeper *keeper, size_t max_copy_bytes, struct error *error);

/* Keeps nothing unless the weights are finite. */
bool keeper_keep(struct keeper *keeper, struct run_position position, bool *finite,
                 struct error *error);

/* Writes what is still unwritten, and makes `weights` the ones that were kept, if any were.
 * Free the engine first, so that the weights are not in memory twice. */
bool keeper_finish(struct keeper *keeper, struct weights *weights, struct error *error);

#endif
