/* Reduces a wave to counts and a few end points, for runtime/optim/waves/harvest.c.
 *
 * The wave's start s falls in bucket s % (buckets * LANES). A bucket gives its first start, and the
 * best of its later ones; of equals, the earliest. `kept` is
 * [first or best][variables, value, outcome][bucket]. */

typedef WIDE(long) vcount;

#define KEPT(which, row) kept[((which) * (VARIABLES + 2) + (row)) * buckets + bucket]
#define COUNT(row) counts[(row) * buckets + bucket]
#define TO_VCOUNT(x) JOIN(convert_, WIDE(long))(x)
#define ONE_IF(mask) ((mask) ? (vmask)1 : (vmask)0)

kernel void tally(WAVE_PARAMETERS, global vreal *restrict kept, global vcount *restrict counts,
                  int buckets)
{
    int bucket = get_global_id(0), in_use = PACKS_IN_USE(starts);
    if (bucket >= buckets || bucket >= in_use)
        return;
    vreal best = NAN;
    vmask winner = -1, converged = 0, diverged = 0, undefined = 0;
    vcount steps = 0;
    UNROLL_BY(4) for (int pack = bucket; pack < in_use; pack += buckets) {
        vreal value = RECORD(RECORD_VALUE, pack);
        vmask outcome = OUTCOME(pack);
        converged += ONE_IF(outcome == OUTCOME_CONVERGED);
        diverged += ONE_IF(outcome == OUTCOME_DIVERGED);
        undefined += ONE_IF(outcome == OUTCOME_UNDEFINED);
        steps += TO_VCOUNT(STEPS_TAKEN(pack));
        vmask wins = outcome != OUTCOME_ABSENT && value == value && !(value >= best) &&
                     (vmask)pack != bucket;
        best = wins ? value : best;
        winner = wins ? (vmask)pack : winner;
    }
    COUNT(COUNT_CONVERGED) = TO_VCOUNT(converged);
    COUNT(COUNT_DIVERGED) = TO_VCOUNT(diverged);
    COUNT(COUNT_UNDEFINED) = TO_VCOUNT(undefined);
    COUNT(COUNT_STEPS) = steps;
    KEPT(1, VARIABLES) = best;

    /* Each lane has a winner of its own, so they are copied a number at a time. */
    vmask winners = winner;
    UNROLL_BY(1) for (int job = 0; job < 2 * LANES; job++) {
        int which = job >= LANES, lane = job - which * LANES;
        int pack = which ? (int)((private MASK_NAME *)&winners)[lane] : bucket;
        if (pack < 0)
            continue;
#define LANE(type, vector) ((global type *)&(vector))[lane]
        UNROLL_BY(1) for (int i = 0; i < VARIABLES; i++)
            LANE(real, KEPT(which, i)) = LANE(real, PLANE(PLANE_END, pack)[AT(i)]);
        LANE(real, KEPT(which, VARIABLES)) = LANE(real, RECORD(RECORD_VALUE, pack));
        LANE(real, KEPT(which, VARIABLES + 1)) = (real)LANE(MASK_NAME, OUTCOME(pack));
    }
}
