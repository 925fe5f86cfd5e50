/* A CPU's tile of a product: TILE_ROWS by PACKS vectors, in registers. One operand is broadcast
 * where it lies, so weights need no second copy in another order. */

/* Of the tile's rows, only the first `height` count. */
#define FOR_TILE(i, j) \
    UNROLL for (int i = 0; i < TILE_ROWS; i++) if (i < height) UNROLL for (int j = 0; j < PACKS; j++)

#define ADD_OUTER_PRODUCT(sum, scalars, stride, vectors) \
    FOR_TILE(i, j) sum[i][j] = FMA((scalars)[i * (stride)], (vectors)[j], sum[i][j])

/* Transposes a pack of LANES lines into vector `j` of a panel's rows. */
INLINE void add_to_panel(vreal *panel, size_t pack, uint j, vreal square[LANES])
{
    transpose(square);
    UNROLL for (int i = 0; i < LANES; i++)
        panel[(pack * LANES + i) * PACKS + j] = square[i];
}

/* The first of `count` things that falls to a part. */
INLINE uint share_start(uint count, uint part, uint parts)
{
    return (ulong)count * part / parts;
}
