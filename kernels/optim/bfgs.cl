/* One turn of projected BFGS. Its line search asks only for the weak Wolfe conditions, and so copes
 * with kinks. X follows every trial that is lower, and the search goes on from there. */

#define SUFFICIENT_DECREASE REAL(1e-4)
#define SUFFICIENT_FLATTENING REAL(0.9)
#define EXPANSION 4
#define MAX_RETRIES 3
#define CALM_STEPS 2

/* JOB_REACH limits a new direction's first step. It follows the steps that succeed. */
#define REACH_GROWTH 4
#define REACH_KEPT REAL(0.5)

enum {
    ROW_GRADIENT = CURVATURE_END, /* at X, by scaled variables */
    ROW_DIRECTION = ROW_GRADIENT + VARIABLES,
    ROW_SLOPES = ROW_DIRECTION + VARIABLES,
    ROW_NEWTON = ROW_SLOPES + VARIABLES,
    ROW_LENGTH = ROW_NEWTON + VARIABLES, /* of the trial step, in directions */
    ROW_TOO_LONG,
    ROW_CALM,     /* steps in a row that gained next to nothing */
    ROW_INFORMED, /* H is more than a guess */
    ROW_RETRIES,
    ROW_STUCK, /* the trial is no way down, so H is to be forgotten */
    BFGS_END
};

#define GRADIENT(i) OWN(ROW_GRADIENT + (i))
#define DIRECTION(i) OWN(ROW_DIRECTION + (i))

/* The step from X to the trial. */
struct step {
    vreal before, after; /* the slope along it, at each end */
    vreal length;        /* in scales */
    vmask bent;          /* it ran into a bound */
};

/* Leaves the trial's gradient in SLOPE. */
INLINE vreal evaluate_trial(TURN_PARAMETERS, STATE vreal *restrict slopes, STATE vreal *restrict room)
{
#if IN_GLOBAL
    return objective_evaluate(&TRIAL(0), params, TILE, &OWN(ROW_PENALTIES), slopes);
#else
    EACH_VARIABLE(i)
        room[i] = TRIAL(i);
    return objective_evaluate(room, params, 1, room, slopes);
#endif
}

INLINE struct step measure_step(TURN_PARAMETERS, STATE const vreal *restrict slopes)
{
    struct step step = { 0, 0, 0, 0 };
    EACH(i, VARIABLES) {
        vreal trial = TRIAL(i), s = (trial - X(i)) / SCALE(i);
        step.before = FMA(GRADIENT(i), s, step.before);
        step.after = FMA(tame(SLOPE(i) * SCALE(i)), s, step.after);
        step.length = AT_LEAST(step.length, fabs(s));
        step.bent = step.bent || (s != 0 && (trial <= LOWER(i) || trial >= UPPER(i)));
    }
    return step;
}

/* Moves X, and readies STEP and CHANGE, times `gain`. Leaves in SLOPE the slopes at X that no bound
 * blocks, and returns the steepest. */
INLINE vreal move_to_trial(TURN_PARAMETERS, int slot, vmask move, vreal gain,
                           STATE vreal *restrict slopes)
{
    vreal steepest = 0;
    EACH(i, VARIABLES) {
        vreal from = X(i), trial = TRIAL(i), scale = SCALE(i), before = GRADIENT(i);
        vreal x = move ? trial : from, slope = move ? tame(SLOPE(i) * scale) : before;
        vmask rests = x == from && (x <= LOWER(i) || x >= UPPER(i)), blocked = BLOCKED(i, x, slope);
        STEP(i) = gain != 0 ? tame((x - from) / scale * gain) : (vreal)0;
        CHANGE(i) = gain != 0 && !rests ? tame((slope - before) * gain) : (vreal)0;
        X(i) = x;
        GRADIENT(i) = slope;
        SLOPE(i) = slope = blocked ? (vreal)0 : slope;
        steepest = AT_LEAST(steepest, fabs(slope));
    }
    return steepest;
}

/* Takes a new direction where `aim` is set. Returns whether the trial lies downhill from X. */
INLINE vmask choose_trial(TURN_PARAMETERS, vmask aim, vreal length, STATE vreal *restrict newton)
{
    vreal longest = 0, descent = 0;
    EACH(i, VARIABLES) {
        vreal x = X(i), slope = GRADIENT(i), old = DIRECTION(i), d = -NEWTON(i);
        NEWTON(i) = d = !aim ? old : BLOCKED(i, x, slope) || BLOCKED(i, x, -d) ? (vreal)0 : d;
        longest = AT_LEAST(longest, fabs(d));
        descent = FMA(d, slope, descent);
    }
    OWN(ROW_LENGTH) = length = aim ? AT_MOST(FIELD(JOB_REACH) / longest, 1) : length;
    vmask sound = descent < 0 && IS_FINITE(length * longest), moves = 0;
    EACH(i, VARIABLES) {
        vmask far = place_trial(TURN_ARGUMENTS, i, sound ? length * NEWTON(i) : (vreal)0);
        DIRECTION(i) = NEWTON(i);
        moves = moves || far;
    }
    return moves;
}

/* `first` begins a job, and `anew` a new objective at the same point. */
INLINE vreal descend_once(TURN_PARAMETERS, int slot, vmask first, vmask anew, vreal tolerance)
{
#if IN_GLOBAL
    global vreal *slopes = &OWN(ROW_SLOPES), *newton = &OWN(ROW_NEWTON);
#else
    vreal slopes[VARIABLES], newton[VARIABLES];
#endif
    vreal value = evaluate_trial(TURN_ARGUMENTS, slopes, newton);
    struct step step = measure_step(TURN_ARGUMENTS, slopes);
    vreal rise = value - FIELD(JOB_VALUE), size = fabs(FIELD(JOB_VALUE));
    vmask stuck = !anew && OWN(ROW_STUCK) != 0;

    /* Where the values differ only by rounding, the slopes decide. */
    vmask lower = rise < 0 && rise <= SUFFICIENT_DECREASE * step.before;
    vmask level = fabs(rise) <= 4 * REAL_EPSILON * size && step.before < 0 &&
                  step.after < REAL(-0.5) * step.before;
    vmask move = anew || (!stuck && (lower || level) && IS_FINITE(step.length));
    vmask flattened = move && !anew && step.after >= SUFFICIENT_FLATTENING * step.before;
    vmask forget = first || stuck, aim = anew || stuck || flattened || (move && step.bent);
    SET_IF(move, FIELD(JOB_VALUE), value);

    vreal reach = AT_LEAST(REACH_KEPT * FIELD(JOB_REACH), REACH_GROWTH * step.length);
    SET_IF(aim && !anew, FIELD(JOB_REACH), stuck ? (vreal)(16 * settings[POOL_RESOLUTION]) : reach);

    struct lesson lesson = { .naive = OWN(ROW_INFORMED) == 0, .forget = forget };
    vreal gain = step.length / (step.after - step.before); /* makes the change about 1 */
    lesson.learn = flattened && gain > 0 && IS_FINITE(gain);
    gain = lesson.learn ? gain : (vreal)0;
    vreal steepest = move_to_trial(TURN_ARGUMENTS, slot, move, gain, slopes);
    lesson.guess = AT_MOST(FIELD(JOB_REACH) / steepest, STEEPEST);
    apply_curvature(own, slot, lesson, slopes, newton);
    vmask informed = !forget && (lesson.learn || !lesson.naive);
    OWN(ROW_INFORMED) = ONE_IF(informed);

    /* Too short a step grows until one is too long. Too long a step goes to a parabola's lowest. */
    vreal length = OWN(ROW_LENGTH);
    vreal too_long = aim ? (vreal)INFINITY : move ? OWN(ROW_TOO_LONG) - length : length;
    vreal share = step.before / (2 * (step.before - rise));
    share = share == share ? AT_MOST(AT_LEAST(share, REAL(0.1)), REAL(0.5)) : (vreal)REAL(0.25);
    length = !move ? share * length : too_long <= REAL_MAX ? too_long / 2 : EXPANSION * length;
    OWN(ROW_TOO_LONG) = too_long;
    vmask blind = !choose_trial(TURN_ARGUMENTS, aim, length, newton);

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
