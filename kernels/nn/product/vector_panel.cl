/* Fills a panel of product/vector_correlate.cl, for a plain matrix of weights. */

INLINE void OWN(pack)(const context *c, size_t column, size_t first, size_t blocks, vreal *panel)
{
    for (size_t pack = 0; pack < blocks * PACKS; pack++)
        for (int j = 0; j < PACKS; j++) {
            global const vreal *lines = slot(c, SOURCE + column + j * LANES, first * PACKS + pack);
            vreal square[LANES];
            UNROLL for (int i = 0; i < LANES; i++)
                square[i] = lines[i * PACKS];
            add_to_panel(panel, pack, j, square);
        }
}
