/* Stores a CPU's tile, whose rows are POSITIONS features apart. `height` is a constant. */

INLINE void OWN(put_tile)(const context *c, vreal sum[TILE_ROWS][PACKS], const int height, size_t feature,
                          size_t block)
{
#if IS_PUT_SHORT
    /* With no mask to draw, PUT can count from the tile's corner, at constant offsets. */
    context corner = *c;
    corner.slots = slot(c, feature, block * PACKS);
    FOR_TILE(i, j)
        PUT(&corner, i * POSITIONS, j, sum[i][j], 0);
#else
    vreal sums[TILE_ROWS * PACKS];
    FOR_TILE(i, j)
        sums[i * PACKS + j] = sum[i][j];
    _Pragma("unroll 1")
    for (size_t i = 0; i < height * PACKS; i++)
        PUT(c, feature + i / PACKS * POSITIONS, block * PACKS + i % PACKS, sums[i], 0);
#endif
}
