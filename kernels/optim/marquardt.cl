/* One turn of Levenberg-Marquardt within bounds.
 *
 * Each equation is divided by its steepest slope at X, which makes its residual a distance, however
 * it was scaled. The damping is proportional to that distance, so it vanishes at a root, even where
 * there are fewer equations than variables. JOB_VIOLATION is the distance, and JOB_VALUE the plain
 * sum of squares. */

#define FARTHEST REAL(1e8) /* in scales: the distance of an equation with no slope */
#define SLOW_GAIN REAL(0.01)
#define MAX_SLOW_STEPS 8

enum {
    ROW_RESIDUALS = METHOD_ROWS,
    ROW_UNITS = ROW_RESIDUALS + RELATIONS, /* what each equation is divided by */
    ROW_JACOBIAN = ROW_UNITS + RELATIONS,
    ROW_NORMAL = ROW_JACOBIAN + RELATIONS * VARIABLES,
    ROW_FACTOR = ROW_NORMAL + TRIANGLE(VARIABLES),
    ROW_GRADIENT = ROW_FACTOR + TRIANGLE(VARIABLES),
    ROW_STEP = ROW_GRADIENT + VARIABLES,
    ROW_SLOW = ROW_STEP + VARIABLES,
    ROW_END
};

#define RESIDUAL(j) OWN(ROW_RESIDUALS + (j))
#define UNIT(j) OWN(ROW_UNITS + (j))
#define JACOBIAN(j, i) OWN(ROW_JACOBIAN + (i) * RELATIONS + (j))
#define NORMAL(i, k) OWN(ROW_NORMAL + TRIANGLE(i) + (k))
#define FACTOR(i, k) OWN(ROW_FACTOR + TRIANGLE(i) + (k))
#define GRADIENT(i) OWN(ROW_GRADIENT + (i))
#define STEP(i) OWN(ROW_STEP + (i))

/* An inequality that holds. */
#define IS_SLACK(j) ((vreal)(j) >= (real)EQUALITIES && RESIDUAL(j) <= 0)

INLINE vreal product_of(global const vreal *a, global const vreal *b, int count)
{
    vreal product = 0;
    EACH(k, count)
        product = FMA(a[k * TILE], b[k * TILE], product);
    return product;
}

/* Takes the trial's Jacobian as the model. Returns its distance from a root. */
INLINE vreal linearise(TURN_PARAMETERS, vmask move)
{
    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++)
        relation_slopes(&TRIAL(0), params, TILE, i, &JACOBIAN(0, i));

    vreal squares = 0;
    UNROLL_BY(1) for (int j = 0; j < RELATIONS; j++) {
        vreal residual = IS_SLACK(j) ? (vreal)0 : RESIDUAL(j), unit = fabs(residual) / FARTHEST;
        EACH(i, VARIABLES) {
            /* An infinite slope, as of sqrt at 0, says only which way to go. */
            vreal slope = LOWER(i) < UPPER(i) ? JACOBIAN(j, i) * SCALE(i) : (vreal)0;
            JACOBIAN(j, i) = slope = IS_FINITE(slope) ? slope : sign(slope) * 100 * fabs(residual);
            unit = AT_LEAST(unit, fabs(slope));
        }
        vreal weight = IS_SLACK(j) || unit < REAL_MIN ? (vreal)0 : 1 / unit;
        EACH(i, VARIABLES)
            JACOBIAN(j, i) *= weight;
        SET_IF(move, UNIT(j), unit < REAL_MIN ? (vreal)INFINITY : unit);
        RESIDUAL(j) = residual *= weight;
        squares = FMA(residual, residual, squares);
    }

    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
        SET_IF(move, X(i), TRIAL(i));
        SET_IF(move, GRADIENT(i), product_of(&JACOBIAN(0, i), &RESIDUAL(0), RELATIONS));
        UNROLL_BY(1) for (int k = 0; k <= i; k++)
            SET_IF(move, NORMAL(i, k), product_of(&JACOBIAN(0, i), &JACOBIAN(0, k), RELATIONS));
    }
    return sqrt(squares);
}

/* Cholesky's method, with the diagonal kept as its inverse. A 0 there holds a variable still. */
INLINE void solve_for_step(TURN_PARAMETERS, vreal damping)
{
    UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
        UNROLL_BY(1) for (int k = 0; k < i; k++) {
            vreal rest = NORMAL(i, k) - product_of(&FACTOR(i, 0), &FACTOR(k, 0), k);
            FACTOR(i, k) = rest * FACTOR(k, k);
        }
        vreal least = FMA(4 * REAL_EPSILON, NORMAL(i, i), damping);
        vreal pivot = NORMAL(i, i) + least - product_of(&FACTOR(i, 0), &FACTOR(i, 0), i);
        vmask outward = BLOCKED(i, X(i), GRADIENT(i)) && GRADIENT(i) != 0;
        FACTOR(i, i) = outward || !(least > 0) ? (vreal)0 : 1 / sqrt(AT_LEAST(pivot, least));
        STEP(i) = -(GRADIENT(i) + product_of(&FACTOR(i, 0), &STEP(0), i)) * FACTOR(i, i);
    }
    UNROLL_BY(1) for (int i = VARIABLES - 1; i >= 0; i--) {
        vreal step = STEP(i) *= FACTOR(i, i);
        EACH(k, i)
            STEP(k) = FMA(-step, FACTOR(i, k), STEP(k));
    }
}

INLINE vreal take_turn(TURN_PARAMETERS, int slot, vmask first, vmask last)
{
    relation_residuals(&TRIAL(0), params, TILE, &RESIDUAL(0));
    vreal plain = 0, weighted = 0, total = 0;
    EACH(j, RELATIONS) {
        vreal residual = IS_SLACK(j) ? (vreal)0 : RESIDUAL(j), distance = residual / UNIT(j);
        total += fabs(residual);
        plain = FMA(residual, residual, plain);
        weighted = FMA(distance, distance, weighted);
    }
    vreal gain = 1 - sqrt(weighted) / FIELD(JOB_VIOLATION);
    vmask defined = IS_FINITE(total), move = first || (defined && gain > 0);
    SET_IF(move, FIELD(JOB_VALUE), AT_MOST(plain, REAL_MAX));
    if (ANY(move)) {
        vreal distance = linearise(TURN_ARGUMENTS, move);
        SET_IF(move, FIELD(JOB_VIOLATION), distance);
    }

    vreal growth = first ? (vreal)1 : move ? (vreal)4 : (vreal)REAL(0.125);
    vreal reach = FIELD(JOB_REACH) = AT_MOST(FIELD(JOB_REACH) * growth, FARTHEST);
    vreal damping = FIELD(JOB_VIOLATION) / reach;
    solve_for_step(TURN_ARGUMENTS, damping);
    vmask moves = 0;
    EACH(i, VARIABLES) {
        vmask far = place_trial(TURN_ARGUMENTS, i, STEP(i));
        moves = moves || far;
    }

    /* A damping that is too small to shorten the step would only have it refused again. */
    SET_IF(!move, FIELD(JOB_REACH), AT_MOST(reach, FIELD(JOB_VIOLATION) * 1024));
    vreal slow = OWN(ROW_SLOW) + ONE_IF(move);
    OWN(ROW_SLOW) = slow = first || (move && gain > SLOW_GAIN) ? (vreal)0 : slow;

    vreal outcome = slow >= MAX_SLOW_STEPS ? (vreal)OUTCOME_HALTED : (vreal)OUTCOME_RUNNING;
    SET_IF(!moves || FIELD(JOB_VIOLATION) <= settings[POOL_TOLERANCE], outcome, OUTCOME_CONVERGED);
    SET_IF((vreal)settings[POOL_TOLERANCE] == 0, outcome, OUTCOME_RUNNING);
    return first && !defined ? (vreal)OUTCOME_UNDEFINED : outcome;
}
