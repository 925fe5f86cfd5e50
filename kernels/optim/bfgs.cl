/* One turn of projected BFGS. Its line search asks only for the weak Wolfe conditions, and so copes
 * with kinks. X follows every trial that is lower, and the search goes on from there. */

#define SUFFICIENT_DECREASE REAL(1e-4)
#define SUFFICIENT_FLATTENING REAL(0.9)
#define EXPANSION 4
#define MAX_RETRIES 3

enum {
    ROW_GRADIENT = CURVATURE_END, /* at X, by scaled variables */
    ROW_TRIAL_GRADIENT = ROW_GRADIENT + VARIABLES,
    ROW_DIRECTION = ROW_TRIAL_GRADIENT + VARIABLES,
    ROW_LENGTH = ROW_DIRECTION + VARIABLES, /* of the trial step, in directions */
    ROW_TOO_LONG,
    ROW_CALM,     /* steps in a row that gained next to nothing */
    ROW_INFORMED, /* H is more than a guess */
    ROW_RETRIES,
    ROW_STUCK, /* the trial is no way down, so H is to be forgotten */
    BFGS_END
};

#define GRADIENT(i) OWN(ROW_GRADIENT + (i))
#define TRIAL_GRADIENT(i) OWN(ROW_TRIAL_GRADIENT + (i))
#define DIRECTION(i) OWN(ROW_DIRECTION + (i))

INLINE vreal evaluate_trial(TURN_PARAMETERS)
{
#if IN_GLOBAL
    return objective_evaluate(&TRIAL(0), params, TILE, &OWN(ROW_PENALTIES), &TRIAL_GRADIENT(0));
#else
    vreal x[VARIABLES], gradient[VARIABLES];
    EACH_VARIABLE(i)
        x[i] = TRIAL(i);
    vreal value = objective_evaluate(x, params, 1, x, gradient);
    EACH_VARIABLE(i)
        TRIAL_GRADIENT(i) = gradient[i];
    return value;
#endif
}

/* The step from X to the trial. */
struct step {
    vreal before, after; /* the slope along it, at each end */
    vreal length;        /* in scales */
    vmask bent;          /* it ran into a bound */
};

INLINE struct step measure_step(TURN_PARAMETERS, int slot)
{
    struct step step = { 0, 0, 0, 0 };
    EACH(i, VARIABLES) {
        vreal trial = TRIAL(i), slope = tame(TRIAL_GRADIENT(i) * SCALE(i));
        vreal s = (trial - X(i)) / SCALE(i);
        step.before = FMA(GRADIENT(i), s, step.before);
        step.after = FMA(slope, s, step.after);
        step.length = AT_LEAST(step.length, fabs(s));
        step.bent = step.bent || (s != 0 && (trial <= LOWER(i) || trial >= UPPER(i)));
        TRIAL_GRADIENT(i) = slope;
        STEP(i) = s;
    }
    return step;
}

/* Moves X, and readies STEP, CHANGE and SLOPE. Returns the steepest slope that no bound blocks. */
INLINE vreal move_to_trial(TURN_PARAMETERS, int slot, vmask move, vmask learn)
{
    vreal steepest = 0;
    EACH(i, VARIABLES) {
        vreal x = move ? TRIAL(i) : X(i), slope = move ? TRIAL_GRADIENT(i) : GRADIENT(i);
        vmask rests = STEP(i) == 0 && (x <= LOWER(i) || x >= UPPER(i));
        CHANGE(i) = learn && !rests ? slope - GRADIENT(i) : (vreal)0;
        STEP(i) = learn ? STEP(i) : (vreal)0;
        X(i) = x;
        GRADIENT(i) = slope;
        SLOPE(i) = slope = BLOCKED(i, x, slope) ? (vreal)0 : slope;
        steepest = AT_LEAST(steepest, fabs(slope));
    }
    return steepest;
}

/* Takes a new direction where `aim` is set. Returns whether the trial lies downhill from X. */
INLINE vmask choose_trial(TURN_PARAMETERS, vmask aim, vreal length)
{
    vreal longest = 0, descent = 0;
    EACH(i, VARIABLES) {
        vreal x = X(i), d = aim ? -NEWTON(i) : DIRECTION(i);
        DIRECTION(i) = d = aim && (BLOCKED(i, x, GRADIENT(i)) || BLOCKED(i, x, -d)) ? (vreal)0 : d;
        longest = AT_LEAST(longest, fabs(d));
        descent = FMA(d, GRADIENT(i), descent);
    }
    OWN(ROW_LENGTH) = length = aim ? AT_MOST(FIELD(JOB_REACH) / longest, 1) : length;
    vmask sound = descent < 0 && IS_FINITE(length * longest), moves = 0;
    EACH(i, VARIABLES) {
        vmask far = place_trial(TURN_ARGUMENTS, i, sound ? length * DIRECTION(i) : (vreal)0);
        moves = moves || far;
    }
    return moves;
}

/* `first` begins a job, and `anew` a new objective at the same point. */
INLINE vreal descend_once(TURN_PARAMETERS, int slot, vmask first, vmask anew, vreal tolerance)
{
    vreal value = evaluate_trial(TURN_ARGUMENTS);
    struct step step = measure_step(TURN_ARGUMENTS, slot);
    vreal rise = value - FIELD(JOB_VALUE), size = fabs(FIELD(JOB_VALUE));
    vmask stuck = !anew && OWN(ROW_STUCK) != 0;

    /* Where the values differ only by rounding, the slopes decide. */
    vmask lower = rise < 0 && rise <= SUFFICIENT_DECREASE * step.before;
    vmask level = fabs(rise) <= 4 * REAL_EPSILON * size && step.before < 0 &&
                  step.after < REAL(-0.5) * step.before;
    vmask move = anew || (!stuck && (lower || level));
    vmask flattened = move && !anew && step.after >= SUFFICIENT_FLATTENING * step.before;
    vmask forget = first || stuck, aim = anew || stuck || flattened || (move && step.bent);
    SET_IF(move, FIELD(JOB_VALUE), value);

    vreal reach = AT_LEAST(REACH_KEPT * FIELD(JOB_REACH), REACH_GROWTH * step.length);
    SET_IF(aim && !anew, FIELD(JOB_REACH), stuck ? (vreal)(16 * settings[POOL_RESOLUTION]) : reach);

    struct lesson lesson = { .naive = OWN(ROW_INFORMED) == 0, .forget = forget };
    lesson.curvature = step.after - step.before;
    lesson.learn = flattened && lesson.curvature > REAL_MIN;
    vreal steepest = move_to_trial(TURN_ARGUMENTS, slot, move, lesson.learn);
    lesson.guess = AT_MOST(FIELD(JOB_REACH) / steepest, STEEPEST);
    apply_curvature(own, slot, lesson);
    vmask informed = !forget && (lesson.learn || !lesson.naive);
    OWN(ROW_INFORMED) = ONE_IF(informed);

    /* Too short a step grows until one is too long. Too long a step goes to a parabola's lowest. */
    vreal length = OWN(ROW_LENGTH);
    vreal too_long = aim ? (vreal)INFINITY : move ? OWN(ROW_TOO_LONG) - length : length;
    vreal share = step.before / (2 * (step.before - rise));
    share = share == share ? AT_MOST(AT_LEAST(share, REAL(0.1)), REAL(0.5)) : (vreal)REAL(0.25);
    length = !move ? share * length : too_long <= REAL_MAX ? too_long / 2 : EXPANSION * length;
    OWN(ROW_TOO_LONG) = too_long;
    vmask blind = !choose_trial(TURN_ARGUMENTS, aim, length);

    vmask slight = (move ? -rise : fabs(step.before)) <= tolerance * size;
    vreal calm = OWN(ROW_CALM) + ONE_IF(slight && (flattened || !move));
    OWN(ROW_CALM) = calm = anew || (move && !slight) ? (vreal)0 : calm;
    vreal retries = OWN(ROW_RETRIES) = anew ? (vreal)0 : OWN(ROW_RETRIES) + ONE_IF(stuck);
    OWN(ROW_STUCK) = ONE_IF(blind);

    vmask ended = calm >= CALM_STEPS || steepest == 0 || FIELD(JOB_VALUE) < -REAL_MAX ||
                  (blind && (!informed || retries >= MAX_RETRIES));
    vreal outcome = ended && tolerance > 0 ? (vreal)OUTCOME_CONVERGED : (vreal)OUTCOME_RUNNING;
    return anew && !(value <= REAL_MAX) ? (vreal)OUTCOME_UNDEFINED : outcome;
}

#if !PENALTIES
#define ROW_END BFGS_END

INLINE vreal take_turn(TURN_PARAMETERS, int slot, vmask first, vmask last)
{
    return descend_once(TURN_ARGUMENTS, slot, first, first, settings[POOL_TOLERANCE]);
}
#endif
