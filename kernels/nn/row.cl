/* Runs a generated function of whole rows, OWN(row), and finishes what it writes.
 *
 *   SIZE           the length of each row
 *   FIRST, SECOND  the first lines of its arguments
 *   OUT, PUT       the first line of its result, and the function that stores that for good */

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    FOR_PACKS(pack) {
        OWN(row)(slot(c, FIRST, pack), slot(c, SECOND, pack), c->params, slot(c, OUT, pack), SIZE, team);
        FOR_FEATURES(feature, SIZE)
            PUT(c, feature, pack, *slot(c, OUT + feature, pack), 0);
    }
}
