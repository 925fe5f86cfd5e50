/* Brings a batch's rows, in the epoch's order, into packs.
 *
 *   INPUTS, PUT       how many features a row has, and the function that stores one
 *   TARGETS, TARGET   how many targets, which may be none, and their first line
 *   PARTS             these share out the features */

/* A keyed permutation of the numbers below a power of two, repeated until it falls among the
 * samples. So an epoch's order takes no memory, and no work on the host. */
INLINE vuint shuffle_samples(const context *c, vuint place)
{
    const uint mask = 0xffffffffu >> (32 - c->job.order_bits), shift = (c->job.order_bits + 1) / 2;
    WIDE(int) outside = -1;
    do {
        vuint mixed = place;
        uint key = c->job.order_key;
        UNROLL for (int round = 0; round < 6; round++) {
            key = key * 0x2c1b3c6du + c->job.order_key_high;
            mixed = (mixed * 0x9e3779b1u + (key >> (32 - c->job.order_bits))) & mask;
            mixed ^= mixed >> shift;
        }
        place = outside ? mixed : place;
        outside = place >= c->job.samples;
    } while (ANY(TO_VMASK(outside)));
    return place;
}

/* Lanes past the batch's end repeat its last row. */
INLINE vuint find_rows(const context *c, uint pack)
{
    const vuint row = c->job.first_row + min(rows_of(c, pack), (vuint)(c->job.rows - 1));
    if (!c->job.order_bits)
        return row;
    const uint steps = c->job.steps;
    const vuint sample = steps == 1 ? row : row / steps;
    return (shuffle_samples(c, sample) - sample) * steps + row;
}

#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FOR_STORED_TYPE(type, action) \
    if (type == STORED_F32) { action(float) } else if (type == STORED_U8) { action(uchar) } else { action(double) }
#else
#define FOR_STORED_TYPE(type, action) if (type == STORED_F32) { action(float) } else { action(uchar) }
#endif

/* Gives LANES features from `first` on, of which those past `size` are undefined. */
INLINE void read_features(vreal square[LANES], global const uchar *data, uint type,
                          const uint rows[LANES], uint first, uint size)
{
#define ROW_START(stored) ((global const stored *)data + (size_t)rows[lane] * size + first)
#define READ_WHOLE(stored)                             \
    UNROLL for (int lane = 0; lane < LANES; lane++)    \
        square[lane] = TO_VREAL(LOAD_LANES(ROW_START(stored)));
#define READ_REST(stored)                              \
    UNROLL for (int lane = 0; lane < LANES; lane++) {  \
        real rest[LANES] = { 0 };                      \
        UNROLL for (int i = 0; i < LANES - 1; i++)     \
            if (i < size % LANES)                      \
                rest[i] = ROW_START(stored)[i];        \
        square[lane] = LOAD_LANES(rest);               \
    }
    if (size % LANES == 0 || first + LANES <= size) {
        FOR_STORED_TYPE(type, READ_WHOLE)
    } else {
        FOR_STORED_TYPE(type, READ_REST)
    }
    transpose(square);
}

#define FOR_SQUARES(first, count) \
    for (uint first = (part * team.size + team.member) * LANES; first < (count); first += PARTS * team.size * LANES)

INLINE void OWN(targets)(const context *c, uint part, crew team, uint pack, const uint rows[LANES])
{
    if (c->job.t_type == STORED_LABELS) {
        uint labels[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++)
            labels[lane] = ((global const uint *)c->t)[rows[lane]];
        const vuint label = LOAD_LANES(labels);
        for (uint feature = part * team.size + team.member; feature < TARGETS; feature += PARTS * team.size)
            *slot(c, TARGET + feature, pack) = TO_VMASK(label == feature) ? (vreal)1 : (vreal)0;
        return;
    }
    FOR_SQUARES(first, TARGETS) {
        vreal square[LANES];
        read_features(square, c->t, c->job.t_type, rows, first, TARGETS);
        UNROLL for (int i = 0; i < LANES; i++)
            if (first + i < TARGETS)
                *slot(c, TARGET + first + i, pack) = square[i] * c->settings.t_scale;
    }
}

INLINE void STAGE(const context *c, uint part, vreal *held)
{
    const crew team = form_teams(c, GROUP > 1 ? PACKS : 1);
    for (uint pack = team.number; pack < c->blocks * PACKS; pack += team.side) {
        uint rows[LANES];
        STORE_LANES(find_rows(c, pack), rows);
        FOR_SQUARES(first, INPUTS) {
            vreal square[LANES];
            read_features(square, c->x, c->job.x_type, rows, first, INPUTS);
            UNROLL for (int i = 0; i < LANES; i++)
                if (first + i < INPUTS)
                    PUT(c, first + i, pack, square[i] * c->settings.x_scale, 0);
        }
        if (TARGETS)
            OWN(targets)(c, part, team, pack, rows);
    }
}
