/* Adds up a batch's losses and hits, in a fixed order. A long sequence may fill several spans. */

DEFINE_STAGE
{
    const crew team = form_teams(c, 1);
    vreal total = 0;
    FOR_FEATURES(group, c->job.tallies)
        total += c->tallies[group];
    total = team_sum(team, total);
    if (team.member == 0 && c->home == 0) {
        c->outputs[2 * c->job.entry] = total.s0;
        c->outputs[2 * c->job.entry + 1] = total.s1;
    }
}
