/* How a GPU's group shares a product among its squads. kernels/nn/product/unit.cl explains units.
 */
#ifndef SCREE_NN_TILING_H
#define SCREE_NN_TILING_H

#include "nn/geometry.h"

struct tiling {
    uint32_t squads_down, squads_across;
    uint32_t units_down, units_across; /* for each squad */

    /* Only for STYLE_STAGED. */
    uint32_t slices, depth;
    uint32_t first_pitch, second_pitch; /* of the operands' tiles in local memory */
    size_t scratch;
    uint32_t pieces; /* into which a convolution's gradient cuts its depth */
};

/* The result has `rows` by `columns` elements, each a sum of `depth` terms. */
struct extent {
    size_t rows, columns, depth;
    bool transposed, correlates;
};

/* One tile that covers the result exactly, once that is padded to whole units. */
struct tiling tile_on_chip(const struct geometry *geometry, size_t rows, size_t columns);

/* The tile that a rough model finds fastest. */
struct tiling tile_staged(const struct geometry *geometry, struct extent extent);

/* The same for `copies` products of a convolution, whose positions count among the columns or, for
 * a gradient, the depth. */
struct tiling tile_convolution(const struct geometry *geometry, struct extent extent,
                               size_t copies);

size_t count_tiles(struct tiling tiling, const struct geometry *geometry, struct extent extent);

static inline size_t tile_height(struct tiling tiling)
{
    return (size_t)tiling.squads_down * tiling.units_down * UNIT_ROWS;
}

/* In blocks. */
static inline size_t tile_width(struct tiling tiling)
{
    return (size_t)tiling.squads_across * tiling.units_across;
}

#endif
