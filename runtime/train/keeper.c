#include "train/keeper.h"

#include "support/clock.h"

#include <math.h>
#include <sys/stat.h>

/* Where epochs are shorter than a write, a copy in memory stands in for some of the writes. */
#define WORK_PER_WRITE 10
#define LONGEST_WAIT 1.0 /* seconds */

static bool probe(const char *path, bool *is_file, struct error *error)
{
    /* To open a pipe and close it would end its reader's input. */
    struct stat status;
    *is_file = false;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    struct output_file *file = NULL;
    if (!output_file_open(&file, path, error))
        return false;
    *is_file = output_file_can_rewrite(file);
    output_file_free(file);
    return true;
}

bool keeper_open(struct keeper *keeper, const char *output, const char *state_path,
                 struct error *error)
{
    *keeper = (struct keeper){ .checkpoint = { .model_path = output,
                                               .state_path = state_path,
                                               .snapshot = &keeper->snapshot } };
    if (!output)
        return true;
    if (!probe(output, &keeper->checkpoints, error))
        return false;
    bool is_file = true;
    return (!keeper->checkpoints || probe(state_path, &is_file, error)) &&
           (is_file || fail_input(error, "cannot write %s: it is not a plain file", state_path));
}

void keeper_free(struct keeper *keeper)
{
    snapshot_free(&keeper->snapshot);
}

bool keeper_start(struct keeper *keeper, size_t max_copy_bytes, struct error *error)
{
    struct snapshot *snapshot = &keeper->snapshot;
    if (!keeper->checkpoints)
        snapshot->planes = 1;
    size_t bytes =
        snapshot->weights->count * (size_t)snapshot->planes * element_bytes(snapshot->type);
    bool with_copy =
        bytes <= max_copy_bytes || (!keeper->checkpoints && !snapshot_open_spill(snapshot));
    return snapshot_allocate(snapshot, with_copy, error);
}

static bool write_checkpoint(struct keeper *keeper, struct error *error)
{
    double began = clock_seconds();
    keeper->is_written = checkpoint_write(&keeper->checkpoint, error);
    double now = clock_seconds();
    keeper->next_write = now + fmin(WORK_PER_WRITE * (now - began), LONGEST_WAIT);
    return keeper->is_written;
}

bool keeper_keep(struct keeper *keeper, struct run_position position, bool *finite,
                 struct error *error)
{
    if (!snapshot_take(&keeper->snapshot, finite, error)) {
        keeper->has_snapshot = false; /* it may be half new */
        return false;
    }
    if (!*finite)
        return true;
    keeper->checkpoint.position = position;
    keeper->has_snapshot = true;
    keeper->is_written = false;
    if (!keeper->checkpoints || (keeper->snapshot.copy && clock_seconds() < keeper->next_write))
        return true;
    return write_checkpoint(keeper, error);
}

bool keeper_finish(struct keeper *keeper, struct weights *weights, struct error *error)
{
    struct snapshot *snapshot = &keeper->snapshot;
    const char *output = keeper->checkpoint.model_path;
    if (!keeper->has_snapshot)
        return true;
    if (snapshot->spill && !snapshot_read_spill(snapshot, error))
        return false;
    if (!snapshot->copy)
        return !keeper->is_written || weights_read(weights, output, error);
    bool ok = !keeper->checkpoints || keeper->is_written || write_checkpoint(keeper, error);
    weights_take_memory(weights, snapshot->copy, snapshot->type, keeper->checkpoint.inputs);
    snapshot->copy = NULL;
    return ok && (keeper->checkpoints || !output ||
                  weights_write(weights, keeper->checkpoint.recipe, output, error));
}
