/* Pools each square of SIZE by SIZE, or takes its delta back if TRANSPOSED.
 *
 *   TAKES_GREATEST           or else the mean
 *   CHANNELS, HEIGHT, WIDTH  of the input
 *   SOURCE, DELTA            the first lines of the input, and of the output's delta
 *   PART_SQUARES             how many squares fall to each part
 *   PUT                      the function that stores a result */

#define DOWN (HEIGHT / SIZE)
#define ACROSS (WIDTH / SIZE)
#define FOR_SQUARE(y, x) for (ordinal y = 0; y < SIZE; y++) for (ordinal x = 0; x < SIZE; x++)

/* As in PyTorch, the first of equals is chosen, but the last NaN. */
INLINE vreal OWN(pool)(const context *c, ordinal corner, ordinal pack, vmask *chosen)
{
    vreal result = TAKES_GREATEST ? -INFINITY : 0;
    *chosen = 0;
    FOR_SQUARE(y, x) {
        const vreal element = *slot(c, SOURCE + corner + y * WIDTH + x, pack);
        const vmask wins = element > result || element != element;
        result = TAKES_GREATEST ? (wins ? element : result) : result + element;
        *chosen = wins ? (vmask)(int)(y * SIZE + x) : *chosen;
    }
    return TAKES_GREATEST ? result : result / (real)(SIZE * SIZE);
}

INLINE void OWN(spread)(const context *c, ordinal square, ordinal corner, ordinal pack)
{
    const vreal delta = *slot(c, DELTA + square, pack);
    vmask chosen = 0;
    if (TAKES_GREATEST)
        OWN(pool)(c, corner, pack, &chosen);
    FOR_SQUARE(y, x) {
        const vreal share = TAKES_GREATEST ? (chosen == (int)(y * SIZE + x) ? delta : (vreal)0)
                                           : delta / (real)(SIZE * SIZE);
        PUT(c, corner + y * WIDTH + x, pack, share, 0);
    }
}

/* The last squares of each row and column clear the deltas of what is left over beside them. */
INLINE void OWN(clear_rest)(const context *c, ordinal square, ordinal corner, ordinal pack)
{
    const uint height = square / ACROSS % DOWN == DOWN - 1 ? SIZE + HEIGHT % SIZE : SIZE;
    const uint width = square % ACROSS == ACROSS - 1 ? SIZE + WIDTH % SIZE : SIZE;
    for (uint y = 0; y < height; y++)
        for (uint x = y < SIZE ? SIZE : 0; x < width; x++)
            PUT(c, corner + y * WIDTH + x, pack, 0, 0);
}

DEFINE_STAGE
{
    const crew team = form_teams(c, GROUP > 1 ? PACKS : 1);
    const uint first = part * PART_SQUARES, end = min(first + PART_SQUARES, (uint)CHANNELS * DOWN * ACROSS);
    for (ordinal block = 0; block < c->blocks; block++)
        for (uint square = first + team.member; square < end; square += team.size) {
            const uint row = square / (DOWN * ACROSS) * HEIGHT + square / ACROSS % DOWN * SIZE;
            const uint corner = row * WIDTH + square % ACROSS * SIZE;
            for (ordinal within = team.number; within < PACKS; within += team.side) {
                const ordinal pack = block * PACKS + within;
#if TRANSPOSED
                OWN(spread)(c, square, corner, pack);
                if (HEIGHT % SIZE || WIDTH % SIZE)
                    OWN(clear_rest)(c, square, corner, pack);
#else
                vmask unused;
                PUT(c, square, pack, OWN(pool)(c, corner, pack, &unused), 0);
#endif
            }
        }
}

#undef DOWN
#undef ACROSS
#undef FOR_SQUARE
