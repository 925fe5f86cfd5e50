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

INLINE vuint find_rows(const context *c, uint pack)
{
    const vuint row = c->job.first_row + repeated_rows_of(c, pack);
    if (!c->job.order_bits)
        return row;
    const uint steps = c->job.steps;
    const vuint sample = steps == 1 ? row : row / steps;
    return (shuffle_samples(c, sample) - sample) * steps + row;
}

#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define IF_F64(action) action(double, LOAD_LANES, LOAD_ONE)
#else
#define IF_F64(action)
#endif
#define LOAD_ONE(from) *(from)
#define LOAD_HALF(from) vload_half(0, from)
#define LOAD_HALVES(from) JOIN(vload_half, LANES)(0, from)
#define FOR_STORED_TYPE(type, action)                                     \
    if (type == STORED_F32) { action(float, LOAD_LANES, LOAD_ONE) }       \
    else if (type == STORED_U8) { action(uchar, LOAD_LANES, LOAD_ONE) }   \
    else if (type == STORED_F16) { action(half, LOAD_HALVES, LOAD_HALF) } \
    else { IF_F64(action) }

/* Gives LANES features from `first` on, of which those past `size` are undefined. */
INLINE void read_features(vreal square[LANES], global const uchar *data, uint type,
                          const uint rows[LANES], uint first, uint size)
{
#define ROW_START(stored) ((global const stored *)data + (size_t)rows[lane] * size + first)
#define READ_WHOLE(stored, load_lanes, load_one)       \
    UNROLL for (int lane = 0; lane < LANES; lane++)    \
        square[lane] = TO_VREAL(load_lanes(ROW_START(stored)));
#define READ_REST(stored, load_lanes, load_one)        \
    UNROLL for (int lane = 0; lane < LANES; lane++) {  \
        real rest[LANES] = { 0 };                      \
        UNROLL for (int i = 0; i < LANES - 1; i++)     \
            if (i < size % LANES)                      \
                rest[i] = load_one(ROW_START(stored) + i); \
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
    for (uint first = (part * team.size + team.member) * LANES; first < (count); \
         first += PARTS * team.size * LANES)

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

INLINE void prefetch_row(global const uchar *data, uint type, uint row, uint size)
{
    const uint each = type == STORED_U8 ? 1 : type == STORED_F16 ? 2 : type == STORED_F64 ? 8 : 4;
    const uint bytes = type == STORED_LABELS ? each : size * each;
    global const uchar *start = data + (size_t)row * bytes;
    for (uint at = 0; at < min(bytes, 256u); at += 64)
        PREFETCH(start + at);
    PREFETCH(start + bytes - 1);
}

/* A shuffled row is far from the last, so each stage asks for a share of the group's next span. */
ONCE void look_ahead(const context *c, uint turn, uint turns)
{
    const uint next = get_num_groups(0) * SPAN * PACKS;
    for (uint pack = turn; pack < SPAN * PACKS && c->job.order_bits; pack += turns) {
        uint rows[LANES];
        STORE_LANES(find_rows(c, next + pack), rows);
        _Pragma("unroll 1")
        for (int lane = 0; lane < LANES; lane++) {
            prefetch_row(c->x, c->job.x_type, rows[lane], INPUTS);
            prefetch_row(c->t, c->job.t_type, rows[lane], TARGETS);
        }
    }
}

DEFINE_STAGE
{
    const crew team = form_teams(c, GROUP > 1 ? PACKS : 1);
    crew reversed = team; /* so that other members wait for the targets */
    reversed.member = team.size - 1 - team.member;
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
            OWN(targets)(c, part, reversed, pack, rows);
    }
}
