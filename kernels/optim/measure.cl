/* The two ends of a wave. They are one kernel so that the objective is compiled once. */

INLINE vmask final_outcome(vmask outcome, vreal value, vreal first_value)
{
    vmask worse = value > first_value + fabs(first_value) * (64 * REAL_EPSILON);
    vmask never_defined = first_value != first_value;
    vmask judged = outcome != OUTCOME_CONVERGED && worse ? (vmask)OUTCOME_DIVERGED : outcome;
    judged = outcome == OUTCOME_LEAPING ? (vmask)OUTCOME_DIVERGED : judged;
    judged = value != value ? (vmask)OUTCOME_DIVERGED : judged;
    judged = value != value && never_defined ? (vmask)OUTCOME_UNDEFINED : judged;
    return outcome == OUTCOME_ABSENT ? outcome : judged;
}

kernel void measure(WAVE_PARAMETERS, global const real *restrict params,
                    global const real *restrict box, int stage, uint first_start, uint key0,
                    uint key1, int with_guess)
{
    int pack = get_global_id(0);
    if (pack >= PACKS_IN_USE(starts))
        return;
    global vreal *end = PLANE(PLANE_END, pack);
    vuint place = (uint)pack * LANES + LANE_NUMBERS;

    if (stage == STAGE_DRAW) {
        vuint start = first_start + place, unused;
        vuint shared = threefry(start, (vuint)(uint)VARIABLES, key0, key1, &unused);
        vmask guessed = TO_VMASK(place) == (with_guess ? 0 : -1);
        UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++) {
            vreal x = draw_coordinate(box, i, start, shared, key0, key1);
            vreal guess = BOX(BOX_GUESS, i);
            end[AT(i)] = guessed && guess == guess ? guess : x;
        }
    }

#if IN_GLOBAL
    global const vreal *x = end;
#else
    vreal x[VARIABLES];
    EACH_VARIABLE(i)
        x[i] = end[AT(i)];
#endif
    vreal value = objective_value(x, params, packs);

    if (stage == STAGE_END) {
        value = OUTCOME(pack) == OUTCOME_DEAD ? (vreal)NAN : value;
        RECORD(RECORD_VALUE, pack) = value;
        OUTCOME(pack) = final_outcome(OUTCOME(pack), value, RECORD(RECORD_VALUE_AT_START, pack));
    } else {
        RECORD(RECORD_VALUE_AT_START, pack) = value;
        RECORD(RECORD_LONGEST_MOVE, pack) = 0;
        OUTCOME(pack) = TO_VMASK(place) < starts ? (vmask)OUTCOME_RUNNING : (vmask)OUTCOME_ABSENT;
        STEPS_TAKEN(pack) = 0;
    }
}
