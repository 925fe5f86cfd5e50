/* Weights times a span's lines, on a CPU. runtime/nn/product.h explains the parameters. */

#define ROW_STRIDE (TRANSPOSED ? 1 : PITCH)
#define DEPTH_STRIDE (TRANSPOSED ? PITCH : 1)

/* `height` is a constant. */
INLINE void OWN(tile)(const context *c, size_t row, const int height)
{
    for (size_t block = 0; block < c->blocks; block++) {
        global const real *weights = c->weights + WEIGHTS + row * ROW_STRIDE;
        global const vreal *line = slot(c, SOURCE, block * PACKS);
        vreal sum[TILE_ROWS][PACKS];
        FOR_TILE(i, j)
            sum[i][j] = biased(c, BIAS, row + i, (vreal)-REAL(0.0));
        _Pragma("unroll 2")
        for (size_t k = 0; k < DEPTH; k++)
            ADD_OUTER_PRODUCT(sum, weights + k * DEPTH_STRIDE, ROW_STRIDE, line + k * PACKS);
        OWN(put_tile)(c, sum, height, row, block);
    }
}

DEFINE_STAGE
{
    const uint end = share_start(ROWS / TILE_ROWS, part + 1, PARTS);
    for (size_t tile = share_start(ROWS / TILE_ROWS, part, PARTS); tile < end; tile++)
        OWN(tile)(c, tile * TILE_ROWS, TILE_ROWS);
    if (ROWS % TILE_ROWS && part == 0)
        OWN(tile)(c, ROWS - ROWS % TILE_ROWS, ROWS % TILE_ROWS);
}

#undef ROW_STRIDE
#undef DEPTH_STRIDE
