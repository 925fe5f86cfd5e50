/* The time loop on a GPU, for a narrow LSTM. A group has one sequence. Each unit has SLICES
 * work-items, which hold TERMS of its sum each in registers, as far as those go; the first of them
 * runs the cell, in the first lane of a pack. Each slice fetches the inputs of one of the next
 * SLICES steps. walk.cl explains the parameters. */

#define WIDTH (UNITS > 64 ? 128 : UNITS > 32 ? 64 : 32)
#define SLICES (GROUP / WIDTH)
#define TERMS ((UNITS + 4 * SLICES - 1) / (4 * SLICES) * 4)
#define HELD_TERMS (TERMS * REAL_BITS <= 1280 ? TERMS : 1280 / REAL_BITS)
#define AT(row, run) (row)[(run) * RUN_LENGTH + unit]

/* For the four gates. */
INLINE vreal OWN(weights)(const context *c, uint direction, uint unit, uint term)
{
    if (unit >= UNITS || term >= UNITS)
        return 0;
#if BACKWARD
    global const real *w = c->weights + HIDDEN_WEIGHTS + term * PITCH + unit;
    const uint step = UNITS * PITCH;
#else
    global const real *w = c->workspace + PACKED + (direction * UNITS + term) * 4 * RUN_LENGTH + unit;
    const uint step = RUN_LENGTH;
#endif
    return (vreal)(w[0], w[step], w[2 * step], w[3 * step]);
}

/* What a unit adds to its gates' sums, and its peepholes. */
INLINE void OWN(read_constants)(const context *c, uint direction, uint unit, real constants[7])
{
    const uint own = min(unit, UNITS - 1u);
    UNROLL for (int g = 0; g < 4; g++)
        constants[g] = c->weights[INPUT_BIASES + g * UNITS + own] + c->weights[HIDDEN_BIASES + g * UNITS + own];
    UNROLL for (int i = 0; i < 3; i++)
        constants[4 + i] = PEEPHOLES ? c->weights[PEEPHOLE_WEIGHTS + i * PEEPHOLE_PITCH + own] : 0;
}

/* The gates; and on the way back, the state and the output of the step before, and the delta. */
INLINE void OWN(fetch)(OWN(path) path, long stride, uint step, uint unit, vreal inputs[2])
{
    if (unit >= UNITS || step >= path.length)
        return;
    global const real *row = path.start + step * stride;
    inputs[0] = (vreal)(AT(row, 0), AT(row, 1), AT(row, 2), AT(row, 3));
#if BACKWARD
    inputs[1] = (vreal)(0, 0, AT(row, EXTRA + PEEPHOLES), 0);
    if (step + 1 < path.length)
        inputs[1].xy = (JOIN(REAL_NAME, 2))(AT(row + stride, STATE), AT(row + stride, HIDDEN));
#endif
}

/* Gives what goes on to the next step, and leaves in `shared` what all units need of this one. */
INLINE real OWN(visit)(global real *row, uint unit, local const vreal *given, vreal sum, real carried,
                       const real constants[7], local vreal *shared)
{
    vreal in[CELL_INPUT_COUNT], out[CELL_INPUT_COUNT];
#if BACKWARD
    vreal gates = given[unit];
    const vreal others = given[GROUP + unit];
    in[CELL_BEFORE] = others.x;
    in[CELL_HIDDEN_DELTA] = others.z + ((sum.x + sum.y) + (sum.z + sum.w));
    in[CELL_STATE_DELTA] = carried;
#else
    vreal gates = given[unit] + LOAD_LANES(constants) + sum;
    in[CELL_BEFORE] = carried;
#endif
    in[0] = gates.x, in[1] = gates.y, in[2] = gates.z, in[3] = gates.w;
    UNROLL for (int i = 0; i < 3; i++)
        in[CELL_PEEPHOLES + i] = constants[4 + i];
    OWN(cell)(in, out);
#if BACKWARD
    shared[unit] = gates = (vreal)(out[0].x, out[1].x, out[2].x, out[3].x);
    UNROLL for (int i = 0; i < PEEPHOLES; i++)
        AT(row, EXTRA + i) = out[CELL_PEEPHOLES + i].x;
    AT(row, EXTRA + PEEPHOLES) = others.y;
#else
    AT(row, HIDDEN) = ((local real *)shared)[unit] = out[0].x;
    if (TRAINS)
        AT(row, STATE) = out[1].x;
#endif
    if (TRAINS)
        AT(row, 0) = gates.x, AT(row, 1) = gates.y, AT(row, 2) = gates.z, AT(row, 3) = gates.w;
    return out[BACKWARD ? CELL_BEFORE : 1].x;
}

INLINE void OWN(add_four)(vreal sums[2], const vreal weights[4], local const vreal *shared, uint term)
{
#if BACKWARD
    UNROLL for (int i = 0; i < 4; i++)
        sums[i % 2] = FMA(weights[i], shared[term + i], sums[i % 2]);
#else
    const vreal hidden = shared[term / 4];
    sums[0] = FMA(weights[0], hidden.x, sums[0]);
    sums[1] = FMA(weights[1], hidden.y, sums[1]);
    sums[0] = FMA(weights[2], hidden.z, sums[0]);
    sums[1] = FMA(weights[3], hidden.w, sums[1]);
#endif
}

INLINE vreal OWN(sum_slice)(const context *c, uint direction, uint unit, uint first_term,
                            const vreal weights[HELD_TERMS], local const vreal *shared)
{
    vreal sums[2] = { (vreal)0, (vreal)0 };
    UNROLL for (int i = 0; i < HELD_TERMS; i += 4)
        OWN(add_four)(sums, weights + i, shared, first_term + i);
    _Pragma("unroll 2")
    for (int i = HELD_TERMS; i < TERMS; i += 4) {
        vreal more[4];
        UNROLL for (int j = 0; j < 4; j++)
            more[j] = OWN(weights)(c, direction, unit, first_term + i + j);
        OWN(add_four)(sums, more, shared, first_term + i);
    }
    return sums[0] + sums[1];
}

DEFINE_STAGE
{
    const uint direction = part, unit = WORK_ITEM % WIDTH, slice = WORK_ITEM / WIDTH;
    const uint first_term = slice * TERMS;
    const OWN(path) path = OWN(find_path)(c, c->home, direction);
    const long stride = OWN(stride)(direction);
    local vreal *partial = c->scratch, *shared = partial + GROUP, *given = shared + WIDTH;
    vreal weights[HELD_TERMS], coming[2] = { (vreal)0, (vreal)0 };
    real constants[7], carried = 0;
    UNROLL for (int i = 0; i < HELD_TERMS; i++)
        weights[i] = OWN(weights)(c, direction, unit, first_term + i);
    OWN(fetch)(path, stride, slice, unit, coming);
    OWN(read_constants)(c, direction, unit, constants);
    if (slice == 0)
        shared[unit] = 0;

    global real *row = path.start;
    _Pragma("unroll 1")
    for (uint first = 0; first < path.length; first += SLICES) {
        /* The inner loop must not touch `coming`, or it would wait for memory. */
        UNROLL for (int i = 0; i <= BACKWARD; i++)
            given[i * GROUP + WORK_ITEM] = coming[i];
        SYNC; /* the rows that were fetched may now be written */
        OWN(fetch)(path, stride, first + SLICES + slice, unit, coming);
        const uint steps = min(path.length - first, (uint)SLICES);
        _Pragma("unroll 1")
        for (uint step = 0; step < steps; step++, row += stride) {
            vreal sum = OWN(sum_slice)(c, direction, unit, first_term, weights, shared);
            partial[slice * WIDTH + unit] = sum;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (slice == 0 && unit < UNITS) {
                UNROLL for (int other = 1; other < SLICES; other++)
                    sum += partial[other * WIDTH + unit];
                carried = OWN(visit)(row, unit, given + step * WIDTH, sum, carried, constants, shared);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}

#undef WIDTH
#undef SLICES
#undef TERMS
#undef HELD_TERMS
#undef AT
