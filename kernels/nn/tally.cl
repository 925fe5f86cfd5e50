/* Adds up a batch's losses and hits, in a fixed order. */

INLINE void STAGE(const context *c, uint part, vreal *held)
{
    const crew team = form_teams(c, 1);
    vreal loss = 0, hits = 0;
    FOR_FEATURES(pack, c->job.tallies) {
        loss += c->tallies[2 * (size_t)pack];
        hits += c->tallies[2 * (size_t)pack + 1];
    }
    loss = team_sum(team, loss);
    hits = team_sum(team, hits);
    if (team.member == 0) {
        c->outputs[2 * c->job.entry] = sum_lanes(loss);
        c->outputs[2 * c->job.entry + 1] = sum_lanes(hits);
    }
}
