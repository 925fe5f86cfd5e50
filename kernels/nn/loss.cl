/* The loss and its gradient; and, when scoring, which rows are classified rightly.
 *
 *   SIZE, BY_ROW          the length of a row; whether there is an OWN(row), or an OWN(element)
 *   VALUE, TARGET, DELTA  first lines
 *   PUT                   the function that stores a delta
 *   PARAMS                where the loss's params begin */

INLINE vreal OWN(of_row)(const context *c, crew team, uint pack, vreal y, vreal t)
{
    vreal unused;
#if BY_ROW
    /* Only a row of one comes here, and its lines are free until the gradient is taken. */
    SLOT vreal *target = slot(c, TARGET, pack);
    const vreal kept = *target;
    SYNC;
    if (team.member == 0)
        *target = t;
    SYNC;
    const vreal loss = OWN(row)(slot(c, VALUE, pack), target, c->params + PARAMS, slot(c, DELTA, pack),
                                1, team, c, pack, 0);
    SYNC;
    if (team.member == 0)
        *target = kept;
    SYNC;
    return loss;
#else
    return OWN(element)(y, t, c->params + PARAMS, &unused);
#endif
}

INLINE vreal OWN(first_greatest)(const context *c, crew team, uint line, uint pack)
{
    vreal greatest = -INFINITY, place = INFINITY;
    FOR_FEATURES(feature, SIZE) {
        const vreal element = *slot(c, line + feature, pack);
        place = element > greatest ? (vreal)feature : place;
        greatest = element > greatest ? element : greatest;
    }
    return team_least(team, greatest == team_greatest(team, greatest) ? place : (vreal)INFINITY);
}

INLINE vmask OWN(is_hit)(const context *c, crew team, uint pack)
{
#if SIZE > 1
    const vreal chosen = OWN(first_greatest)(c, team, VALUE, pack);
    return chosen == OWN(first_greatest)(c, team, TARGET, pack);
#else
    const vreal y = *slot(c, VALUE, pack), t = *slot(c, TARGET, pack);
    const vreal if_zero = OWN(of_row)(c, team, pack, y, 0);
    return (OWN(of_row)(c, team, pack, y, 1) < if_zero) == (t == 1);
#endif
}

/* held[0] sums the work-item's losses in its first lane, and its hits in the second. */
DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    FOR_PACKS(pack) {
        const vmask is_real = TO_VMASK(rows_of(c, pack) < c->job.rows);
        const vmask counts = team.member == 0 ? is_real : (vmask)0;
        vreal loss = 0;
        if (!c->job.training)
            held[0].s1 += sum_lanes(counts && OWN(is_hit)(c, team, pack) ? (vreal)1 : (vreal)0);
        const vreal factor = is_real ? (vreal)c->settings.share : (vreal)0;
#if BY_ROW
        loss = OWN(row)(slot(c, VALUE, pack), slot(c, TARGET, pack), c->params + PARAMS,
                        slot(c, DELTA, pack), SIZE, team, c, pack, factor);
#else
        FOR_FEATURES(feature, SIZE) {
            vreal delta;
            loss += OWN(element)(*slot(c, VALUE + feature, pack), *slot(c, TARGET + feature, pack),
                                 c->params + PARAMS, &delta);
            KEEP(feature, delta);
        }
#endif
        held[0].s0 += sum_lanes((BY_ROW ? counts : is_real) ? loss : (vreal)0);
    }
}

INLINE void OWN(close)(const context *c, vreal *held)
{
    SYNC;
    const vreal total = team_sum(form_teams(c, 1), held[0]);
    if (WORK_ITEM == 0)
        c->tallies[get_group_id(0)] = total;
}
