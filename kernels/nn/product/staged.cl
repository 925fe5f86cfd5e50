/* A product on a GPU, through tiles in local memory. runtime/nn/product.h explains the parameters.
 * A group's squads stand SQUADS_DOWN by SQUADS_ACROSS, and SLICES deep: those share each TILE_DEPTH. */

#define TILE_DOWN (SQUADS_DOWN * UNITS_DOWN * UNIT_ROWS)
#define TILE_ACROSS (SQUADS_ACROSS * UNITS_ACROSS * BLOCK)
#define A_PACKS (A_PITCH / LANES - 1)
#define B_PACKS (B_PITCH / LANES - 1)
#define A_SHARE (TILE_DOWN * TILE_DEPTH / LANES / GROUP)
#define B_SHARE (TILE_ACROSS * TILE_DEPTH / LANES / GROUP)
#define FOR_SHARE(i, at, count) UNROLL for (uint i = 0, at = WORK_ITEM; i < count; i++, at += GROUP)

INLINE vreal OWN(fetch_first)(const context *c, uint row, uint k, uint at)
{
    const uint line = at / A_PACKS + (TRANSPOSED ? k : row);
    const uint pack = at % A_PACKS + (TRANSPOSED ? row : k) / LANES;
#if CORRELATES
    return line < ROWS && pack < c->blocks * PACKS ? *slot(c, DELTA + line, pack) : (vreal)0;
#else
    const bool inside = TRANSPOSED ? line < DEPTH && pack * LANES < ROWS : line < ROWS && pack * LANES < DEPTH;
    return inside ? *(global const vreal *)(c->weights + WEIGHTS + line * PITCH + pack * LANES) : (vreal)0;
#endif
}

INLINE vreal OWN(fetch_second)(const context *c, uint column, uint k, uint at)
{
#if CORRELATES
    /* In the order that makes a pack's lanes neighbours among the weights. */
    const uint place = at / B_PACKS, pack = at % B_PACKS + k / LANES;
    const uint line = column + place / BLOCK * BLOCK + place % PACKS * LANES + place % BLOCK / PACKS;
    const bool inside = line < COLUMNS;
#else
    const uint line = at / B_PACKS + k, pack = at % B_PACKS;
    const bool inside = line < DEPTH;
#endif
    return inside && pack < c->blocks * PACKS ? *slot(c, SOURCE + line, pack) : (vreal)0;
}

INLINE void OWN(finish)(const context *c, uint row, uint pack, vreal sum)
{
#if CORRELATES
    if (row < ROWS && pack * LANES < COLUMNS)
        deposit(c, WEIGHTS + row * PITCH + pack * LANES, sum);
#else
    if (row < ROWS && pack < c->blocks * PACKS)
        PUT(c, row, pack, biased(c, BIAS, row, sum), 0);
#endif
}

DEFINE_STAGE
{
    const uint tiles_down = (ROWS - 1) / TILE_DOWN + 1;
    const uint row = part % tiles_down * TILE_DOWN, column = part / tiles_down * TILE_ACROSS;
    const uint squad = WORK_ITEM / SQUAD, slice = squad / (SQUADS_DOWN * SQUADS_ACROSS);
    const uint down = squad % SQUADS_DOWN * UNITS_DOWN * UNIT_ROWS;
    const uint across = squad / SQUADS_DOWN % SQUADS_ACROSS * UNITS_ACROSS * BLOCK;
    const uint deep = slice * (TILE_DEPTH / SLICES);
#if CORRELATES
    const uint depth = c->blocks * BLOCK;
#else
    const uint depth = DEPTH;
#endif
    local vreal *a = c->scratch, *b = a + (TRANSPOSED ? TILE_DEPTH : TILE_DOWN) * (A_PACKS + 1);
    vreal next_a[A_SHARE], next_b[B_SHARE], sum[UNITS_DOWN * UNITS_ACROSS * 4];
    UNROLL for (int i = 0; i < UNITS_DOWN * UNITS_ACROSS * 4; i++)
        sum[i] = 0;

    /* The next tiles wait in registers while these are multiplied. */
    FOR_SHARE(i, at, A_SHARE) next_a[i] = OWN(fetch_first)(c, row, 0, at);
    FOR_SHARE(i, at, B_SHARE) next_b[i] = OWN(fetch_second)(c, column, 0, at);
    _Pragma("unroll 1")
    for (uint k = 0; k < depth; k += TILE_DEPTH) {
        FOR_SHARE(i, at, A_SHARE) a[at + at / A_PACKS] = next_a[i];
        FOR_SHARE(i, at, B_SHARE) b[at + at / B_PACKS] = next_b[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SHARE(i, at, A_SHARE) next_a[i] = OWN(fetch_first)(c, row, k + TILE_DEPTH, at);
        FOR_SHARE(i, at, B_SHARE) next_b[i] = OWN(fetch_second)(c, column, k + TILE_DEPTH, at);
        OWN(multiply)(sum, (local const real *)a + (TRANSPOSED ? deep * A_PITCH + down : down * A_PITCH + deep),
                      (local const real *)b + (CORRELATES ? across * B_PITCH + deep : deep * B_PITCH + across),
                      TILE_DEPTH / SLICES);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    const uint first_pack = (column + across) / LANES;
#if SLICES == 1
    FOR_UNITS(u, w) FOR_FOUR(i)
        OWN(finish)(c, row + down + u * UNIT_ROWS + unit_row(i), first_pack + w * PACKS + unit_pack(i, CORRELATES),
                    sum[(u * UNITS_ACROSS + w) * 4 + i]);
#else
    /* Each squad has one unit, and each of the first four slices finishes one pack of the four. */
    FOR_FOUR(i)
        c->scratch[i * GROUP + WORK_ITEM] = sum[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice < 4) {
        vreal total = 0;
        UNROLL for (int other = 0; other < SLICES; other++)
            total += c->scratch[slice * GROUP + other * (GROUP / SLICES) + WORK_ITEM % (GROUP / SLICES)];
        OWN(finish)(c, row + down + unit_row(slice), first_pack + unit_pack(slice, CORRELATES), total);
    }
#endif
}

#undef TILE_DOWN
#undef TILE_ACROSS
#undef A_PACKS
#undef B_PACKS
#undef A_SHARE
#undef B_SHARE
#undef FOR_SHARE
