/* How a pool of second-order descents lies in memory. A pack is LANES descents, and has ROWS
 * rows of state. TILE packs are interleaved, so that a GPU's neighbours read neighbouring words.
 *
 * The first rows are the job, as the host sends it and gets it back: the point, the penalties of
 * its constraints, and the JOB fields. A method's own rows begin at METHOD_ROWS. */

#define OWN(row) own[(row) * TILE]
#define STATE_TILE (STRIDED ? TILE : 1)

enum {
    ROW_PENALTIES = VARIABLES,
    ROW_FIELDS = ROW_PENALTIES + 2 * PENALTIES,
    JOB_WIDTH = ROW_FIELDS + JOB_FIELD_COUNT,
    ROW_TICKET = JOB_WIDTH, /* the job's number, counted from 1; 0 in an idle lane */
    ROW_TRIAL,
    ROW_SCALE = ROW_TRIAL + VARIABLES,
    METHOD_ROWS = ROW_SCALE + VARIABLES
};

#define X(i) OWN(i)
#define FIELD(name) OWN(ROW_FIELDS + (name))
#define TRIAL(i) OWN(ROW_TRIAL + (i))
#define SCALE(i) OWN(ROW_SCALE + (i)) /* the unit in which steps are measured */

#define TURN_PARAMETERS \
    global vreal *restrict own, global const real *restrict params, \
    global const real *restrict box, global const real *restrict settings
#define TURN_ARGUMENTS own, params, box, settings

/* A CPU's lanes are its parallelism, and a GPU needs several loads in flight. */
#define EACH(i, count) UNROLL_BY(LOOP_UNROLL) for (int i = 0; i < (count); i++)

/* Leaves room for sums of slopes. */
#define STEEPEST (REAL_MAX / 0x100000)

/* An infinite slope is a very steep one, and a NaN is none. */
INLINE vreal tame(vreal slope)
{
    return slope == slope ? AT_MOST(AT_LEAST(slope, -STEEPEST), STEEPEST) : (vreal)0;
}

/* Puts variable i of the trial `step` scales from X. Returns whether that is far enough to tell. */
INLINE vmask place_trial(TURN_PARAMETERS, int i, vreal step)
{
    vreal x = X(i), scale = SCALE(i);
    vreal trial = AT_MOST(AT_LEAST(FMA(step, scale, x), LOWER(i)), UPPER(i));
    vreal least = settings[POOL_RESOLUTION] * FMA(REAL(0.01), scale, fabs(x));
    TRIAL(i) = trial;
    return fabs(trial - x) > least;
}
