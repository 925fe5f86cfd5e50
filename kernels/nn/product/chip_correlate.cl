/* The gradient of weights and biases, which stays in the registers from FIRST_HELD on until the
 * group's last block is done. runtime/nn/product.h explains the parameters. */

#define SQUAD_ORIGIN                                                       \
    const uint squad = WORK_ITEM / SQUAD;                                  \
    const uint down = squad % SQUADS_DOWN * UNITS_DOWN * UNIT_ROWS;        \
    const uint across = squad / SQUADS_DOWN * UNITS_ACROSS * BLOCK
#define BIAS_HELD held[FIRST_HELD + UNITS_DOWN * UNITS_ACROSS * 4].x

DEFINE_STAGE
{
    SQUAD_ORIGIN;
    if (squad < SQUADS_DOWN * SQUADS_ACROSS)
        OWN(multiply)(held + FIRST_HELD, (local const real *)slot(c, DELTA + down, 0),
                      (local const real *)slot(c, SOURCE + across, 0), BLOCK);
    /* The last squads are the likeliest to be idle. */
    const uint row = GROUP - 1 - WORK_ITEM;
    if (row < ROWS) {
        vreal total = 0;
        UNROLL for (int pack = 0; pack < PACKS; pack++)
            total += *slot(c, DELTA + row, pack);
        BIAS_HELD += sum_lanes(total);
    }
}

INLINE void OWN(close)(const context *c, vreal *held)
{
    SQUAD_ORIGIN;
    global real *gradient = partial_gradient(c);
    if (squad < SQUADS_DOWN * SQUADS_ACROSS)
        FOR_UNITS(u, w) FOR_FOUR(i) {
            const vreal sum = held[FIRST_HELD + (u * UNITS_ACROSS + w) * 4 + i];
            global real *to = gradient + WEIGHTS + (down + u * UNIT_ROWS + unit_row(i)) * PITCH + across +
                              w * BLOCK + unit_pack(i, true);
            to[0] = sum.x, to[PACKS] = sum.y, to[2 * PACKS] = sum.z, to[3 * PACKS] = sum.w;
        }
    if (GROUP - 1 - WORK_ITEM < ROWS)
        gradient[BIAS + GROUP - 1 - WORK_ITEM] = BIAS_HELD;
}

#undef SQUAD_ORIGIN
#undef BIAS_HELD
