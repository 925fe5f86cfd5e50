/* BFGS's estimate H of the inverse Hessian: a matrix if DENSE, else the last HISTORY steps.
 * No gradient is ever squared, so the objective's size does not matter.
 *
 * Here and in bfgs.cl, a loop that stores to global memory makes a GPU wait for each load in turn. */

enum {
    ROW_MEMORY = METHOD_ROWS,
#if DENSE
    ROW_STEP = ROW_MEMORY + VARIABLES * VARIABLES,
    ROW_CHANGE = ROW_STEP + VARIABLES,
    CURVATURE_END = ROW_CHANGE + VARIABLES
#else
    ROW_PRODUCTS = ROW_MEMORY + 2 * HISTORY * VARIABLES,
    ROW_WEIGHTS = ROW_PRODUCTS + 2 * HISTORY * HISTORY,
    ROW_DIAGONAL = ROW_WEIGHTS + HISTORY,
    CURVATURE_END
#endif
};

/* These two last only for a turn, and so are private where they can be. */
#define SLOPE(i) slopes[(i) * STATE_TILE]
#define NEWTON(i) newton[(i) * STATE_TILE]
#define CURVATURE_PARAMETERS \
    global vreal *restrict own, int slot, struct lesson lesson, STATE const vreal *restrict slopes, \
    STATE vreal *restrict newton

/* A lesson is a STEP, and the CHANGE in the slopes over it. Both may be multiplied by any number. */
struct lesson {
    vmask learn;     /* from STEP and CHANGE, which are 0 in the other lanes */
    vmask naive;     /* it is the first since H was a guess */
    vmask forget;    /* H becomes `guess` times the identity */
    vreal guess;
};

#if DENSE

#define MAX_GROWTH 1000

#define STEP(i) OWN(ROW_STEP + (i))
#define CHANGE(i) OWN(ROW_CHANGE + (i))
#define H(i, j) OWN(ROW_MEMORY + (i) * VARIABLES + (j))

/* Updates H, and sets NEWTON to H times SLOPE. */
INLINE void apply_curvature(CURVATURE_PARAMETERS)
{
    vreal steps[VARIABLES], changes[VARIABLES], expected = 0, curvature = 0;
    EACH(i, VARIABLES) {
        steps[i] = STEP(i);
        changes[i] = CHANGE(i);
        curvature = FMA(steps[i], changes[i], curvature);
    }
    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
        vreal product = 0;
        EACH(j, VARIABLES)
            product = FMA(H(i, j), changes[j], product);
        NEWTON(i) = product;
        expected = FMA(product, changes[i], expected);
    }
    /* BFGS soon mends an H that is too large, but not one that is too small. */
    vreal ratio = curvature / expected;
    vmask learn = lesson.learn && ratio > REAL_MIN && IS_FINITE(ratio);
    vreal growth = lesson.naive ? ratio : AT_MOST(AT_LEAST(ratio, 1), MAX_GROWTH);
    growth = learn ? growth : (vreal)1;
    vreal along = (1 + growth / ratio) / 2, weight = 1 / curvature;
    EACH(i, VARIABLES)
        changes[i] = learn ? weight * (along * steps[i] - growth * NEWTON(i)) : (vreal)0;

    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
        vreal row[VARIABLES], product = 0;
        EACH(j, VARIABLES) {
            vreal h = FMA(steps[i], changes[j], FMA(changes[i], steps[j], growth * H(i, j)));
            row[j] = lesson.forget ? (i == j ? lesson.guess : (vreal)0) : h;
            product = FMA(row[j], SLOPE(j), product);
        }
        EACH(j, VARIABLES)
            H(i, j) = row[j];
        NEWTON(i) = product;
    }
}

#else

/* All lanes write the same slot of the ring, with a weight of 0 where they have nothing to learn. */
#define SLOT_AT(age) (slot >= (age) ? slot - (age) : slot - (age) + HISTORY)
#define PAST_STEP(age, i) OWN(ROW_MEMORY + 2 * SLOT_AT(age) * VARIABLES + (i))
#define PAST_CHANGE(age, i) OWN(ROW_MEMORY + (2 * SLOT_AT(age) + 1) * VARIABLES + (i))
#define STEP(i) PAST_STEP(0, i)
#define CHANGE(i) PAST_CHANGE(0, i)
#define WEIGHT(age) OWN(ROW_WEIGHTS + SLOT_AT(age))

/* The products of a change with the steps, and the changes, that are `gap` turns older. */
#define WITH_STEP(age, gap) OWN(ROW_PRODUCTS + 2 * SLOT_AT(age) * HISTORY + (gap))
#define WITH_CHANGE(age, gap) OWN(ROW_PRODUCTS + (2 * SLOT_AT(age) + 1) * HISTORY + (gap))

#define EACH_AGE(age) _Pragma("unroll") for (int age = 0; age < HISTORY; age++)
#define TIMES(share, x) ((share) != 0 ? (share) * (x) : (vreal)0)

/* The two-loop recursion, worked on products of vectors, so that it passes over them only twice. */
INLINE void apply_curvature(CURVATURE_PARAMETERS)
{
    vreal steps[HISTORY], changes[HISTORY], with_step[HISTORY], with_change[HISTORY];
    EACH_AGE(age)
        steps[age] = changes[age] = with_step[age] = with_change[age] = 0;
    UNROLL_BY(WIDE_LOOP_UNROLL) for (int i = 0; i < VARIABLES; i++) {
        EACH_AGE(age) {
            steps[age] = FMA(PAST_STEP(age, i), SLOPE(i), steps[age]);
            changes[age] = FMA(PAST_CHANGE(age, i), SLOPE(i), changes[age]);
            with_step[age] = FMA(PAST_STEP(age, i), CHANGE(i), with_step[age]);
            with_change[age] = FMA(PAST_CHANGE(age, i), CHANGE(i), with_change[age]);
        }
    }

    vreal weights[HISTORY], ratio = with_step[0] / with_change[0];
    vmask learn = lesson.learn && ratio > REAL_MIN && IS_FINITE(ratio);
    vreal diagonal = lesson.forget ? lesson.guess : learn ? ratio : OWN(ROW_DIAGONAL);
    EACH_AGE(age)
        weights[age] = lesson.forget ? (vreal)0 : WEIGHT(age);
    weights[0] = learn ? 1 / with_step[0] : (vreal)0;
    OWN(ROW_DIAGONAL) = diagonal;
    EACH_AGE(age) {
        WEIGHT(age) = weights[age];
        WITH_STEP(0, age) = with_step[age];
        WITH_CHANGE(0, age) = with_change[age];
    }

    /* Each product with the slopes becomes its vector's share of the direction. */
    vreal shares[HISTORY];
    EACH_AGE(age) {
        EACH_AGE(newer)
            if (newer < age)
                steps[age] -= TIMES(shares[newer], WITH_STEP(newer, age - newer));
        shares[age] = TIMES(weights[age], steps[age]);
    }
    _Pragma("unroll") for (int age = HISTORY - 1; age >= 0; age--) {
        EACH_AGE(other)
            changes[age] -= TIMES(shares[other], WITH_CHANGE(min(age, other), abs(age - other)));
        vreal product = diagonal * changes[age];
        EACH_AGE(older)
            if (older > age)
                product += TIMES(steps[older], WITH_STEP(age, older - age));
        steps[age] = shares[age] - TIMES(weights[age], product);
    }

    UNROLL_BY(WIDE_LOOP_UNROLL) for (int i = 0; i < VARIABLES; i++) {
        vreal rest = SLOPE(i), along = 0;
        EACH_AGE(age) {
            rest = FMA(-shares[age], PAST_CHANGE(age, i), rest);
            along = FMA(steps[age], PAST_STEP(age, i), along);
        }
        NEWTON(i) = FMA(diagonal, rest, along);
    }
}

#endif
