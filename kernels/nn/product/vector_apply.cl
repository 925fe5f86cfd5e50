/* Weights times a span's lines, on a CPU. runtime/nn/product.h explains the parameters. */

#define ROW_STRIDE (TRANSPOSED ? 1 : PITCH)
#define DEPTH_STRIDE (TRANSPOSED ? PITCH : 1)

INLINE void STAGE(const context *c, uint part, vreal *held)
{
    const uint tiles = (ROWS - 1) / TILE_ROWS + 1;
    const uint end = share_start(tiles, part + 1, PARTS) * TILE_ROWS;
    for (uint row = share_start(tiles, part, PARTS) * TILE_ROWS; row < end; row += TILE_ROWS)
        for (uint block = 0; block < c->blocks; block++) {
            global const real *weights = c->weights + WEIGHTS + row * ROW_STRIDE;
            global const vreal *line = slot(c, SOURCE, block * PACKS);
            vreal sum[TILE_ROWS][PACKS];
            FOR_TILE(i, j)
                sum[i][j] = biased(c, BIAS, row + i, (vreal)-REAL(0.0));
            _Pragma("unroll 2")
            for (size_t k = 0; k < DEPTH; k++)
                ADD_OUTER_PRODUCT(sum, weights + k * DEPTH_STRIDE, ROW_STRIDE, line + k * PACKS);
#if IS_PUT_SHORT
            FOR_TILE(i, j)
                if (i <= (ROWS - 1) % TILE_ROWS || row + TILE_ROWS <= ROWS)
                    PUT(c, row + i, block * PACKS + j, sum[i][j], 0);
#else
            vreal sums[TILE_ROWS * PACKS];
            FOR_TILE(i, j)
                sums[i * PACKS + j] = sum[i][j];
            _Pragma("unroll 1")
            for (uint i = 0; i < min((uint)TILE_ROWS, ROWS - row) * PACKS; i++)
                PUT(c, row + i / PACKS, block * PACKS + i % PACKS, sums[i], 0);
#endif
        }
}

#undef ROW_STRIDE
#undef DEPTH_STRIDE
