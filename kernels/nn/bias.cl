/* The gradient of the biases at BIAS: the sum over the span of each of ROWS lines from DELTA on.
 * Rows past the batch's end are 0 there, unless HAS_STRAY_ROWS is defined. */

INLINE vreal OWN(term)(const context *c, uint pack, vreal line)
{
#ifdef HAS_STRAY_ROWS
    return TO_VMASK(rows_of(c, pack) < c->job.rows) ? line : (vreal)0;
#else
    return line;
#endif
}

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    for (uint next = part * SIDE * LANES; next < ROWS; next += PARTS * SIDE * LANES) {
        const uint first = next + team.number * LANES;
        vreal sums[LANES], total = 0;
        UNROLL for (int i = 0; i < LANES; i++)
            sums[i] = 0;
        FOR_FEATURES(pack, c->blocks * PACKS) {
            SLOT const vreal *lines = slot(c, DELTA + first, pack);
            UNROLL for (int i = 0; i < LANES; i++)
                if (ROWS % (SIDE * LANES) == 0 || first + i < ROWS)
                    sums[i] += OWN(term)(c, pack, lines[i * LINE_STEP]);
        }
        transpose(sums);
        UNROLL for (int i = 0; i < LANES; i++)
            total += sums[i];
        total = team_sum(team, total);
        if (team.member == 0 && first < ROWS)
            deposit(c, BIAS + first, total);
    }
}
