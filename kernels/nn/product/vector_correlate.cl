/* The gradient of weights, on a CPU. runtime/nn/product.h explains the parameters.
 * A part is one of ROW_PARTS bands, of PART_TILES tiles at most, and some panels of BLOCK columns.
 * A panel's lines are transposed, CHUNK blocks at a time, so that lanes run along the weights. */

INLINE void OWN(pack)(const context *c, size_t column, size_t first, size_t blocks, vreal *panel)
{
    for (size_t pack = 0; pack < blocks * PACKS; pack++)
        for (int j = 0; j < PACKS; j++) {
            global const vreal *lines = slot(c, SOURCE + column + j * LANES, first * PACKS + pack);
            vreal square[LANES];
            UNROLL for (int i = 0; i < LANES; i++)
                square[i] = lines[i * PACKS];
            transpose(square);
            UNROLL for (int i = 0; i < LANES; i++)
                panel[(pack * LANES + i) * PACKS + j] = square[i];
        }
}

/* `height` is a constant. */
INLINE void OWN(tile)(const context *c, size_t row, const int height, size_t column, size_t first,
                      size_t blocks, const vreal *panel, vreal so_far[TILE_ROWS][PACKS])
{
    const bool is_first = SPAN <= CHUNK || first == 0;
    const bool is_last = SPAN <= CHUNK || first + blocks == c->blocks;
    const size_t at = WEIGHTS + row * PITCH + column;
    vreal sum[TILE_ROWS][PACKS];
    FOR_TILE(i, j) {
        sum[i][j] = is_first ? (vreal)0 : so_far[i][j];
        if (is_last && j * sizeof(vreal) % 64 == 0)
            prepare_deposit(c, at + i * PITCH + j * LANES);
    }
    for (size_t block = 0; block < blocks; block++) {
        global const real *deltas = (global const real *)slot(c, DELTA + row, (first + block) * PACKS);
        const vreal *lines = panel + block * BLOCK * PACKS;
        _Pragma("unroll 4")
        for (size_t k = 0; k < BLOCK; k++)
            ADD_OUTER_PRODUCT(sum, deltas + k, BLOCK, lines + k * PACKS);
    }
    FOR_TILE(i, j)
        if (is_last)
            deposit(c, at + i * PITCH + j * LANES, sum[i][j]);
        else
            so_far[i][j] = sum[i][j];
}

DEFINE_STAGE
{
    const uint tiles = (ROWS - 1) / TILE_ROWS + 1, panels = (COLUMNS - 1) / BLOCK + 1;
    const uint band = part % ROW_PARTS, strip = part / ROW_PARTS;
    const uint first_tile = share_start(tiles, band, ROW_PARTS);
    const uint end_tile = share_start(tiles, band + 1, ROW_PARTS);
    const uint end = share_start(panels, strip + 1, PARTS / ROW_PARTS) * BLOCK;
    vreal panel[CHUNK * BLOCK * PACKS], so_far[PART_TILES][TILE_ROWS][PACKS];

    for (size_t column = share_start(panels, strip, PARTS / ROW_PARTS) * BLOCK; column < end; column += BLOCK)
        for (size_t first = 0; first < c->blocks; first += CHUNK) {
            const size_t blocks = min((size_t)CHUNK, c->blocks - first);
            OWN(pack)(c, column, first, blocks, panel);
            for (size_t tile = first_tile; tile < end_tile; tile++) {
                const size_t kept = SPAN <= CHUNK ? 0 : tile - first_tile;
                if (ROWS % TILE_ROWS == 0 || tile < tiles - 1)
                    OWN(tile)(c, tile * TILE_ROWS, TILE_ROWS, column, first, blocks, panel, so_far[kept]);
                else
                    OWN(tile)(c, tile * TILE_ROWS, ROWS % TILE_ROWS, column, first, blocks, panel, so_far[kept]);
            }
        }
}
