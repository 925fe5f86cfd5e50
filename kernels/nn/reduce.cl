/* Adds up the partial gradients, in a fixed order, and updates the weights. */

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    const uint squares = WEIGHT_COUNT / LANES / SIDE;
    const uint end = (ulong)(part + 1) * squares / PARTS;
    for (uint square = (ulong)part * squares / PARTS; square < end; square++) {
        const uint at = (square * SIDE + team.number) * LANES;
        vreal gradient = 0;
        FOR_FEATURES(home, c->job.partials)
            gradient += PACK_AT(c->partials + (size_t)home * WEIGHT_COUNT, at);
        gradient = team_sum(team, gradient);
        if (team.member == 0)
            update(c, at, gradient);
    }
}
