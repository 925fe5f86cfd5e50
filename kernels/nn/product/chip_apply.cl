/* Weights, read through the cache, times a block that is on chip. runtime/nn/product.h explains the
 * parameters. A work-item gets the same elements going back as going forward, so it can keep their
 * slopes in the registers from FIRST_HELD on. */

DEFINE_STAGE
{
    const uint squad = WORK_ITEM / SQUAD, down = squad * UNITS_DOWN * UNIT_ROWS;
    if (squad < SQUADS_DOWN) {
        vreal sum[UNITS_DOWN * 4];
        UNROLL for (int i = 0; i < UNITS_DOWN * 4; i++)
            sum[i] = 0;
        OWN(multiply)(sum, c->weights + WEIGHTS + down * (TRANSPOSED ? 1 : PITCH),
                      (local const real *)slot(c, SOURCE, 0), DEPTH);
        FOR_UNITS(u, w) FOR_FOUR(i) {
            const uint row = down + u * UNIT_ROWS + unit_row(i);
            if (ROWS % UNIT_ROWS == 0 || row < ROWS)
                PUT(c, row, unit_pack(i, false), biased(c, BIAS, row, sum[u * 4 + i]),
                    held + FIRST_HELD + u * 4 + i);
        }
    }
}
