/* The operands of product/staged.cl, for a convolution's gradient. The depth is every position of
 * every block of the span, and the result is small, so the depth is cut into PIECES. Each leaves
 * its sums in the workspace for image/pieces.cl: the weights' rows, and then the biases. */

typedef struct {
    uint column, piece;
    uint first; /* of the piece's positions, counted through the span */
    uint depth;
} OWN(place);

INLINE OWN(place) OWN(locate)(const context *c, uint number)
{
    const uint tiles = (COLUMNS - 1) / TILE_ACROSS + 1, piece = number / tiles;
    const uint count = c->blocks * POSITIONS, at_once = (TILE_DEPTH - 1) / BLOCK + 1;
    const uint each = ((count - 1) / (PIECES * at_once) + 1) * at_once;
    const uint first = min(piece * each, count), end = min(first + each, count);
    const OWN(place) place = { number % tiles * TILE_ACROSS, piece, first, (end - first) * BLOCK };
    return place;
}

INLINE vreal OWN(first)(const context *c, OWN(place) place, uint line, uint pack)
{
    const uint number = place.first + pack / PACKS;
    if (line >= ROWS || pack * LANES >= place.depth)
        return 0;
    return *slot(c, DELTA + line * POSITIONS + number % POSITIONS, number / POSITIONS * PACKS + pack % PACKS);
}

INLINE vreal OWN(second)(const context *c, OWN(place) place, uint line, uint pack)
{
    const uint number = place.first + pack / PACKS;
    if (pack * LANES >= place.depth)
        return 0;
    return OWN(window)(c, place.column + line, number % POSITIONS / WIDTH, number % WIDTH,
                       number / POSITIONS * PACKS + pack % PACKS);
}

INLINE global real *OWN(sums)(const context *c, OWN(place) place)
{
    return c->workspace + FIRST_PIECE + ((size_t)c->home * PIECES + place.piece) * PIECE_SIZE;
}

INLINE void OWN(finish)(const context *c, OWN(place) place, uint row, uint pack, vreal sum)
{
    const uint column = place.column + pack * LANES;
    if (row < ROWS && column < COLUMNS)
        PACK_AT(OWN(sums)(c, place), row * PIECE_PITCH + column) = sum;
}

INLINE void OWN(finish_row)(const context *c, OWN(place) place, uint row, real sum)
{
    if (place.column == 0 && row < PIECE_SIZE - ROWS * PIECE_PITCH)
        OWN(sums)(c, place)[ROWS * PIECE_PITCH + row] = sum;
}
