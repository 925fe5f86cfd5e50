/* The loss's second derivatives times the output's tangent, which the backward pass then takes as its
 * delta. The parameters are those of loss.cl, and TANGENT. For a row, that follows the targets. */

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    FOR_PACKS(pack) {
        const vmask is_real = TO_VMASK(rows_of(c, pack) < c->job.rows);
        const vreal factor = is_real ? (vreal)c->settings.share : (vreal)0;
#if BY_ROW
        OWN(row)(slot(c, VALUE, pack), slot(c, TARGET, pack), c->params + PARAMS, slot(c, DELTA, pack),
                 SIZE, team, c, pack, factor);
#else
        FOR_FEATURES(feature, SIZE) {
            const vreal tangent = *slot(c, TANGENT + feature, pack);
            vreal second;
            OWN(element)(*slot(c, VALUE + feature, pack), *slot(c, TARGET + feature, pack),
                         c->params + PARAMS, &second);
            KEEP(feature, tangent == 0 ? (vreal)0 : second * tangent);
        }
#endif
    }
}
