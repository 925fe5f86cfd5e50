/* Fills a panel of product/vector_correlate.cl, for a convolution. */

INLINE void OWN(pack)(const context *c, size_t column, size_t first, size_t count, vreal *panel)
{
    uint offsets[BLOCK], downs[BLOCK], acrosses[BLOCK];
    _Pragma("unroll 1")
    for (uint i = 0, term = column; i < BLOCK; i++, term++) {
        downs[i] = term / SIZE % SIZE, acrosses[i] = term % SIZE;
        offsets[i] = (term / (SIZE * SIZE) * SOURCE_HEIGHT + downs[i]) * SOURCE_WIDTH + acrosses[i];
    }
    for (size_t step = 0; step < count; step++) {
        const uint position = (first + step) % POSITIONS;
        const uint y = OWN(source_of)(position / WIDTH, 0), x = OWN(source_of)(position % WIDTH, 0);
        global const vreal *source = slot(c, SOURCE, (first + step) / POSITIONS * PACKS);
        _Pragma("unroll 1")
        for (uint j = 0; j < PACKS; j++) {
            vreal squares[PACKS][LANES];
            UNROLL for (uint i = 0, at = j * LANES; i < LANES; i++, at++) {
                const bool inside = (COLUMNS % BLOCK == 0 || column + at < COLUMNS) &&
                                    (PADDING == 0 || (y + downs[at] < SOURCE_HEIGHT && x + acrosses[at] < SOURCE_WIDTH));
                const size_t line = y * SOURCE_WIDTH + x + offsets[at];
                UNROLL for (int pack = 0; pack < PACKS; pack++)
                    squares[pack][i] = inside ? source[line * PACKS + pack] : (vreal)0;
            }
            UNROLL for (int pack = 0; pack < PACKS; pack++)
                add_to_panel(panel, step * PACKS + pack, j, squares[pack]);
        }
    }
}
