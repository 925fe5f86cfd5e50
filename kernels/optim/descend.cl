/* The descent. A work-item carries COPIES packs, so that a CPU always has something to compute.
 *
 * The steps themselves know nothing of convergence. Every REVIEW_PERIOD steps a review compares x
 * with its copy in PLANE_END, and updates the copy for the starts that are still running. Those
 * that have stopped go on being computed until their pack has, but nothing of that is kept. */

#define EACH_COPY(c) _Pragma("unroll") for (int c = 0; c < COPIES; c++)

/* A start has converged when, twice running, it has moved only `tolerance` times as far as it did
 * at its fastest. Returns those still running. */
INLINE vmask review(WAVE_PARAMETERS, global const real *box, int pack, STATE const vreal *x,
                    STATE const vreal *m, int step, real tolerance)
{
    global vreal *end = PLANE(PLANE_END, pack);
    vmask outcome = OUTCOME(pack);
    vmask running = outcome <= OUTCOME_LEAPING, leapt = 0;
    vreal push = 0, moved = 0;
    EACH_VARIABLE(i) {
        vreal distance = fabs(x[OWN(i)] - end[AT(i)]);
        leapt = leapt || distance >= BOX(BOX_LEAP, i);
        /* Rounding is no movement. An infinite x makes this NaN. */
        distance = FMA(-4 * REAL_EPSILON, fabs(x[OWN(i)]), distance);
        moved = FMA(AT_LEAST(distance, 0), BOX(BOX_INVERSE_SCALE, i), moved);
        push += fabs(m[OWN(i)]);
    }
    vmask dead = push + moved != push + moved;
    EACH_VARIABLE(i)
        end[AT(i)] = running ? (dead ? (vreal)NAN : x[OWN(i)]) : end[AT(i)];

    vreal longest = AT_LEAST(RECORD(RECORD_LONGEST_MOVE, pack), moved);
    RECORD(RECORD_LONGEST_MOVE, pack) = longest;
    vmask calm = moved <= tolerance * longest && (longest > 0 || push == 0) && (vreal)tolerance > 0;
    vmask next = leapt ? (vmask)OUTCOME_LEAPING : (vmask)OUTCOME_RUNNING;
    next = calm ? (outcome == OUTCOME_CALM ? (vmask)OUTCOME_CONVERGED : (vmask)OUTCOME_CALM) : next;
    next = dead ? (vmask)OUTCOME_DEAD : next;
    OUTCOME(pack) = outcome = running ? next : outcome;

    vmask counted = running || ((vreal)tolerance == 0 && outcome != OUTCOME_ABSENT);
    STEPS_TAKEN(pack) = counted ? (vmask)step : STEPS_TAKEN(pack);
    return outcome <= OUTCOME_LEAPING;
}

/* A short step has a second loop, for where all the variables have the same bounds about 0, or
 * none. The choice is made at run time, so that bounds do not change the source. */
#define TAKE_STEPS(centred) \
    UNROLL_BY(STEP_UNROLL) for (int left = until - step; left > 0; left--) { \
        advance_pace(&pace); \
        EACH_COPY(c) \
            take_step(&pace, operands, params, box, packs, centred, x[c], gradient, m[c], \
                      squares[c]); \
    }

/* Goes from `step` to `last_step`, of `steps`. Reviews are counted back from the end, and may be
 * left out before `first_review`. */
kernel void descend(WAVE_PARAMETERS, global const real *restrict params,
                    global const real *restrict box, global const real *restrict settings,
                    struct operands operands, int step, int last_step, int steps, int first_review)
{
    int pack = get_global_id(0) * COPIES;
    if (pack >= PACKS_IN_USE(starts))
        return;
    real tolerance = settings[SETTING_TOLERANCE];
    vmask running = 0;
    EACH_COPY(c)
        running = running || OUTCOME(pack + c) <= OUTCOME_LEAPING;
    if (tolerance > 0 && !ANY(running))
        return;

#if IN_GLOBAL
    global vreal *x[] = { PLANE(PLANE_X, pack) }, *gradient = PLANE(PLANE_GRADIENT, pack);
    global vreal *m[] = { PLANE(PLANE_M, pack) }, *squares[] = { PLANE(PLANE_SQUARES, pack) };
#else
    vreal x[COPIES][VARIABLES], gradient[VARIABLES];
    vreal m[COPIES][VARIABLES], squares[COPIES][VARIABLES];
#endif
    EACH_COPY(c) EACH_VARIABLE(i) {
        x[c][OWN(i)] = PLANE(PLANE_END, pack + c)[AT(i)];
        m[c][OWN(i)] = step ? PLANE(PLANE_M, pack + c)[AT(i)] : 0;
        if (USES_SQUARES)
            squares[c][OWN(i)] = step ? PLANE(PLANE_SQUARES, pack + c)[AT(i)] : 0;
    }

    while (step < last_step) {
        int until = step ? step + 1 + (steps - step - 1) % REVIEW_PERIOD : 1;
        if (step && until < first_review)
            until = min(first_review, last_step);
        struct pace pace = pace_at(settings, operands.beta, step);
        if (CENTRED_LOOP && settings[SETTING_CENTRED] != 0)
            TAKE_STEPS(true)
        else
            TAKE_STEPS(false)
        if (!USES_SQUARES && step == 0) {
            EACH_COPY(c)
                retake_first_step(settings, box, packs, PLANE(PLANE_END, pack + c), x[c], m[c]);
        }
        step = until;

        running = 0;
        EACH_COPY(c) {
            vmask going = review(state, records, tags, packs, starts, box, pack + c, x[c], m[c], step,
                                 tolerance);
            running = running || going;
        }
        if (tolerance > 0 && !ANY(running))
            return;
    }

    if (IN_GLOBAL || step == steps)
        return;
    EACH_COPY(c) EACH_VARIABLE(i) {
        PLANE(PLANE_M, pack + c)[AT(i)] = m[c][OWN(i)];
        if (USES_SQUARES)
            PLANE(PLANE_SQUARES, pack + c)[AT(i)] = squares[c][OWN(i)];
    }
}
