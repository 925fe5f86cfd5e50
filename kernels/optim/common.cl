/* What the skeletons of all searches share. */

#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

#if UNROLLED && VARIABLES <= 64
#define EACH_VARIABLE(i) _Pragma("unroll") for (int i = 0; i < VARIABLES; i++)
#elif LANES == 1
/* Left to choose, NVIDIA's compiler can take minutes over these loops. */
#define EACH_VARIABLE(i) UNROLL_BY(4) for (int i = 0; i < VARIABLES; i++)
#else
#define EACH_VARIABLE(i) for (int i = 0; i < VARIABLES; i++)
#endif

#define BOX(row, i) box[(row) * VARIABLES + (i)]

/* These keep a NaN in `x`. */
#define AT_MOST(x, limit) ((x) > (limit) ? (vreal)(limit) : (x))
#define AT_LEAST(x, limit) ((x) < (limit) ? (vreal)(limit) : (x))
