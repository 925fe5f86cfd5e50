#include "nn/convolution.h"

#include "support/sizes.h"

#define SUMMED_BY_MEMBER 8 /* pieces of a gradient */

static uint32_t count_positions(const struct row_shape *images)
{
    return images->extent[1] * images->extent[2];
}

/* Gives the terms in a window. */
static size_t define_window(struct author *author, const struct layer *layer,
                            struct product product, enum phase phase)
{
    bool transposed = phase == PHASE_BACKWARD;
    const struct row_shape *source = transposed ? &layer->output : &layer->input;
    const struct row_shape *result = transposed ? &layer->input : &layer->output;
    struct window window = layer->window;
    size_t reach = transposed ? divide_up(window.size, window.stride) : window.size;
    define_matrix(author, product, phase);
    define(author, "SIZE", window.size);
    define(author, "STRIDE", window.stride);
    define(author, "PADDING", window.padding);
    define(author, "REACH", (int64_t)reach);
    define(author, "SOURCE", transposed ? product.output->delta : product.input->lines);
    define(author, "CHANNELS", source->extent[0]);
    define(author, "SOURCE_HEIGHT", source->extent[1]);
    define(author, "SOURCE_WIDTH", source->extent[2]);
    define(author, "ROWS", result->extent[0]);
    define(author, "HEIGHT", result->extent[1]);
    define(author, "WIDTH", result->extent[2]);
    define(author, "POSITIONS", count_positions(result));
    add_template_file(&author->body, "image/window");
    return source->extent[0] * reach * reach;
}

/* kernels/nn/image/staged_apply.cl explains lattices. */
static void end_staged_application(struct author *author, const struct row_shape *result,
                                   size_t depth, uint32_t stride, bool transposed)
{
    const struct geometry *g = author->geometry;
    size_t spacing = transposed ? stride : 1;
    size_t lattices = lesser(spacing, result->extent[1]) * lesser(spacing, result->extent[2]);
    size_t positions =
        divide_up(result->extent[1], spacing) * divide_up(result->extent[2], spacing);
    struct extent extent = { result->extent[0], positions * g->block, depth, transposed, false };
    struct tiling tiling = tile_convolution(g, extent, lattices * g->blocks);
    author->stage.span = 1;
    author->stage.parts = (uint32_t)(lattices * count_tiles(tiling, g, extent));
    end_staged(author, tiling, "image/staged_apply", false);
}

static void add_application(struct author *author, const struct layer *layer,
                            struct product product, enum phase phase)
{
    const struct geometry *g = author->geometry;
    bool transposed = phase == PHASE_BACKWARD;
    const struct row_shape *result = transposed ? &layer->input : &layer->output;
    begin_stage(author, phase);
    size_t depth = define_window(author, layer, product, phase);
    define_result(author, transposed ? product.input : product.output, transposed);
    if (g->style == STYLE_STAGED) {
        end_staged_application(author, result, depth, layer->window.stride, transposed);
        return;
    }
    size_t tiles = divide_up(result->extent[0], g->tile_rows);
    size_t height = divide_up(result->extent[0], tiles);
    define(author, "TILE_HEIGHT", (int64_t)height);
    define(author, "TALL_TILES", (int64_t)(result->extent[0] - tiles * (height - 1)));
    end_stage(author, "image/vector_apply");
}

static void begin_gradient(struct author *author, const struct layer *layer, struct product product,
                           enum phase phase)
{
    begin_stage(author, phase);
    define_window(author, layer, product, PHASE_GRADIENT);
    define(author, "COLUMNS", product.matrix->columns);
    define(author, "DELTA", product.output->delta);
}

static void add_vector_gradient(struct author *author, const struct layer *layer,
                                struct product product)
{
    begin_gradient(author, layer, product, PHASE_GRADIENT);
    end_vector_gradient(author, product.matrix, count_positions(&layer->output),
                        "image/vector_panel");

    begin_stage(author, PHASE_GRADIENT);
    define(author, "ROWS", product.matrix->rows);
    define(author, "POSITIONS", count_positions(&layer->output));
    define(author, "DELTA", product.output->delta);
    define(author, "BIAS", product.bias->offset);
    end_stage(author, "image/vector_bias");
}

/* Parts of a gradient's depth, each with its sums in the workspace. */
struct pieces {
    size_t count;       /* in a span */
    size_t pitch, size; /* of each */
    size_t first;       /* in the workspace */
};

static void define_pieces(struct author *author, struct pieces pieces)
{
    define(author, "PIECES", (int64_t)pieces.count);
    define(author, "PIECE_PITCH", (int64_t)pieces.pitch);
    define(author, "PIECE_SIZE", (int64_t)pieces.size);
    define(author, "FIRST_PIECE", (int64_t)pieces.first);
}

static void add_sum_of_pieces(struct author *author, struct product product, struct pieces pieces)
{
    const struct geometry *g = author->geometry;
    uint32_t side = g->group;
    while (side > g->packs && (size_t)g->group / side * SUMMED_BY_MEMBER < pieces.count)
        side /= 2;
    begin_stage(author, PHASE_GRADIENT);
    author->stage.parts = (uint32_t)divide_up(pieces.size / (size_t)g->target.lanes, side);
    define_matrix(author, product, PHASE_GRADIENT);
    define_pieces(author, pieces);
    define(author, "ROWS", product.matrix->rows);
    define(author, "SIDE", side);
    end_stage(author, "image/pieces");
}

/* The pieces are made on the way back, since the gradients' stages all run side by side. */
static void add_staged_gradient(struct author *author, const struct layer *layer,
                                struct product product)
{
    const struct geometry *g = author->geometry;
    const struct placement *matrix = product.matrix;
    size_t lanes = (size_t)g->target.lanes;
    size_t spans = count_partials(g, g->blocks);
    size_t depth = (size_t)g->gradient_span * g->block * count_positions(&layer->output);
    struct extent extent = { matrix->rows, matrix->columns, depth, false, true };
    struct tiling tiling = tile_convolution(g, extent, spans);
    struct pieces pieces = { tiling.pieces, round_up(matrix->columns, lanes), 0, 0 };
    pieces.size = matrix->rows * pieces.pitch + round_up(matrix->rows, lanes);
    pieces.first = take_workspace(author, spans * pieces.count * pieces.size);

    begin_gradient(author, layer, product, PHASE_BACKWARD);
    author->stage.span = g->gradient_span;
    author->stage.parts = (uint32_t)(pieces.count * count_tiles(tiling, g, extent));
    define_pieces(author, pieces);
    end_staged(author, tiling, "image/staged_correlate", true);
    add_sum_of_pieces(author, product, pieces);
}

void add_convolution(struct author *author, const struct layer *layer, struct product product,
                     enum phase phase)
{
    if (phase != PHASE_GRADIENT)
        add_application(author, layer, product, phase);
    else if (author->geometry->style == STYLE_STAGED)
        add_staged_gradient(author, layer, product);
    else
        add_vector_gradient(author, layer, product);
}
