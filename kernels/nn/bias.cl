/* The gradient of the biases at BIAS: the sum over the span of each of ROWS lines from DELTA on. */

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
                    sums[i] += lines[i * LINE_STEP];
        }
        transpose(sums);
        UNROLL for (int i = 0; i < LANES; i++)
            total += sums[i];
        total = team_sum(team, total);
        if (team.member == 0 && first < ROWS)
            deposit(c, BIAS + first, total);
    }
}
