/* What every stage of a network shares.
 *
 * A pack is LANES rows of the batch, and a block is PACKS packs. A block's activations, deltas and
 * targets are lines of one array, a line for each feature. A stage does one part of the work on a
 * span of blocks. The other files here are templates: the host defines their parameters, and STAGE,
 * which names each copy. */

#define UNROLL _Pragma("unroll")
#define OWN(name) JOIN(STAGE, JOIN(_, name))
#define BLOCK (PACKS * LANES)
#define LOAD_LANES(from) JOIN(vload, LANES)(0, from)
#define STORE_LANES(lanes, to) JOIN(vstore, LANES)(lanes, 0, to)

#if ON_CHIP
#define SLOT local
#define LINE_STEP (PACKS + 1) /* which spreads the lines over the banks */
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SLOT global
#define LINE_STEP PACKS
#if GROUP > 1
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNC
#endif
#endif
#define BLOCK_STEP ((size_t)LINES * LINE_STEP)
#define WORK_ITEM (GROUP > 1 ? (uint)get_local_id(0) : 0u)

/* PoCL compiles a kernel three times over, but what it calls only once. */
#if GROUP == 1
#define ONCE static __attribute__((noinline))
#define UNSHARED restrict
#else
#define ONCE INLINE
#define UNSHARED
#endif
#define DEFINE_STAGE ONCE void STAGE(const context *UNSHARED c, uint part, vreal *held)

/* A launch's call of a stage, which takes `count` of its parts. Scoring leaves out the second kind. */
#define RUN(stage, first, count) if (count == PARTS || part - first < count) stage(c, part - first, held);
#define TRAIN(stage, first, count) if (job.training) RUN(stage, first, count)

#if HAS_CPU_BUILTIN(__builtin_prefetch)
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address)
#endif

/* A CPU folds constant offsets into its addresses only if the sums cannot wrap. */
#if GROUP == 1
typedef size_t ordinal;
#else
typedef uint ordinal;
#endif

typedef struct {
    SLOT vreal *slots; /* of the span's first block */
    local vreal *scratch;
    global real *weights, *first_moments, *second_moments, *partials, *outputs;
    global vreal *tallies;
    global const real *params;
    global real *workspace;
    global const uint *sequences;
    global const uchar *x, *t;
    job_counts job;
    job_settings settings;

    uint first_row, blocks; /* of the span */
    uint home;              /* which of the partial gradients is the span's */
    bool is_revisit; /* an earlier span has left its sums in that home */
} context;

INLINE SLOT vreal *slot(const context *c, ordinal line, ordinal pack)
{
#if ON_CHIP
    return c->slots + (line * LINE_STEP + pack);
#else
    return c->slots + pack / PACKS * BLOCK_STEP + (line * LINE_STEP + pack % PACKS);
#endif
}

/* A recurrent layer goes row by row, so it keeps its numbers on a tape, where each row's are together. */
INLINE global real *tape(const context *c, uint row)
{
    return c->workspace + WORKSPACE + (size_t)row * TAPE_PITCH;
}

INLINE vuint rows_of(const context *c, uint pack)
{
    return c->first_row + pack * LANES + LANE_NUMBERS;
}

/* Lanes past the batch's end repeat its last row, so they hold no NaN that it does not. */
INLINE vuint repeated_rows_of(const context *c, uint pack)
{
    return min(rows_of(c, pack), (vuint)(c->job.rows - 1));
}

INLINE vreal biased(const context *c, int bias, ordinal feature, vreal sum)
{
    return bias < 0 ? sum : sum + c->weights[bias + feature];
}

INLINE void transpose(vreal square[LANES])
{
#if LANES == 8
    /* Shuffles that stay within each half, as AVX's cheap ones do; then the halves change places. */
    vreal pairs[8], quads[8];
    UNROLL for (int i = 0; i < 8; i += 2) {
        vreal a = square[i], b = square[i + 1];
        pairs[i] = (vreal)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
        pairs[i + 1] = (vreal)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
    }
    UNROLL for (int i = 0; i < 4; i++) {
        vreal a = pairs[i / 2 * 4 + i % 2], b = pairs[i / 2 * 4 + i % 2 + 2];
        quads[2 * i] = (vreal)(a.s01, b.s01, a.s45, b.s45);
        quads[2 * i + 1] = (vreal)(a.s23, b.s23, a.s67, b.s67);
    }
    UNROLL for (int i = 0; i < 4; i++) {
        square[i] = (vreal)(quads[i].lo, quads[i + 4].lo);
        square[i + 4] = (vreal)(quads[i].hi, quads[i + 4].hi);
    }
#else
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        vreal next[LANES];
        UNROLL for (int i = 0; i < LANES / 2; i++) {
            next[i] = (vreal)(square[2 * i].even, square[2 * i + 1].even);
            next[i + LANES / 2] = (vreal)(square[2 * i].odd, square[2 * i + 1].odd);
        }
        UNROLL for (int i = 0; i < LANES; i++)
            square[i] = next[i];
    }
#endif
}

INLINE real sum_lanes(vreal v)
{
    real lanes[LANES], total = 0;
    STORE_LANES(v, lanes);
    UNROLL for (int lane = 0; lane < LANES; lane++)
        total += lanes[lane];
    return total;
}

/* The mask depends on the seed, step, layer, row and feature alone, so no pass has to store it. */
INLINE void drop(const context *c, uint layer, uint threshold, real scale, uint feature, uint pack,
                 vreal *y, vreal *slope)
{
    if (!c->job.training)
        return;
    vuint unused;
    vuint bits = threefry(c->job.mask_row + repeated_rows_of(c, pack), (vuint)feature, c->job.mask_key,
                          c->job.mask_key_high + layer, &unused);
    vmask kept = TO_VMASK(bits >= threshold);
    *y = kept ? *y * scale : (vreal)0;
    *slope = kept ? *slope * scale : (vreal)0;
}
