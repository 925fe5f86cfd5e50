/* Applies a convolution on a CPU. A tile is a few channels of the result at one position.
 * The first TALL_TILES have TILE_HEIGHT channels and the rest one fewer, so that none is short. */

#define ROW_STRIDE (TRANSPOSED ? SIZE * SIZE : PITCH)
#define CHANNEL_STRIDE (TRANSPOSED ? PITCH : SIZE * SIZE)

/* `height` is a constant. */
INLINE void OWN(tile)(const context *c, size_t block, size_t row, const int height, uint y, uint x)
{
    vreal sum[TILE_ROWS][PACKS];
    FOR_TILE(i, j)
        sum[i][j] = biased(c, BIAS, row + i, (vreal)-REAL(0.0));
    _Pragma("unroll 1")
    for (uint down = 0; down < REACH; down++) {
        if (!OWN(meets)(y, down, SOURCE_HEIGHT))
            continue;
        _Pragma("unroll 1")
        for (uint across = 0; across < REACH; across++) {
            if (!OWN(meets)(x, across, SOURCE_WIDTH))
                continue;
            global const real *weights = c->weights + WEIGHTS + row * ROW_STRIDE +
                                         (OWN(weight_of)(y, down) * SIZE + OWN(weight_of)(x, across));
            global const vreal *line =
                slot(c, SOURCE + OWN(source_of)(y, down) * SOURCE_WIDTH + OWN(source_of)(x, across), block * PACKS);
            _Pragma("unroll 2")
            for (size_t k = 0; k < CHANNELS; k++)
                ADD_OUTER_PRODUCT(sum, weights + k * CHANNEL_STRIDE, ROW_STRIDE,
                                  line + k * SOURCE_HEIGHT * SOURCE_WIDTH * PACKS);
        }
    }
    OWN(put_tile)(c, sum, height, row * POSITIONS + y * WIDTH + x, block);
}

/* A row of the image goes through every tile while its windows are in the cache. */
DEFINE_STAGE
{
    const uint tiles = (ROWS - 1) / TILE_HEIGHT + 1, end = share_start(HEIGHT * tiles, part + 1, PARTS);
    for (size_t block = 0; block < c->blocks; block++)
        for (uint item = share_start(HEIGHT * tiles, part, PARTS); item < end; item++) {
            const uint tile = item % tiles, y = item / tiles;
            _Pragma("unroll 1")
            for (uint x = 0; x < WIDTH; x++)
                if (TALL_TILES == tiles || tile < TALL_TILES)
                    OWN(tile)(c, block, tile * TILE_HEIGHT, TILE_HEIGHT, y, x);
                else
                    OWN(tile)(c, block, tile * (TILE_HEIGHT - 1) + TALL_TILES, TILE_HEIGHT - 1, y, x);
        }
}

#undef ROW_STRIDE
#undef CHANNEL_STRIDE
