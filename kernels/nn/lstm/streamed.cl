/* The time loop for any width, with the weights streamed through the cache. Lanes run along the
 * units, and a tile of sequences shares each load. walk.cl explains the parameters. */

#define UNIT_PACKS (RUN_LENGTH / LANES)
/* A tile's vectors: the four gates or, on the way back, neighbouring packs of units. */
#define ACROSS (!BACKWARD ? 4 : GROUP == 1 ? PACKS : 1)
#define PACKS_AT_ONCE (BACKWARD ? ACROSS : 1)
#define HEIGHT (GROUP > 1 ? BUNDLE : TILE_ROWS > 6 ? 6 : 12 / ACROSS)
#define AT(row, run) (*(global vreal *)((row) + (run) * RUN_LENGTH + pack * LANES))
#define FOR_SUMS(i, j) \
    UNROLL for (int i = 0; i < HEIGHT; i++) if (i < height) UNROLL for (int j = 0; j < ACROSS; j++)

/* The weights times the rows visited last. `height` is a constant. */
INLINE void OWN(tile)(const context *c, uint direction, ordinal pack, global real *const *rows, long stride,
                      const int height, vreal (*out)[ACROSS])
{
    vreal sum[HEIGHT][ACROSS];
    global const real *last[HEIGHT];
    FOR_SUMS(i, j) {
        sum[i][j] = 0;
        last[i] = rows[i] - stride;
    }
#if BACKWARD
    global const vreal *weights = (global const vreal *)(c->weights + HIDDEN_WEIGHTS) + pack;
    _Pragma("unroll 1")
    for (ordinal gate = 0; gate < 4 * RUN_LENGTH; gate += RUN_LENGTH)
        _Pragma("unroll 4")
        for (ordinal k = gate; k < gate + UNITS; k++, weights += PITCH / LANES)
            FOR_SUMS(i, j)
                sum[i][j] = FMA(last[i][k], weights[j], sum[i][j]);
#else
    const ordinal step = GROUP == 1 ? 1 : UNIT_PACKS;
    global const vreal *weights = (global const vreal *)(c->workspace + PACKED) +
                                  direction * (UNIT_PACKS * UNITS * 4) + pack * (GROUP == 1 ? 4 * UNITS : 1);
    _Pragma("unroll 4")
    for (ordinal k = 0; k < UNITS; k++)
        UNROLL for (int j = 0; j < ACROSS; j++)
            UNROLL for (int i = 0; i < HEIGHT; i++)
                if (i < height)
                    sum[i][j] = FMA(last[i][HIDDEN * RUN_LENGTH + k], weights[(4 * k + j) * step], sum[i][j]);
#endif
    FOR_SUMS(i, j)
        out[i][j] = sum[i][j];
}

INLINE void OWN(read_constants)(const context *c, uint direction, ordinal pack, vreal constants[7])
{
    global const real *units = c->weights + pack * LANES;
    UNROLL for (int g = 0; g < 4; g++)
        constants[g] = LOAD_LANES(units + INPUT_BIASES + g * UNITS) + LOAD_LANES(units + HIDDEN_BIASES + g * UNITS);
    UNROLL for (int i = 0; i < 3; i++)
        constants[4 + i] = PEEPHOLES ? LOAD_LANES(units + PEEPHOLE_WEIGHTS + i * PEEPHOLE_PITCH) : (vreal)0;
}

INLINE void OWN(visit)(global real *row, long stride, ordinal pack, bool is_first, bool is_last,
                       const vreal *sums, const vreal constants[7])
{
    vreal in[CELL_INPUT_COUNT], out[CELL_INPUT_COUNT];
    UNROLL for (int i = 0; i < 3; i++)
        in[CELL_PEEPHOLES + i] = constants[4 + i];
#if BACKWARD
    UNROLL for (int g = 0; g < 4; g++)
        in[g] = AT(row, g);
    in[CELL_BEFORE] = is_last ? (vreal)0 : AT(row + stride, STATE);
    in[CELL_HIDDEN_DELTA] = AT(row, EXTRA + PEEPHOLES) + *sums;
    in[CELL_STATE_DELTA] = is_first ? (vreal)0 : AT(row - stride, STATE);
    OWN(cell)(in, out);
    UNROLL for (int g = 0; g < 4; g++)
        AT(row, g) = out[g];
    UNROLL for (int i = 0; i < PEEPHOLES; i++)
        AT(row, EXTRA + i) = out[CELL_PEEPHOLES + i];
    AT(row, EXTRA + PEEPHOLES) = is_last ? (vreal)0 : AT(row + stride, HIDDEN);
    AT(row, STATE) = out[CELL_BEFORE];
#else
    UNROLL for (int g = 0; g < 4; g++) {
        in[g] = AT(row, g) + constants[g] + sums[g];
        if (TRAINS)
            AT(row, g) = in[g];
        if (!is_last)
            PREFETCH(&AT(row + stride, g));
    }
    in[CELL_BEFORE] = is_first ? (vreal)0 : AT(row - stride, STATE);
    OWN(cell)(in, out);
    AT(row, HIDDEN) = out[0];
    AT(row, STATE) = out[1];
#endif
}

DEFINE_STAGE
{
    const uint direction = part, bundles = c->job.items / PARTS;
    const long stride = OWN(stride)(direction);
    global real *rows[BUNDLE];
    uint lengths[BUNDLE], active = 0;
    for (uint sequence = c->home; sequence < c->job.sequences; sequence += bundles, active++) {
        const OWN(path) path = OWN(find_path)(c, sequence, direction);
        rows[active] = path.start;
        lengths[active] = path.length;
    }
    for (uint step = 0; active > 0; step++) {
        /* A tile that is not full repeats the first row. */
        for (uint i = active; i < BUNDLE; i++)
            rows[i] = rows[0];
        for (ordinal first = WORK_ITEM * PACKS_AT_ONCE; first < UNIT_PACKS; first += GROUP * PACKS_AT_ONCE) {
            vreal sums[BUNDLE][ACROSS];
            _Pragma("unroll 1")
            for (uint i = 0; i < active; i += HEIGHT)
                if (step == 0)
                    for (int j = 0; j < HEIGHT * ACROSS; j++)
                        sums[i + j / ACROSS][j % ACROSS] = 0;
                else if (i + 1 == active)
                    OWN(tile)(c, direction, first, rows + i, stride, 1, sums + i);
                else
                    OWN(tile)(c, direction, first, rows + i, stride, HEIGHT, sums + i);
            _Pragma("unroll 1")
            for (ordinal pack = first; pack < first + PACKS_AT_ONCE && pack < UNIT_PACKS; pack++) {
                vreal constants[7];
                OWN(read_constants)(c, direction, pack, constants);
                _Pragma("unroll 1")
                for (uint i = 0; i < active; i++)
                    OWN(visit)(rows[i], stride, pack, step == 0, step + 1 == lengths[i], sums[i] + (pack - first),
                               constants);
            }
        }
        while (active > 0 && lengths[active - 1] == step + 1)
            active--;
        for (uint i = 0; i < active; i++)
            rows[i] += stride;
        SYNC;
    }
}

#undef UNIT_PACKS
#undef ACROSS
#undef PACKS_AT_ONCE
#undef HEIGHT
#undef AT
#undef FOR_SUMS
