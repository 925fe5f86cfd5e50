/* Runs a generated function of whole rows, OWN(row).
 *
 *   SIZE           the length of each row
 *   FIRST, SECOND  the first lines of its arguments
 *   OUT, PUT       the first line of its result, and the function that stores that for good */

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    FOR_PACKS(pack)
        OWN(row)(slot(c, FIRST, pack), slot(c, SECOND, pack), c->params, slot(c, OUT, pack), SIZE, team,
                 c, pack, 1);
}
