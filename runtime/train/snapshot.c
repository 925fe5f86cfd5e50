#include "train/snapshot.h"

#include "support/sizes.h"
#include "train/examples.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Not /tmp, which is often in memory. */
#define SPILL_FOLDER "/var/tmp"
#define SPILL_NAME "the temporary file of the weights"

bool snapshot_allocate(struct snapshot *snapshot, bool with_copy, struct error *error)
{
    size_t size = element_bytes(snapshot->type);
    snapshot->piece = allocate(WEIGHTS_PIECE, size);
    if (with_copy)
        snapshot->copy = allocate(snapshot->weights->count, (size_t)snapshot->planes * size);
    return (snapshot->piece && (snapshot->copy || !with_copy)) || fail_memory(error);
}

void snapshot_free(struct snapshot *snapshot)
{
    free(snapshot->copy);
    free(snapshot->piece);
    if (snapshot->spill)
        (void)fclose(snapshot->spill);
}

static size_t plane_bytes(const struct snapshot *snapshot)
{
    return snapshot->weights->count * element_bytes(snapshot->type);
}

bool snapshot_open_spill(struct snapshot *snapshot)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    int length =
        snprintf(path, sizeof path, "%s/scree-XXXXXX", folder && *folder ? folder : SPILL_FOLDER);
    int descriptor = length > 0 && (size_t)length < sizeof path ? mkstemp(path) : -1;
    if (descriptor < 0)
        return false;
    /* The room is taken now, so that a disk that fills up later loses no work. */
    if (unlink(path) == 0 && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 &&
        posix_fallocate(descriptor, 0, (off_t)plane_bytes(snapshot)) == 0)
        snapshot->spill = fdopen(descriptor, "r+b");
    if (!snapshot->spill)
        (void)close(descriptor);
    return snapshot->spill != NULL;
}

bool snapshot_read_spill(struct snapshot *snapshot, struct error *error)
{
    snapshot->copy = allocate(1, plane_bytes(snapshot));
    if (!snapshot->copy)
        return fail_memory(error);
    return (fseek(snapshot->spill, 0, SEEK_SET) == 0 &&
            fread(snapshot->copy, plane_bytes(snapshot), 1, snapshot->spill) == 1) ||
           fail_file(error, "read", SPILL_NAME, errno);
}

typedef bool piece_visitor(void *context, const struct tensor *piece, struct error *error);

static bool visit_plane(const struct snapshot *snapshot, int plane, piece_visitor *visitor,
                        void *context, struct error *error)
{
    const parameter_list *parameters = &snapshot->weights->parameters;
    struct tensor piece = { .type = snapshot->type, .data = snapshot->piece };
    for (size_t i = 0; i < parameters->count; i++) {
        size_t count = parameters->items[i].count;
        for (size_t first = 0; first < count; first += piece.count) {
            piece.count = lesser(count - first, WEIGHTS_PIECE);
            if (!engine_read(snapshot->engine, i, plane, first, piece.count, snapshot->piece,
                             error) ||
                !visitor(context, &piece, error))
                return false;
        }
    }
    return true;
}

static bool test_piece(void *context, const struct tensor *piece, struct error *error)
{
    (void)error;
    if (find_nonfinite(piece, 0, piece->count, true) < piece->count)
        *(bool *)context = false;
    return true;
}

static bool spill_piece(void *spill, const struct tensor *piece, struct error *error)
{
    return (fwrite(piece->data, tensor_bytes(piece), 1, spill) == 1 && fflush(spill) == 0) ||
           fail_file(error, "write", SPILL_NAME, errno);
}

bool snapshot_take(struct snapshot *snapshot, bool *finite, struct error *error)
{
    *finite = true;
    if (!visit_plane(snapshot, 0, test_piece, finite, error))
        return false;
    if (*finite && snapshot->spill)
        return fseek(snapshot->spill, 0, SEEK_SET) == 0
                   ? visit_plane(snapshot, 0, spill_piece, snapshot->spill, error)
                   : fail_file(error, "write", SPILL_NAME, errno);
    const parameter_list *parameters = &snapshot->weights->parameters;
    char *at = snapshot->copy;
    for (int plane = 0; *finite && at && plane < snapshot->planes; plane++) {
        for (size_t i = 0; i < parameters->count; i++) {
            if (!engine_read(snapshot->engine, i, plane, 0, parameters->items[i].count, at, error))
                return false;
            at += parameters->items[i].count * element_bytes(snapshot->type);
        }
    }
    return true;
}

static bool write_piece(void *writer, const struct tensor *piece, struct error *error)
{
    return tensor_writer_add(writer, piece->data, tensor_bytes(piece), error);
}

bool snapshot_write(const struct snapshot *snapshot, int planes, struct tensor_writer *writer,
                    struct error *error)
{
    if (snapshot->copy)
        return tensor_writer_add(writer, snapshot->copy, (size_t)planes * plane_bytes(snapshot),
                                 error);
    for (int plane = 0; plane < planes; plane++)
        if (!visit_plane(snapshot, plane, write_piece, writer, error))
            return false;
    return true;
}
