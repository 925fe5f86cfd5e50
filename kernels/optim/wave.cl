/* How a wave of starts lies in memory. A pack is LANES starts, and `packs` is a buffer's capacity.
 * runtime/optim/descent.c fills these buffers, and defines the names of their rows. */

#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

/* Whole work-items' worth, so the last packs may hold no starts. */
#define PACKS_IN_USE(starts) (((starts) + LANES * COPIES - 1) / (LANES * COPIES) * COPIES)

#if UNROLLED && VARIABLES <= 64
#define EACH_VARIABLE(i) _Pragma("unroll") for (int i = 0; i < VARIABLES; i++)
#elif LANES == 1
/* Left to choose, NVIDIA's compiler can take minutes over these loops. */
#define EACH_VARIABLE(i) UNROLL_BY(4) for (int i = 0; i < VARIABLES; i++)
#else
#define EACH_VARIABLE(i) for (int i = 0; i < VARIABLES; i++)
#endif

/* A GPU's neighbouring work-items read neighbouring words; a CPU's core reads one stretch. */
#if INTERLEAVED
#define PLANE(plane, pack) (state + (plane) * VARIABLES * packs + (pack))
#define AT(i) ((i) * packs)
#else
#define PLANE(plane, pack) (state + ((plane) * packs + (pack)) * VARIABLES)
#define AT(i) (i)
#endif

/* The same for the arrays that the objective sees, which are private where they are small. */
#if STRIDED
#define OWN(i) ((i) * packs)
#else
#define OWN(i) (i)
#endif

#define RECORD(row, pack) records[(row) * packs + (pack)]
#define OUTCOME(pack) tags[pack]
#define STEPS_TAKEN(pack) tags[packs + (pack)]
#define BOX(row, i) box[(row) * VARIABLES + (i)]

#define WAVE_PARAMETERS \
    global vreal *restrict state, global vreal *restrict records, global vmask *restrict tags, \
    int packs, int starts

/* These keep a NaN in `x`. */
#define AT_MOST(x, limit) ((x) > (limit) ? (vreal)(limit) : (x))
#define AT_LEAST(x, limit) ((x) < (limit) ? (vreal)(limit) : (x))
