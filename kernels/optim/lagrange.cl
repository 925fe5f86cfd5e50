/* The outer loop of an augmented Lagrangian, whose inner loop is BFGS. runtime/optim/goal.c defines
 * the function, by a shift and a weight for each constraint; their product is its multiplier. */

#define MAX_STAGES 30
#define NEARLY 30 /* times POOL_FEASIBILITY: a violation that the host can mend */
#define FIRST_TOLERANCE REAL(1e-5)

enum {
    ROW_RESIDUALS = BFGS_END,
    ROW_TERMS = ROW_RESIDUALS + PENALTIES,
    ROW_LAST_GAPS = ROW_TERMS + PENALTIES,
    ROW_STAGE = ROW_LAST_GAPS + PENALTIES,
    ROW_ANEW,
    ROW_TOLERANCE,
    ROW_END
};

#define SHIFT(j) OWN(ROW_PENALTIES + (j))
#define PENALTY_WEIGHT(j) OWN(ROW_PENALTIES + PENALTIES + (j))

/* Returns the widest gap, relative to its constraint's terms: a violation, or the slack of a
 * constraint that still pushes. JOB_VALUE becomes the user's objective, with what the violations
 * gained it taken back. */
INLINE vreal update_penalties(TURN_PARAMETERS, vmask due)
{
    relation_residuals(&X(0), params, TILE, &OWN(ROW_RESIDUALS));
    relation_terms(&X(0), params, TILE, &OWN(ROW_TERMS));
    vreal widest = 0, violation = 0, value = objective_value(&X(0), params, TILE);
    UNROLL_BY(1) for (int j = 0; j < PENALTIES; j++) {
        vreal residual = OWN(ROW_RESIDUALS + j), last = OWN(ROW_LAST_GAPS + j);
        real least = settings[POOL_SETTING_COUNT + j];
        vreal terms = OWN(ROW_TERMS + j) + least;
        vreal size = AT_MOST(terms, settings[POOL_SETTING_COUNT + PENALTIES + j]);
        vreal gap = j < EQUALITIES ? residual : AT_LEAST(residual, -SHIFT(j));
        vreal share = fabs(gap) / AT_LEAST(size, REAL(1e-5) * terms);
        widest = AT_LEAST(widest, share);
        vreal excess = j < EQUALITIES ? fabs(residual) : AT_LEAST(residual, 0);
        vmask met = excess <= NEARLY * settings[POOL_FEASIBILITY] * size;
        violation = AT_LEAST(violation, met ? (vreal)0 : AT_MOST(excess / least, REAL_MAX));
        value = FMA(PENALTY_WEIGHT(j) * fabs(SHIFT(j) + gap), excess, value);

        vmask slow = OWN(ROW_STAGE) > 0 && share > settings[POOL_FEASIBILITY] &&
                     fabs(gap) > REAL(0.2) * last;
        vreal growth = !slow ? (vreal)1 : fabs(gap) > REAL(0.9) * last ? (vreal)30 : (vreal)6;
        SET_IF(due, SHIFT(j), (SHIFT(j) + gap) / growth);
        SET_IF(due, PENALTY_WEIGHT(j), AT_MOST(PENALTY_WEIGHT(j) * growth, STEEPEST));
        SET_IF(due, OWN(ROW_LAST_GAPS + j), fabs(gap));
    }
    SET_IF(due, FIELD(JOB_VIOLATION), violation);
    SET_IF(due, FIELD(JOB_VALUE), value);
    return widest;
}

INLINE vreal take_turn(TURN_PARAMETERS, int slot, vmask first, vmask last)
{
    real tight = settings[POOL_TOLERANCE];
    SET_IF(first, OWN(ROW_STAGE), 0);
    SET_IF(first, OWN(ROW_TOLERANCE), AT_LEAST((vreal)FIRST_TOLERANCE, tight));
    vreal tolerance = OWN(ROW_TOLERANCE);
    vreal outcome = descend_once(TURN_ARGUMENTS, slot, first, first || OWN(ROW_ANEW) != 0, tolerance);
    vmask due = outcome == OUTCOME_CONVERGED;
    OWN(ROW_ANEW) = ONE_IF(due);
    if (!ANY(due || last))
        return outcome;

    vreal gap = update_penalties(TURN_ARGUMENTS, due || last);
    EACH(i, VARIABLES)
        SET_IF(due, TRIAL(i), X(i));
    vreal loose = AT_MOST(REAL(1e-3) * gap * gap, FIRST_TOLERANCE);
    SET_IF(due, OWN(ROW_TOLERANCE), AT_LEAST(loose, AT_LEAST((vreal)tight, REAL_MIN)));
    SET_IF(due, FIELD(JOB_REACH), AT_LEAST(FIELD(JOB_REACH), REAL(0.01)));
    OWN(ROW_STAGE) += ONE_IF(due);

    vmask met = gap <= settings[POOL_FEASIBILITY] && tolerance <= tight;
    vmask given_up = OWN(ROW_STAGE) >= MAX_STAGES && (vreal)tight > 0;
    SET_IF(due, outcome, given_up ? (vreal)OUTCOME_HALTED : (vreal)OUTCOME_RUNNING);
    return due && met ? (vreal)OUTCOME_CONVERGED : outcome;
}
