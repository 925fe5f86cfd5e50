/* Writes lines as rows of the outputs or, if TO_TAPE, of the tape.
 * runtime/nn/transposition.h explains the runs. */

DEFINE_STAGE
{
    const crew team = form_teams(c, GROUP > 1 ? PACKS : 1);
    const uint squares = (SIZE - 1) / LANES + 1;
    for (uint pack = team.number; pack < c->blocks * PACKS; pack += team.side) {
        const uint row = c->first_row + pack * LANES;
        for (uint at = part * team.size + team.member; at < DOWN * ACROSS * squares; at += PARTS * team.size) {
            const uint down = at / (ACROSS * squares), across = at / squares % ACROSS;
            const uint first = at % squares * LANES;
            const bool is_whole = SIZE % LANES == 0 || first + LANES <= SIZE;
            SLOT const vreal *lines = slot(c, FIRST_LINE + down * RUN_LINES + across * SIZE + first, pack);
            vreal square[LANES];
            UNROLL for (int i = 0; i < LANES; i++)
                square[i] = is_whole || i < SIZE % LANES ? lines[i * LINE_STEP] : (vreal)0;
            transpose(square);
            UNROLL for (int lane = 0; lane < LANES; lane++) {
                if (row + lane >= c->job.rows)
                    continue;
#if TO_TAPE
                global real *to = tape(c, row + lane) + FIRST_COLUMN + down * RUN_COLUMNS;
                *(global vreal *)(to + across * squares * LANES + first) = square[lane];
#else
                global real *to = c->outputs + (size_t)(row + lane) * SIZE + first;
                if (is_whole) {
                    STORE_LANES(square[lane], to);
                } else {
                    real rest[LANES];
                    STORE_LANES(square[lane], rest);
                    UNROLL for (int i = 0; i < SIZE % LANES; i++)
                        to[i] = rest[i];
                }
#endif
            }
        }
    }
}
