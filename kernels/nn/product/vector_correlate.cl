/* The gradient of weights, on a CPU. runtime/nn/product.h explains the parameters.
 * A part is one of ROW_PARTS bands, of PART_TILES tiles at most, and some panels of BLOCK columns.
 * The depth is in steps: each of the POSITIONS of each block. OWN(pack), from the template before
 * this one, transposes a panel's lines, CHUNK steps at a time, so that lanes run along the weights. */

#define IS_ONE_CHUNK (SPAN <= CHUNK / POSITIONS)

/* `height` is a constant. */
INLINE void OWN(tile)(const context *c, size_t row, const int height, size_t column, size_t first,
                      size_t steps, const vreal *panel, vreal so_far[TILE_ROWS][PACKS])
{
    const bool is_first = IS_ONE_CHUNK || first == 0;
    const bool is_last = IS_ONE_CHUNK || first + steps == (size_t)c->blocks * POSITIONS;
    const size_t at = WEIGHTS + row * PITCH + column;
    vreal sum[TILE_ROWS][PACKS];
    FOR_TILE(i, j) {
        sum[i][j] = 0;
        if (is_last && j * sizeof(vreal) % 64 == 0)
            prepare_deposit(c, at + i * PITCH + j * LANES);
    }
    for (size_t step = 0; step < steps; step++) {
        const size_t block = (first + step) / POSITIONS, position = (first + step) % POSITIONS;
        global const real *deltas = (global const real *)slot(c, DELTA + row * POSITIONS + position, block * PACKS);
        const vreal *lines = panel + step * BLOCK * PACKS;
        _Pragma("unroll 4")
        for (size_t k = 0; k < BLOCK; k++)
            ADD_OUTER_PRODUCT(sum, deltas + k, (size_t)POSITIONS * BLOCK, lines + k * PACKS);
    }
    if (!is_first)
        FOR_TILE(i, j)
            sum[i][j] += so_far[i][j];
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
    const size_t depth = (size_t)c->blocks * POSITIONS;
    vreal panel[CHUNK * BLOCK * PACKS], so_far[PART_TILES][TILE_ROWS][PACKS];

    for (size_t column = share_start(panels, strip, PARTS / ROW_PARTS) * BLOCK; column < end; column += BLOCK)
        for (size_t first = 0; first < depth; first += CHUNK) {
            const size_t steps = min((size_t)CHUNK, depth - first);
            OWN(pack)(c, column, first, steps, panel);
            for (size_t tile = first_tile; tile < end_tile; tile++) {
                const size_t kept = IS_ONE_CHUNK ? 0 : tile - first_tile;
                if (ROWS % TILE_ROWS == 0 || tile < tiles - 1)
                    OWN(tile)(c, tile * TILE_ROWS, TILE_ROWS, column, first, steps, panel, so_far[kept]);
                else
                    OWN(tile)(c, tile * TILE_ROWS, ROWS % TILE_ROWS, column, first, steps, panel, so_far[kept]);
            }
        }
}

#undef IS_ONE_CHUNK
