/* Adds up, in a fixed order, the pieces of a gradient that image/staged_correlate.cl has left. */

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    const uint at = (part * SIDE + team.number) * LANES, row = min(at / PIECE_PITCH, (uint)ROWS);
    global const real *pieces = c->workspace + FIRST_PIECE + (size_t)c->home * PIECES * PIECE_SIZE;
    vreal gradient = 0;
    if (at < PIECE_SIZE)
        FOR_FEATURES(piece, PIECES)
            gradient += PACK_AT(pieces + (size_t)piece * PIECE_SIZE, at);
    gradient = team_sum(team, gradient);
    if (team.member == 0 && at < PIECE_SIZE)
        deposit(c, (row < ROWS ? WEIGHTS + row * PITCH : BIAS) + at - row * PIECE_PITCH, gradient);
}
