/* The normal equations of a fit: their sums over a data set, and their solution. */

#define PAIRS TRIANGLE(VARIABLES)
#define AT(i, k) (TRIANGLE(i) + (k))
#define RIDGE (4 * REAL_EPSILON)

struct sums {
    vreal squares;   /* of the residuals */
    vreal size;      /* the same of what was measured */
    vreal roughness; /* and of the change in the residuals from row to row */
    vreal rows, terms;
    vreal gradient[VARIABLES], normal[PAIRS];
};

/* Each lane's data set: where it begins, and how many rows each of its own columns has. */
struct sets {
    int first[LANES], rows[LANES];
    vreal all_rows;
    int longest;
};

/* A lane that is past its set's end reads on into the next, or into the spare room after all. */
INLINE void load_row(global const stored *data, global const real *shared, const struct sets *sets,
                     int r, vreal *row)
{
    int own = 0;
    ALWAYS_EACH(c, COLUMNS) {
        if (IS_SHARED(c)) {
            row[c] = (vreal)shared[(c - own) * sets->longest + r];
            continue;
        }
        lanes values;
        ALWAYS_EACH(lane, LANES)
            values.of[lane] = (real)(data + sets->first[lane] + own * sets->rows[lane])[r];
        row[c] = values.all;
        own++;
    }
}

INLINE void add_up(struct sums *sums, const vreal *x, global const real *params,
                   global const stored *data, global const real *shared, const struct sets *sets)
{
    vreal before[FITS];
    sums->squares = sums->size = sums->roughness = sums->rows = sums->terms = 0;
    ALWAYS_EACH(k, FITS)
        before[k] = 0;
    EACH(i, 0, VARIABLES)
        sums->gradient[i] = 0;
    EACH(i, 0, PAIRS)
        sums->normal[i] = 0;

    UNROLL_BY(ROW_UNROLL) for (int r = 0; r < sets->longest; r++) {
        vreal row[COLUMNS], terms[FITS][TERM_WIDTH];
        load_row(data, shared, sets, r, row);
        vmask present = take_row(x, params, row, (real)r < sets->all_rows, terms);
        sums->rows += ONE_IF(present);
        ALWAYS_EACH(k, FITS) {
            vreal residual = PART(terms[k], TERM_RESIDUAL), measured = PART(terms[k], TERM_MEASURED);
            vreal change = present ? residual - before[k] : (vreal)0;
            SET_IF(present, before[k], residual);
            sums->squares = FMA(residual, residual, sums->squares);
            sums->size = FMA(measured, measured, sums->size);
            sums->roughness = FMA(change, change, sums->roughness);
            sums->terms += PART(terms[k], TERM_COUNTS);
            EACH(i, 0, VARIABLES) {
                sums->gradient[i] = FMA(terms[k][i], residual, sums->gradient[i]);
                EACH(j, 0, i + 1)
                    sums->normal[AT(i, j)] = FMA(terms[k][i], terms[k][j], sums->normal[AT(i, j)]);
            }
        }
    }
}

/* L D Lᵀ of the normal matrix plus `damping`, with D kept as its inverse. That is 0 for a variable
 * whose damping is infinite, or which has no effect, and holds it still. */
INLINE void factorise(vreal *factor, const vreal *normal, const vreal *damping)
{
    EACH(i, 0, VARIABLES) {
        vreal least = FMA(RIDGE, normal[AT(i, i)], damping[i]), pivot = normal[AT(i, i)] + least;
        vreal scaled[VARIABLES];
        EACH(k, 0, i) {
            scaled[k] = normal[AT(i, k)];
            EACH(j, 0, k)
                scaled[k] = FMA(-scaled[j], factor[AT(k, j)], scaled[k]);
            factor[AT(i, k)] = scaled[k] * factor[AT(k, k)];
            pivot = FMA(-scaled[k], factor[AT(i, k)], pivot);
        }
        factor[AT(i, i)] = least >= REAL_MIN ? 1 / AT_LEAST(pivot, least) : (vreal)0;
    }
}

/* Replaces b by D⁻¹ L⁻¹ b, and returns b's product with the inverse and itself. */
INLINE vreal solve_forward(const vreal *factor, vreal *b)
{
    vreal product = 0;
    EACH(i, 0, VARIABLES)
        EACH(k, 0, i)
            b[i] = FMA(-factor[AT(i, k)], b[k], b[i]);
    EACH(i, 0, VARIABLES) {
        vreal scaled = b[i] * factor[AT(i, i)];
        product = FMA(scaled, b[i], product);
        b[i] = scaled;
    }
    return product;
}

/* Puts the damped step from x in `trial`, within the bounds. Returns what it would gain without
 * them. */
INLINE vreal propose(vreal *trial, const vreal *x, const struct sums *sums, const vreal *damping,
                     global const real *box)
{
    vreal factor[PAIRS], step[VARIABLES];
    factorise(factor, sums->normal, damping);
    EACH(i, 0, VARIABLES)
        step[i] = -sums->gradient[i];
    vreal gain = solve_forward(factor, step);
    EACH(back, 0, VARIABLES) {
        int i = VARIABLES - 1 - back;
        EACH(k, i + 1, VARIABLES)
            step[i] = FMA(-factor[AT(k, i)], step[k], step[i]);
        trial[i] = AT_MOST(AT_LEAST(x[i] + step[i], LOWER(i)), UPPER(i));
    }
    return gain;
}

/* The fall in the sum of squares that the linear model expects. */
INLINE vreal expected_gain(const vreal *trial, const vreal *x, const struct sums *sums)
{
    vreal gain = 0;
    EACH(i, 0, VARIABLES) {
        vreal step = trial[i] - x[i], slope = FMA(sums->normal[AT(i, i)] / 2, step, sums->gradient[i]);
        EACH(k, 0, i)
            slope = FMA(sums->normal[AT(i, k)], trial[k] - x[k], slope);
        gain = FMA(-2 * step, slope, gain);
    }
    return gain;
}

/* The inverse's diagonal. Returns the least share of a variable's effect that no others can mimic. */
INLINE vreal invert(vreal *variances, const vreal *normal, global const real *box)
{
    vreal factor[PAIRS], damping[VARIABLES], distinctness = 1;
    EACH(i, 0, VARIABLES)
        damping[i] = LOWER(i) < UPPER(i) ? 0 : INFINITY;
    factorise(factor, normal, damping);
    EACH(i, 0, VARIABLES) {
        vreal unit[VARIABLES];
        EACH(k, 0, VARIABLES)
            unit[k] = k == i;
        variances[i] = solve_forward(factor, unit);
        vreal share = factor[AT(i, i)] > 0 ? 1 / (variances[i] * normal[AT(i, i)]) : (vreal)0;
        if (LOWER(i) < UPPER(i))
            SET_IF(!(share >= distinctness), distinctness, share);
    }
    return distinctness;
}
