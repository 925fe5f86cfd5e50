/* BFGS's estimate H of the inverse Hessian: a matrix if DENSE, else the last HISTORY steps.
 * No gradient is ever squared, so the objective's size does not matter. */

enum {
    ROW_STEP = METHOD_ROWS,
    ROW_CHANGE = ROW_STEP + VARIABLES, /* of the slopes, over the step */
    ROW_SLOPE = ROW_CHANGE + VARIABLES,
    ROW_NEWTON = ROW_SLOPE + VARIABLES,
    ROW_MEMORY = ROW_NEWTON + VARIABLES,
#if DENSE
    CURVATURE_END = ROW_MEMORY + VARIABLES * VARIABLES
#else
    ROW_WEIGHTS = ROW_MEMORY + 2 * HISTORY * VARIABLES,
    ROW_DIAGONAL = ROW_WEIGHTS + 2 * HISTORY,
    CURVATURE_END
#endif
};

#define SLOPE(i) OWN(ROW_SLOPE + (i))
#define NEWTON(i) OWN(ROW_NEWTON + (i))

struct lesson {
    vmask learn;     /* from STEP and CHANGE, which are 0 in the other lanes */
    vmask naive;     /* it is the first since H was a guess */
    vreal curvature; /* STEP . CHANGE */
    vmask forget;    /* H becomes `guess` times the identity */
    vreal guess;
};

#if DENSE

#define STEP(i) OWN(ROW_STEP + (i))
#define CHANGE(i) OWN(ROW_CHANGE + (i))
#define H(i, j) OWN(ROW_MEMORY + (i) * VARIABLES + (j))

/* Updates H, and sets NEWTON to H times SLOPE. */
INLINE void apply_curvature(global vreal *restrict own, int slot, struct lesson lesson)
{
    vreal expected = 0;
    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
        vreal product = 0;
        EACH(j, VARIABLES)
            product = FMA(H(i, j), CHANGE(j), product);
        NEWTON(i) = product;
        expected = FMA(product, CHANGE(i), expected);
    }
    /* BFGS soon mends an H that is too large, but not one that is too small. */
    vreal ratio = lesson.curvature / expected;
    vmask learn = lesson.learn && ratio > 0 && IS_FINITE(ratio);
    vreal growth = learn && (lesson.naive || ratio > 1) ? AT_MOST(ratio, lesson.naive ? (vreal)REAL_MAX : (vreal)MAX_GROWTH) : (vreal)1;
    vreal along = (1 + growth / ratio) / 2, weight = 1 / lesson.curvature;
    EACH(i, VARIABLES)
        CHANGE(i) = learn ? weight * (along * STEP(i) - growth * NEWTON(i)) : (vreal)0;

    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
        vreal step = STEP(i), change = CHANGE(i), product = 0;
        EACH(j, VARIABLES) {
            vreal h = FMA(step, CHANGE(j), FMA(change, STEP(j), growth * H(i, j)));
            H(i, j) = h = lesson.forget ? (i == j ? lesson.guess : (vreal)0) : h;
            product = FMA(h, SLOPE(j), product);
        }
        NEWTON(i) = product;
    }
}

#else

/* All lanes write the same slot of the ring, with a weight of 0 where they have nothing to learn. */
#define PAST_STEP(slot, i) OWN(ROW_MEMORY + 2 * (slot) * VARIABLES + (i))
#define PAST_CHANGE(slot, i) OWN(ROW_MEMORY + (2 * (slot) + 1) * VARIABLES + (i))
#define STEP(i) PAST_STEP(slot, i)
#define CHANGE(i) PAST_CHANGE(slot, i)
#define WEIGHT(slot) OWN(ROW_WEIGHTS + (slot))
#define SHARE(slot) OWN(ROW_WEIGHTS + HISTORY + (slot))

/* Sets `sum` to gain * (sum + share * term), and returns its product with `next`. */
INLINE vreal add_and_project(global vreal *restrict sum, vreal share,
                             global const vreal *restrict term, vreal gain,
                             global const vreal *restrict next)
{
    vreal product = 0;
    EACH(i, VARIABLES) {
        vreal total = gain * FMA(share, term[i * TILE], sum[i * TILE]);
        sum[i * TILE] = total;
        product = FMA(total, next[i * TILE], product);
    }
    return product;
}

INLINE void apply_curvature(global vreal *restrict own, int slot, struct lesson lesson)
{
    vreal diagonal = lesson.forget ? lesson.guess : OWN(ROW_DIAGONAL), expected = 0, product = 0;
    EACH(i, VARIABLES) {
        expected = FMA(diagonal * CHANGE(i), CHANGE(i), expected);
        product = FMA(STEP(i), NEWTON(i) = SLOPE(i), product);
    }
    vreal ratio = lesson.curvature / expected;
    vmask learn = lesson.learn && ratio > 0 && IS_FINITE(ratio);
    OWN(ROW_DIAGONAL) = diagonal = learn ? diagonal * ratio : diagonal;
    EACH(k, HISTORY)
        SET_IF(lesson.forget, WEIGHT(k), 0);
    WEIGHT(slot) = learn ? 1 / lesson.curvature : (vreal)0;

    /* The two-loop recursion, from the newest step to the oldest and back. */
    UNROLL_BY(1) for (int age = 0; age < HISTORY; age++) {
        int at = (slot + HISTORY - age) % HISTORY, older = (at + HISTORY - 1) % HISTORY;
        bool oldest = age == HISTORY - 1;
        vreal share = SHARE(at) = WEIGHT(at) != 0 ? WEIGHT(at) * product : (vreal)0;
        product = add_and_project(&NEWTON(0), -share, &PAST_CHANGE(at, 0),
                                  oldest ? diagonal : (vreal)1,
                                  oldest ? &PAST_CHANGE(at, 0) : &PAST_STEP(older, 0));
    }
    UNROLL_BY(1) for (int k = 1; k <= HISTORY; k++) {
        int at = (slot + k) % HISTORY;
        vreal share = WEIGHT(at) != 0 ? SHARE(at) - WEIGHT(at) * product : (vreal)0;
        product = add_and_project(&NEWTON(0), share, &PAST_STEP(at, 0), 1,
                                  &PAST_CHANGE((at + 1) % HISTORY, 0));
    }
}

#endif
