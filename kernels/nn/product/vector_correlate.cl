/* The gradient of weights, on a CPU. runtime/nn/product.h explains the parameters.
 * A part is one of ROW_PARTS bands, of PART_TILES tiles at most, and some panels of BLOCK columns.
 * A panel's lines are transposed, CHUNK blocks at a time, so that lanes run along the weights. */

INLINE void OWN(pack)(const context *c, uint column, uint first, uint blocks, vreal *panel)
{
    for (uint pack = 0; pack < blocks * PACKS; pack++)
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

INLINE void STAGE(const context *c, uint part, vreal *held)
{
    const uint tiles = (ROWS - 1) / TILE_ROWS + 1, panels = (COLUMNS - 1) / BLOCK + 1;
    const uint band = part % ROW_PARTS, strip = part / ROW_PARTS;
    const uint first_tile = share_start(tiles, band, ROW_PARTS);
    const uint end_tile = share_start(tiles, band + 1, ROW_PARTS);
    const uint end = share_start(panels, strip + 1, PARTS / ROW_PARTS) * BLOCK;
    vreal panel[CHUNK * BLOCK * PACKS], so_far[PART_TILES][TILE_ROWS][PACKS];

    for (uint column = share_start(panels, strip, PARTS / ROW_PARTS) * BLOCK; column < end; column += BLOCK)
        for (uint first = 0; first < c->blocks; first += CHUNK) {
            const uint blocks = min((uint)CHUNK, c->blocks - first);
            const bool is_first = SPAN <= CHUNK || first == 0;
            const bool is_last = SPAN <= CHUNK || first + blocks == c->blocks;
            OWN(pack)(c, column, first, blocks, panel);
            for (uint tile = first_tile; tile < end_tile; tile++) {
                const uint row = tile * TILE_ROWS, at = WEIGHTS + row * PITCH + column;
                vreal sum[TILE_ROWS][PACKS];
                FOR_TILE(i, j) {
                    sum[i][j] = is_first ? (vreal)0 : so_far[tile - first_tile][i][j];
                    if (is_last && j * sizeof(vreal) % 64 == 0)
                        prepare_deposit(c, at + i * PITCH + j * LANES);
                }
                for (uint block = 0; block < blocks; block++) {
                    global const real *deltas = (global const real *)slot(c, DELTA + row, (first + block) * PACKS);
                    const vreal *lines = panel + block * BLOCK * PACKS;
                    _Pragma("unroll 4")
                    for (size_t k = 0; k < BLOCK; k++)
                        ADD_OUTER_PRODUCT(sum, deltas + k, BLOCK, lines + k * PACKS);
                }
                /* The rows that pad the last tile have deltas of 0, and so stay 0. */
                FOR_TILE(i, j)
                    if (is_last)
                        deposit(c, at + i * PITCH + j * LANES, sum[i][j]);
                    else
                        so_far[tile - first_tile][i][j] = sum[i][j];
            }
        }
}
