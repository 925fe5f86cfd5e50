/* The operands of staged.cl, for a plain matrix of weights. */

typedef struct {
    uint column, depth;
} OWN(place);

INLINE OWN(place) OWN(locate)(const context *c, uint number)
{
#if CORRELATES
    const OWN(place) place = { number * TILE_ACROSS, c->blocks * BLOCK };
#else
    const OWN(place) place = { 0, DEPTH };
#endif
    return place;
}

INLINE vreal OWN(first)(const context *c, OWN(place) place, uint line, uint pack)
{
#if CORRELATES
    return line < ROWS && pack < c->blocks * PACKS ? *slot(c, DELTA + line, pack) : (vreal)0;
#else
    const bool inside = TRANSPOSED ? line < DEPTH && pack * LANES < ROWS : line < ROWS && pack * LANES < DEPTH;
    return inside ? *(global const vreal *)(c->weights + WEIGHTS + line * PITCH + pack * LANES) : (vreal)0;
#endif
}

INLINE vreal OWN(second)(const context *c, OWN(place) place, uint line, uint pack)
{
#if CORRELATES
    line += place.column;
    const bool inside = line < COLUMNS;
#else
    const bool inside = line < DEPTH;
#endif
    return inside && pack < c->blocks * PACKS ? *slot(c, SOURCE + line, pack) : (vreal)0;
}

INLINE void OWN(finish)(const context *c, OWN(place) place, uint row, uint pack, vreal sum)
{
#if CORRELATES
    const uint column = place.column + pack * LANES;
    if (row < ROWS && column < COLUMNS)
        deposit(c, WEIGHTS + row * PITCH + column, sum);
#else
    if (row < ROWS && pack < c->blocks * PACKS)
        PUT(c, row, pack, biased(c, BIAS, row, sum), 0);
#endif
}
