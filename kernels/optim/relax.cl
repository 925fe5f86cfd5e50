/* Runs jobs to their local minima. Every turn is one evaluation in every lane, whatever its descent
 * is doing, and a lane whose descent ends takes the next job. No lane sees another, so a job's
 * result does not depend on where or when it ran. */

typedef char state_fits[ROW_END <= ROWS ? 1 : -1];

#define IN_LANE(row) ((global real *)&OWN(row))[lane]

INLINE void exchange_job(global vreal *own, int lane, global real *restrict jobs, int job_count,
                         volatile global int *queue, global const real *restrict box)
{
    int ticket = (int)IN_LANE(ROW_TICKET);
    if (ticket) {
        EACH(k, JOB_WIDTH)
            jobs[(ticket - 1) * JOB_WIDTH + k] = IN_LANE(k);
        atomic_inc(queue + QUEUE_FINISHED);
    }
    int next = job_count ? atomic_inc(queue + QUEUE_NEXT) : 0;
    IN_LANE(ROW_TICKET) = next < job_count ? (real)(next + 1) : 0;
    if (next >= job_count)
        return;

    global const real *job = jobs + next * JOB_WIDTH;
    EACH(k, JOB_WIDTH)
        IN_LANE(k) = job[k];
    EACH(i, VARIABLES) {
        real unit = job[ROW_FIELDS + JOB_ZOOM] * BOX(BOX_SCALE, i), size = fabs(job[i]);
        size = BOX(BOX_OPEN, i) == 0 && size > BOX(BOX_SCALE, i) ? BOX(BOX_SCALE, i) : size;
        IN_LANE(ROW_SCALE + i) = size > unit ? size : unit;
        IN_LANE(ROW_TRIAL + i) = job[i];
    }
}

/* `turns` is a multiple of HISTORY. A descent ends, at the latest, when it has taken `max_steps`.
 * `job_count` is 0 once the last job has been taken, so that the counter stops. */
kernel void relax(global vreal *restrict state, global real *restrict jobs,
                  volatile global int *queue, global const real *restrict params,
                  global const real *restrict box, global const real *restrict settings, int packs,
                  int job_count, int turns, int max_steps)
{
#if TILE == 1
    /* A CPU's driver deals work-items to its threads in runs, so the first to come take the packs. */
    int pack = atomic_inc(queue + QUEUE_PACK);
#else
    int pack = get_global_id(0);
#endif
    if (pack >= packs)
        return;
    global vreal *own = state + pack / TILE * (ROWS * TILE) + pack % TILE;

    vmask vacant = OWN(ROW_TICKET) == 0;
    UNROLL_BY(1) for (int turn = 0;; turn++) {
        if (ANY(vacant)) {
            vmask flags = vacant;
            UNROLL_BY(1) for (int lane = 0; lane < LANES; lane++)
                if (((private MASK_NAME *)&flags)[lane])
                    exchange_job(own, lane, jobs, job_count, queue, box);
        }
        vmask busy = OWN(ROW_TICKET) != 0;
        if (turn == turns || !ANY(busy))
            return;
        vmask first = FIELD(JOB_STEPS) == 0;
        vmask last = (FIELD(JOB_STEPS) += 1) >= (real)max_steps;
        vreal outcome = take_turn(TURN_ARGUMENTS, turn % HISTORY, first, last);
        FIELD(JOB_OUTCOME) = outcome;
        vacant = busy && (last || outcome != OUTCOME_RUNNING);
    }
}
