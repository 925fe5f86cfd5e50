/* A product on a GPU, through tiles in local memory. runtime/nn/product.h explains the parameters.
 * A group's squads stand SQUADS_DOWN by SQUADS_ACROSS, and SLICES deep: those share each TILE_DEPTH.
 *
 * The template before this one says where the operands lie, and where the result goes:
 *   OWN(locate)         gives the OWN(place) of a column of tiles, which has its `depth`
 *   OWN(first)          gives a pack of a line of the first operand
 *   OWN(second)         the same for the second, whose columns count from the tile's first
 *   OWN(finish)         takes a pack of a row of the result, counted in the same way
 *   OWN(finish_row)     takes the sum of a row of the first operand, if SUMS_ROWS */

#define A_PACKS (A_PITCH / LANES - 1)
#define B_PACKS (B_PITCH / LANES - 1)
#define A_COUNT (TILE_DOWN * TILE_DEPTH / LANES)
#define B_COUNT (TILE_ACROSS * TILE_DEPTH / LANES)
#define SHARE(count) ((count + GROUP - 1) / GROUP)
#define FOR_SHARE(i, at, count)                                                 \
    UNROLL for (uint i = 0, at = WORK_ITEM; i < SHARE(count); i++, at += GROUP) \
        if (count % GROUP == 0 || at < count)

INLINE vreal OWN(fetch_first)(const context *c, OWN(place) place, uint row, uint k, uint at)
{
    return OWN(first)(c, place, at / A_PACKS + (TRANSPOSED ? k : row), at % A_PACKS + (TRANSPOSED ? row : k) / LANES);
}

INLINE vreal OWN(fetch_second)(const context *c, OWN(place) place, uint k, uint at)
{
    const uint line = at / B_PACKS, pack = at % B_PACKS;
#if CORRELATES
    /* In the order that makes a pack's lanes neighbours among the weights. */
    return OWN(second)(c, place, line / BLOCK * BLOCK + line % PACKS * LANES + line % BLOCK / PACKS, pack + k / LANES);
#else
    return OWN(second)(c, place, line + k, pack);
#endif
}

DEFINE_STAGE
{
    const uint tiles_down = (ROWS - 1) / TILE_DOWN + 1, row = part % tiles_down * TILE_DOWN;
    const OWN(place) place = OWN(locate)(c, part / tiles_down);
    const uint squad = WORK_ITEM / SQUAD, slice = squad / (SQUADS_DOWN * SQUADS_ACROSS);
    const uint down = squad % SQUADS_DOWN * UNITS_DOWN * UNIT_ROWS;
    const uint across = squad / SQUADS_DOWN % SQUADS_ACROSS * UNITS_ACROSS * BLOCK;
    const uint deep = slice * (TILE_DEPTH / SLICES);
    local vreal *a = c->scratch, *b = a + (TRANSPOSED ? TILE_DEPTH : TILE_DOWN) * (A_PACKS + 1);
    vreal next_a[SHARE(A_COUNT)], next_b[SHARE(B_COUNT)], sum[UNITS_DOWN * UNITS_ACROSS * 4];
    real row_sums[SHARE(A_COUNT)] = { 0 };
    UNROLL for (int i = 0; i < UNITS_DOWN * UNITS_ACROSS * 4; i++)
        sum[i] = 0;

    /* The next tiles wait in registers while these are multiplied. */
    FOR_SHARE(i, at, A_COUNT) next_a[i] = OWN(fetch_first)(c, place, row, 0, at);
    FOR_SHARE(i, at, B_COUNT) next_b[i] = OWN(fetch_second)(c, place, 0, at);
    _Pragma("unroll 1")
    for (uint k = 0; k < place.depth; k += TILE_DEPTH) {
        FOR_SHARE(i, at, A_COUNT) a[at + at / A_PACKS] = next_a[i];
        FOR_SHARE(i, at, B_COUNT) b[at + at / B_PACKS] = next_b[i];
        if (SUMS_ROWS)
            FOR_SHARE(i, at, A_COUNT) row_sums[i] += sum_lanes(next_a[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SHARE(i, at, A_COUNT) next_a[i] = OWN(fetch_first)(c, place, row, k + TILE_DEPTH, at);
        FOR_SHARE(i, at, B_COUNT) next_b[i] = OWN(fetch_second)(c, place, k + TILE_DEPTH, at);
        OWN(multiply)(sum, (local const real *)a + (TRANSPOSED ? deep * A_PITCH + down : down * A_PITCH + deep),
                      (local const real *)b + (CORRELATES ? across * B_PITCH + deep : deep * B_PITCH + across),
                      TILE_DEPTH / SLICES);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#if SUMS_ROWS
    local real *shares = (local real *)c->scratch;
    FOR_SHARE(i, at, A_COUNT) shares[at] = row_sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WORK_ITEM < TILE_DOWN) {
        real total = 0;
        UNROLL for (int pack = 0; pack < A_PACKS; pack++)
            total += shares[WORK_ITEM * A_PACKS + pack];
        OWN(finish_row)(c, place, row + WORK_ITEM, total);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    FOR_UNITS(u, w) {
        const uint first_row = row + down + u * UNIT_ROWS, first_pack = across / LANES + w * PACKS;
        const vreal *unit = sum + (u * UNITS_ACROSS + w) * 4;
#if SLICES == 1
        FOR_FOUR(i)
            OWN(finish)(c, place, first_row + unit_row(i), first_pack + unit_pack(i, CORRELATES), unit[i]);
#else
        /* The slices share out a unit's four packs. */
        if (u + w > 0)
            barrier(CLK_LOCAL_MEM_FENCE);
        FOR_FOUR(i)
            c->scratch[i * GROUP + WORK_ITEM] = unit[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint turn = 0, i = slice; turn < 4; turn += SLICES, i += SLICES)
            if (i < 4) {
                vreal total = 0;
                UNROLL for (int other = 0; other < SLICES; other++)
                    total += c->scratch[i * GROUP + other * (GROUP / SLICES) + WORK_ITEM % (GROUP / SLICES)];
                OWN(finish)(c, place, first_row + unit_row(i), first_pack + unit_pack(i, CORRELATES), total);
            }
#endif
    }
}

#undef A_PACKS
#undef B_PACKS
#undef A_COUNT
#undef B_COUNT
#undef SHARE
#undef FOR_SHARE
