/* What the kernels of a fit share. The data is `stored` as floats where that loses nothing. */

#if STORED_BITS == 64
typedef double stored;
#else
typedef float stored;
#endif

/* Few variables stay in registers. More would only make the build slow. */
#if UNROLLED && VARIABLES <= 10
#define EACH(i, first, end) _Pragma("unroll") for (int i = (first); i < (end); i++)
#else
#define EACH(i, first, end) UNROLL_BY(1) for (int i = (first); i < (end); i++)
#endif
#define ALWAYS_EACH(i, end) _Pragma("unroll") for (int i = 0; i < (end); i++)

typedef union {
    vreal all;
    real of[LANES];
} lanes;

/* The terms of a row, which are 0 where it is absent or holds a NaN. Returns where it is neither. */
INLINE vmask take_row(const vreal *x, global const real *params, const vreal *row, vmask present,
                      vreal terms[FITS][TERM_WIDTH])
{
    ALWAYS_EACH(c, COLUMNS)
        present = present && row[c] == row[c];
    fit_terms(x, params, row, terms);
    ALWAYS_EACH(k, FITS)
        EACH(i, 0, TERM_WIDTH)
            terms[k][i] = present ? terms[k][i] : (vreal)0;
    return present;
}

#define PART(terms, name) (terms)[VARIABLES + (name)]
