/* Copies the recurrent weights into the order that the forward walk reads them in: for each pack of
 * units, for each term, the four gates. On a GPU, neighbouring work-items read neighbouring packs.
 * walk.cl explains the parameters. */

DEFINE_STAGE
{
    const uint packs = RUN_LENGTH / LANES;
    const uint count = DIRECTIONS * packs * UNITS * 4;
    const uint end = (ulong)count * (part + 1) / PARTS;
    for (uint at = (ulong)count * part / PARTS + WORK_ITEM; at < end; at += GROUP) {
        const uint direction = at / (count / DIRECTIONS), rest = at % (count / DIRECTIONS);
        const uint pack = GROUP == 1 ? rest / (4 * UNITS) : rest % packs;
        const uint term = GROUP == 1 ? rest % (4 * UNITS) : rest / packs;
        global const real *column = c->weights + HIDDEN_WEIGHTS + term % 4 * UNITS * PITCH + term / 4;
        real lanes[LANES];
        UNROLL for (int i = 0; i < LANES; i++)
            lanes[i] = pack * LANES + i < UNITS ? column[(pack * LANES + i) * PITCH] : 0;
        ((global vreal *)(c->workspace + PACKED))[at] = LOAD_LANES(lanes);
    }
}
