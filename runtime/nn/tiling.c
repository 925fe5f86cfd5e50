#include "nn/tiling.h"

#include "support/sizes.h"

#include <math.h>

/* In a GPU's cycles. */
#define FETCH_COST 600
#define LAUNCH_COST 4000
#define PRODUCTS_A_CYCLE 128
#define TENSOR_CORE_GAIN 3
#define LOCATED_A_CYCLE 8 /* elements of a convolution's operands */

#define LEAST_PIECE_TURNS 4
#define MOST_PIECE_TURNS 4096 /* which bounds the rounding of a sum */

struct tiling tile_on_chip(const struct geometry *geometry, size_t rows, size_t columns)
{
    uint32_t down = (uint32_t)divide_up(rows, UNIT_ROWS);
    uint32_t across = (uint32_t)divide_up(columns, geometry->block);
    uint32_t squads = geometry->group / SQUAD_SIZE;
    struct tiling best = { 1, 1, .units_down = down, .units_across = across };
    for (uint32_t i = 1; i <= squads; i++)
        for (uint32_t j = 1; i * j <= squads; j++)
            if (down % i == 0 && across % j == 0 && i * j >= best.squads_down * best.squads_across)
                best = (struct tiling){ i, j, .units_down = down / i, .units_across = across / j };
    return best;
}

size_t count_tiles(struct tiling tiling, const struct geometry *geometry, struct extent extent)
{
    return divide_up(extent.rows, tile_height(tiling)) *
           divide_up(extent.columns, tile_width(tiling) * geometry->block);
}

/* Sets the pitches and scratch. False if the tiles cannot be shared out or held. */
static bool fit_tiles(struct tiling *t, const struct geometry *g, struct extent extent)
{
    size_t lanes = (size_t)g->target.lanes;
    size_t height = tile_height(*t);
    size_t width = tile_width(*t) * g->block;
    /* An odd count of packs spreads the lines over the banks. */
    t->first_pitch = (uint32_t)((extent.transposed ? height : t->depth) + lanes);
    t->second_pitch = (uint32_t)((extent.correlates ? t->depth : width) + lanes);
    t->scratch = (t->first_pitch * (extent.transposed ? t->depth : height) +
                  t->second_pitch * (extent.correlates ? width : t->depth)) /
                 lanes;
    if (t->slices > 1 && t->scratch < (size_t)4 * g->group)
        t->scratch = (size_t)4 * g->group;
    return t->depth >= t->slices * (g->math == MATH_F32 ? 4 : 16) &&
           (t->scratch + 4) * pack_bytes(g) <= g->local_bytes;
}

static bool all_fetch(struct tiling t, const struct geometry *g)
{
    return lesser(tile_height(t), tile_width(t) * g->block) * t.depth >=
           (size_t)g->target.lanes * g->group;
}

/* For all the groups to take one tile each. `overhead` is what each spends beside its product. */
static double estimate_turn(struct tiling t, const struct geometry *g, size_t groups,
                            double overhead)
{
    /* Each unit is loaded from local memory, and the more that share a load the less it costs. */
    double loads = (double)(t.units_down + t.units_across) / (t.units_down * t.units_across);
    double arithmetic = g->math == MATH_F32 ? 1 : 1.0 / TENSOR_CORE_GAIN;
    size_t products = tile_height(t) * tile_width(t) * g->block * t.depth;
    double work = (double)products / PRODUCTS_A_CYCLE * fmax(arithmetic, loads) + overhead;
    return FETCH_COST * (double)divide_up(groups, (size_t)2 * g->workers) +
           work * (double)divide_up(groups, g->workers);
}

static double estimate_cycles(struct tiling t, const struct geometry *g, struct extent extent)
{
    size_t parts = divide_up(extent.rows, tile_height(t));
    size_t groups = count_tiles(t, g, extent);
    if (extent.correlates)
        groups *= count_partials(g, g->blocks);
    double turn = estimate_turn(t, g, groups, 0);
    bool joins = !extent.correlates && parts == 1 && tile_width(t) == g->span;
    return turn * (double)divide_up(extent.depth, t.depth) + (joins ? 0 : LAUNCH_COST);
}

struct tiling tile_staged(const struct geometry *geometry, struct extent extent)
{
    static const struct tiling shapes[] = {
        { 4, 2, 1, 1, .slices = 1 }, { 4, 2, 2, 2, .slices = 1 }, { 8, 1, 1, 1, .slices = 1 },
        { 8, 1, 2, 1, .slices = 1 }, { 2, 1, 1, 1, .slices = 4 }, { 1, 1, 1, 1, .slices = 8 },
    };
    /* This one fits the least local memory that OpenCL allows. */
    struct tiling best = shapes[0];
    best.depth = 16;
    (void)fit_tiles(&best, geometry, extent);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct tiling trial = shapes[i];
        for (trial.depth = 16; trial.depth <= 128; trial.depth *= 2)
            if (fit_tiles(&trial, geometry, extent) && all_fetch(trial, geometry) &&
                estimate_cycles(trial, geometry, extent) < estimate_cycles(best, geometry, extent))
                best = trial;
    }
    return best;
}

/* Enough pieces to fill the device, if each then has a few turns. */
static uint32_t count_pieces(struct tiling t, const struct geometry *g, struct extent extent,
                             size_t copies)
{
    size_t turns = divide_up(extent.depth, t.depth > g->block ? t.depth : g->block);
    size_t wanted = (size_t)2 * g->workers / (count_tiles(t, g, extent) * copies);
    size_t each = divide_up(turns, wanted ? wanted : 1);
    each = each < LEAST_PIECE_TURNS ? LEAST_PIECE_TURNS : lesser(each, MOST_PIECE_TURNS);
    return (uint32_t)divide_up(turns, each);
}

/* Slices take about one more turn for each unit, to add up their sums. */
static double estimate_convolution(struct tiling t, const struct geometry *g, struct extent extent,
                                   size_t copies)
{
    size_t fetched = (tile_height(t) + tile_width(t) * g->block) * t.depth;
    size_t groups = count_tiles(t, g, extent) * copies * t.pieces;
    size_t turns = divide_up(divide_up(extent.depth, t.depth), t.pieces) +
                   (t.slices > 1 ? t.units_down * t.units_across : 0);
    return estimate_turn(t, g, groups, (double)fetched / LOCATED_A_CYCLE) * (double)turns;
}

struct tiling tile_convolution(const struct geometry *geometry, struct extent extent, size_t copies)
{
    /* The first fits the least local memory that OpenCL allows. Three units across suit the nine
     * weights of the commonest window. */
    static const struct tiling shapes[] = {
        { 4, 2, 1, 1, .slices = 1 }, { 2, 4, 1, 1, .slices = 1 }, { 4, 2, 2, 1, .slices = 1 },
        { 4, 2, 2, 2, .slices = 1 }, { 2, 2, 2, 1, .slices = 2 }, { 2, 2, 1, 1, .slices = 2 },
        { 4, 1, 1, 3, .slices = 2 }, { 1, 2, 2, 1, .slices = 4 }, { 2, 1, 2, 1, .slices = 4 },
        { 2, 1, 1, 1, .slices = 4 }, { 1, 4, 1, 1, .slices = 2 }, { 1, 1, 1, 1, .slices = 8 },
    };
    struct tiling best = shapes[0];
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct tiling trial = shapes[i];
        for (trial.depth = 16; trial.depth <= 128; trial.depth *= 2) {
            if (!fit_tiles(&trial, geometry, extent))
                continue;
            trial.pieces = extent.correlates ? count_pieces(trial, geometry, extent, copies) : 1;
            double cycles = estimate_convolution(trial, geometry, extent, copies);
            if (cycles < least)
                best = trial, least = cycles;
        }
    }
    return best;
}
