/* Brings rows of the tape into lines: through PUT if there is one, and else as deltas, which are 0
 * past the batch's end. runtime/nn/transposition.h explains the runs. */

DEFINE_STAGE
{
    const crew team = form_teams(c, GROUP > 1 ? PACKS : 1);
    const uint squares = (SIZE - 1) / LANES + 1;
    for (uint pack = team.number; pack < c->blocks * PACKS; pack += team.side) {
        uint rows[LANES];
        STORE_LANES(repeated_rows_of(c, pack), rows);
        for (uint at = part * team.size + team.member; at < DOWN * ACROSS * squares; at += PARTS * team.size) {
            const uint down = at / (ACROSS * squares), across = at / squares % ACROSS;
            const uint first = at % squares * LANES;
            const uint column = FIRST_COLUMN + down * RUN_COLUMNS + across * squares * LANES + first;
            const uint line = FIRST_LINE + down * RUN_LINES + across * SIZE + first;
            vreal square[LANES];
            UNROLL for (int lane = 0; lane < LANES; lane++)
                square[lane] = *(global const vreal *)(tape(c, rows[lane]) + column);
            transpose(square);
            UNROLL for (int i = 0; i < LANES; i++)
                if (SIZE % LANES == 0 || first + i < SIZE) {
#ifdef PUT
                    PUT(c, line + i, pack, square[i], 0);
#else
                    *slot(c, line + i, pack) = TO_VMASK(rows_of(c, pack) < c->job.rows) ? square[i] : (vreal)0;
#endif
                }
        }
    }
}
