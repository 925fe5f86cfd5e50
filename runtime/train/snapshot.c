#include "train/snapshot.h"

#include "train/examples.h"

#include <stdlib.h>

enum { PIECE_ELEMENTS = 1 << 20 };

bool snapshot_allocate(struct snapshot *snapshot, bool with_copy, struct error *error)
{
    size_t size = element_bytes(snapshot->type);
    snapshot->piece = allocate(PIECE_ELEMENTS, size);
    if (with_copy)
        snapshot->copy = allocate(snapshot->weights->count, (size_t)snapshot->planes * size);
    return (snapshot->piece && (snapshot->copy || !with_copy)) || fail_memory(error);
}

void snapshot_free(struct snapshot *snapshot)
{
    free(snapshot->copy);
    free(snapshot->piece);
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
            piece.count = count - first < PIECE_ELEMENTS ? count - first : PIECE_ELEMENTS;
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

bool snapshot_take(struct snapshot *snapshot, bool *finite, struct error *error)
{
    *finite = true;
    if (!visit_plane(snapshot, 0, test_piece, finite, error))
        return false;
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
    size_t plane_bytes = snapshot->weights->count * element_bytes(snapshot->type);
    if (snapshot->copy)
        return tensor_writer_add(writer, snapshot->copy, (size_t)planes * plane_bytes, error);
    for (int plane = 0; plane < planes; plane++)
        if (!visit_plane(snapshot, plane, write_piece, writer, error))
            return false;
    return true;
}
