/* How a wave of starts lies in memory. A pack is LANES starts, and `packs` is a buffer's capacity.
 * runtime/optim/waves/descent.c fills these buffers, and layout.h names their rows. */

/* Whole work-items' worth, so the last packs may hold no starts. */
#define PACKS_IN_USE(starts) (((starts) + LANES * COPIES - 1) / (LANES * COPIES) * COPIES)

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

#define WAVE_PARAMETERS \
    global vreal *restrict state, global vreal *restrict records, global vmask *restrict tags, \
    int packs, int starts
