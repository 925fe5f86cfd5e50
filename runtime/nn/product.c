#include "nn/product.h"

#include "ir/evaluate.h"
#include "support/sizes.h"

#define SHORT_PUT_WORK 6  /* instructions */
#define CHUNK_ROWS 256    /* of a panel, which then stays in a CPU's first cache */
#define MAX_PART_TILES 64 /* whose sums so far lie on a work-item's stack */
#define BIAS_SIDE 8

size_t held_for_gradient(const struct geometry *geometry, const struct placement *matrix)
{
    struct tiling tiling = tile_on_chip(geometry, matrix->rows, matrix->columns);
    return (size_t)4 * tiling.units_down * tiling.units_across + 1;
}

size_t held_for_slopes(const struct geometry *geometry, uint32_t size)
{
    return (size_t)4 * tile_on_chip(geometry, size, 1).units_down;
}

static void define_squads(struct author *author, struct tiling tiling, const char *first_space)
{
    define(author, "SQUADS_DOWN", tiling.squads_down);
    define(author, "SQUADS_ACROSS", tiling.squads_across);
    define(author, "UNITS_DOWN", tiling.units_down);
    define(author, "UNITS_ACROSS", tiling.units_across);
    define(author, "A_PITCH", tiling.first_pitch);
    define(author, "B_PITCH", tiling.second_pitch);
    define_text(author, "A_SPACE", "%s", first_space);
    add_template_file(&author->body, "product/squad");
}

void end_staged(struct author *author, struct tiling tiling, const char *operands, bool sums_rows)
{
    author->stage.scratch = tiling.scratch;
    define(author, "SLICES", tiling.slices);
    define(author, "TILE_DOWN", (int64_t)tile_height(tiling));
    define(author, "TILE_ACROSS", (int64_t)(tile_width(tiling) * author->geometry->block));
    define(author, "TILE_DEPTH", tiling.depth);
    define(author, "SUMS_ROWS", sums_rows);
    define_squads(author, tiling, "local");
    add_template_file(&author->body, operands);
    end_stage(author, "product/staged");
}

static void end_staged_matrix(struct author *author, struct extent extent)
{
    const struct geometry *g = author->geometry;
    struct tiling tiling = tile_staged(g, extent);
    struct stage *stage = &author->stage;
    stage->parts = (uint32_t)divide_up(extent.rows, tile_height(tiling));
    if (extent.correlates)
        stage->parts *= (uint32_t)divide_up(extent.columns, tile_width(tiling) * g->block);
    else
        stage->span = (uint32_t)tile_width(tiling);
    end_staged(author, tiling, "product/staged_matrix", false);
}

static void end_on_chip(struct author *author, struct extent extent, uint32_t weights_pitch,
                        uint32_t first_held)
{
    const struct geometry *g = author->geometry;
    struct tiling tiling = tile_on_chip(g, extent.rows, extent.correlates ? extent.columns : 1);
    tiling.second_pitch = g->block + (uint32_t)g->target.lanes;
    tiling.first_pitch = extent.correlates ? tiling.second_pitch : weights_pitch;
    author->stage.closes = extent.correlates;
    define(author, "FIRST_HELD", first_held);
    define_squads(author, tiling, extent.correlates ? "local" : "global");
    end_stage(author, extent.correlates ? "product/chip_correlate" : "product/chip_apply");
}

static bool is_put_short(struct author *author, const struct value *value)
{
    node_id activation =
        author->request->network->network.layers.items[value->first_layer].activation;
    return !value->is_masked &&
           (!value->is_activated ||
            estimate_work(author->unit.graph, &activation, 1) <= SHORT_PUT_WORK);
}

void define_result(struct author *author, const struct value *result, bool delta)
{
    define_put(author, result, delta);
    if (author->geometry->style != STYLE_VECTOR)
        return;
    define(author, "IS_PUT_SHORT", delta || is_put_short(author, result));
    add_template_file(&author->body, "product/vector_put");
}

static void add_application(struct author *author, struct product product, bool transposed)
{
    const struct geometry *g = author->geometry;
    const struct value *result = transposed ? product.input : product.output;
    const struct value *source = transposed ? product.output : product.input;
    struct extent extent = { result->size, g->batch_rows, source->size, transposed, false };
    define(author, "DEPTH", source->size);
    define(author, "ROWS", result->size);
    define(author, "SOURCE", transposed ? source->delta : source->lines);
    define_result(author, result, transposed);
    if (g->style == STYLE_STAGED)
        end_staged_matrix(author, extent);
    else if (g->style == STYLE_CHIP)
        end_on_chip(author, extent, product.matrix->pitch, result->first_held);
    else
        end_stage(author, "product/vector_apply");
}

/* Parts take whole panels where that is fair, since each transposes the panels that it uses. */
void end_vector_gradient(struct author *author, const struct placement *matrix, uint32_t positions,
                         const char *operands)
{
    const struct geometry *g = author->geometry;
    struct stage *stage = &author->stage;
    size_t panels = divide_up(matrix->columns, g->block);
    size_t tiles = divide_up(matrix->rows, g->tile_rows);
    size_t steps = (size_t)stage->span * positions;
    size_t chunk = lesser(divide_up(CHUNK_ROWS, g->block), steps);
    size_t strips = stage->parts;
    while (panels % strips != 0 && panels < 4 * strips)
        strips = strips % 2 ? 1 : strips / 2;
    size_t bands = stage->parts / strips;
    if (steps > chunk)
        bands = round_up(divide_up(tiles, MAX_PART_TILES), bands);
    stage->parts = (uint32_t)(bands * strips);
    define(author, "CHUNK", (int64_t)chunk);
    define(author, "ROW_PARTS", (int64_t)bands);
    define(author, "PART_TILES", steps > chunk ? (int64_t)divide_up(tiles, bands) : 1);
    add_template_file(&author->body, operands);
    end_stage(author, "product/vector_correlate");
}

void add_line_sums(struct author *author, uint32_t first_line, uint32_t count, uint32_t offset)
{
    const struct geometry *g = author->geometry;
    bool is_staged = g->style == STYLE_STAGED;
    begin_stage(author, PHASE_GRADIENT);
    if (is_staged)
        author->stage.parts =
            (uint32_t)divide_up(count, (size_t)BIAS_SIDE * (size_t)g->target.lanes);
    define(author, "SIDE", is_staged ? BIAS_SIDE : 1);
    define(author, "ROWS", count);
    define(author, "DELTA", first_line);
    define(author, "BIAS", offset);
    end_stage(author, "bias");
}

static void add_gradient(struct author *author, struct product product)
{
    const struct geometry *g = author->geometry;
    const struct placement *matrix = product.matrix;
    struct extent extent = { matrix->rows, matrix->columns, (size_t)g->gradient_span * g->block,
                             false, true };
    define(author, "ROWS", matrix->rows);
    define(author, "COLUMNS", matrix->columns);
    define(author, "DELTA", product.output->delta);
    define(author, "SOURCE", product.input->lines);
    if (g->style == STYLE_CHIP) {
        end_on_chip(author, extent, matrix->pitch, matrix->first_held);
        return;
    }
    if (g->style == STYLE_STAGED)
        end_staged_matrix(author, extent);
    else
        end_vector_gradient(author, matrix, 1, "product/vector_panel");
    if (product.bias)
        add_line_sums(author, product.output->delta, product.output->size, product.bias->offset);
}

void define_matrix(struct author *author, struct product product, enum phase phase)
{
    define(author, "WEIGHTS", product.matrix->offset);
    define(author, "PITCH", product.matrix->pitch);
    define(author, "BIAS", product.bias ? (int64_t)product.bias->offset : -1);
    define(author, "TRANSPOSED", phase == PHASE_BACKWARD);
    define(author, "CORRELATES", phase == PHASE_GRADIENT);
}

void add_product(struct author *author, struct product product, enum phase phase)
{
    begin_stage(author, phase);
    define_matrix(author, product, phase);
    define(author, "POSITIONS", 1);
    if (phase == PHASE_GRADIENT)
        add_gradient(author, product);
    else
        add_application(author, product, phase == PHASE_BACKWARD);
}
