/* Moves parameters between their own shapes and their padded places on the device. */
#include "launch/launch.h"
#include "nn/curvature.h"
#include "nn/running.h"

#include <stdlib.h>
#include <string.h>

#define PIECE_REALS (1 << 20)

/* Elements that one transfer takes: whole rows, or a part of one. */
struct piece {
    size_t offset, reals; /* on the device */
    size_t rows, columns;
};

static struct piece next_piece(const struct placement *placed, size_t first, size_t count)
{
    size_t column = first % placed->columns;
    struct piece piece = { .offset =
                               placed->offset + first / placed->columns * placed->pitch + column,
                           .rows = lesser(count / placed->columns, PIECE_REALS / placed->pitch),
                           .columns = placed->columns };
    if (column > 0 || piece.rows == 0) {
        piece.rows = 1;
        piece.columns = lesser(lesser(count, placed->columns - column), PIECE_REALS);
    }
    piece.reals = (piece.rows - 1) * placed->pitch + piece.columns;
    return piece;
}

static char *allocate_piece(const struct placement *placed, size_t real)
{
    return allocate(lesser((size_t)placed->rows * placed->pitch, PIECE_REALS), real);
}

static struct buffer *locate(const struct engine *engine, size_t parameter, int plane,
                             struct placement *placed)
{
    *placed = engine->layout.placements.items[parameter];
    if (plane != PLANE_DIRECTION)
        return engine->planes[plane];
    placed->offset += engine->layout.weights;
    return engine->planes[0];
}

bool engine_write(struct engine *engine, size_t parameter, int plane, size_t first,
                  const struct tensor *values, struct error *error)
{
    struct placement placed;
    struct buffer *buffer = locate(engine, parameter, plane, &placed);
    size_t real = real_size(engine->request.f64);
    char *staged = allocate_piece(&placed, real);
    bool ok = staged || fail_memory(error);
    for (size_t done = 0; ok && done < values->count;) {
        struct piece piece = next_piece(&placed, first + done, values->count - done);
        for (size_t row = 0; row < piece.rows; row++, done += piece.columns)
            tensor_copy(values, done, piece.columns,
                        engine->request.f64 ? ELEMENT_F64 : ELEMENT_F32,
                        staged + row * placed.pitch * real);
        ok = buffer_write(buffer, piece.offset * real, piece.reals * real, staged, error);
    }
    free(staged);
    return ok;
}

bool engine_read(struct engine *engine, size_t parameter, int plane, size_t first, size_t count,
                 void *out, struct error *error)
{
    struct placement placed;
    struct buffer *buffer = locate(engine, parameter, plane, &placed);
    size_t real = real_size(engine->request.f64);
    char *staged = allocate_piece(&placed, real);
    bool ok = staged || fail_memory(error);
    for (size_t done = 0; ok && done < count;) {
        struct piece piece = next_piece(&placed, first + done, count - done);
        ok = buffer_read(buffer, piece.offset * real, piece.reals * real, staged, error);
        for (size_t row = 0; ok && row < piece.rows; row++, done += piece.columns)
            memcpy((char *)out + done * real, staged + row * placed.pitch * real,
                   piece.columns * real);
    }
    free(staged);
    return ok;
}
