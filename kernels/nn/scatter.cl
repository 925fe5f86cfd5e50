/* Writes the SIZE lines from VALUE on as rows of the outputs. */

DEFINE_STAGE
{
    const crew team = form_teams(c, SIDE);
    FOR_PACKS(pack) {
        const uint first = c->first_row + pack * LANES;
        FOR_FEATURES(feature, SIZE) {
            real lanes[LANES];
            STORE_LANES(*slot(c, VALUE + feature, pack), lanes);
            UNROLL for (int lane = 0; lane < LANES; lane++)
                if (first + lane < c->job.rows)
                    c->outputs[(size_t)(first + lane) * SIZE + feature] = lanes[lane];
        }
    }
}
