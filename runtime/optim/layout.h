/* The names that the search's kernels and their host share. Each list becomes an enum here, and
 * macros in the kernels' source. */
#ifndef SCREE_OPTIM_LAYOUT_H
#define SCREE_OPTIM_LAYOUT_H

/* Odd, so that a start that hops between two points is seen to move. */
#define REVIEW_PERIOD 31

// clang-format off
/* Up to LEAPING, a start is running. CALM has passed the convergence test once; LEAPING has just
 * crossed the whole box. DEAD went NaN. HALTED gave up, short of a root or a constraint. */
#define OUTCOMES(X) \
    X(OUTCOME_RUNNING) X(OUTCOME_CALM) X(OUTCOME_LEAPING) X(OUTCOME_CONVERGED) X(OUTCOME_HALTED) \
    X(OUTCOME_DEAD) X(OUTCOME_DIVERGED) X(OUTCOME_UNDEFINED) X(OUTCOME_ABSENT)

#define STAGES(X) X(STAGE_DRAW) X(STAGE_GIVEN) X(STAGE_END)

/* The rows of each buffer. The last two planes exist only where the state is not private. */
#define PLANES(X) X(PLANE_END) X(PLANE_M) X(PLANE_SQUARES) X(PLANE_X) X(PLANE_GRADIENT)
#define RECORDS(X) X(RECORD_VALUE_AT_START) X(RECORD_VALUE) X(RECORD_LONGEST_MOVE)
#define COUNTS(X) X(COUNT_CONVERGED) X(COUNT_DIVERGED) X(COUNT_UNDEFINED) X(COUNT_STEPS)
#define BOX_ROWS(X) \
    X(BOX_LOWER) X(BOX_UPPER) X(BOX_GUESS) X(BOX_FROM) X(BOX_TO) X(BOX_OPEN) X(BOX_SCALE) \
    X(BOX_INVERSE_SCALE) X(BOX_LEAP)
#define SETTINGS(X) \
    X(SETTING_RATE) X(SETTING_FIRST_RATE) X(SETTING_FIRST_GAIN) X(SETTING_SQUARE_BETA) \
    X(SETTING_EPSILON) X(SETTING_TOLERANCE) X(SETTING_CENTRED)

/* A job of a second-order method ends in these fields. REACH limits its first step, in scales, and
 * ZOOM is the least share of a variable's range that its scale may be. */
#define JOB_FIELDS(X) \
    X(JOB_REACH) X(JOB_ZOOM) X(JOB_VALUE) X(JOB_VIOLATION) X(JOB_STEPS) X(JOB_OUTCOME) \
    X(JOB_FIELD_COUNT)
/* After these comes a floor for the size of each constraint's terms, and then a cap for each. */
#define POOL_SETTINGS(X) \
    X(POOL_TOLERANCE) X(POOL_RESOLUTION) X(POOL_FEASIBILITY) X(POOL_SETTING_COUNT)
#define QUEUE_COUNTERS(X) X(QUEUE_NEXT) X(QUEUE_FINISHED) X(QUEUE_PACK) X(QUEUE_COUNTER_COUNT)
// clang-format on

#define ENUMERATOR(name) name,
enum outcome { OUTCOMES(ENUMERATOR) };
enum stage { STAGES(ENUMERATOR) };
enum { PLANES(ENUMERATOR) PLANE_COUNT };
enum { RECORDS(ENUMERATOR) RECORD_COUNT };
enum { COUNTS(ENUMERATOR) COUNT_COUNT };
enum { BOX_ROWS(ENUMERATOR) BOX_ROW_COUNT };
enum { SETTINGS(ENUMERATOR) SETTING_COUNT };
enum { JOB_FIELDS(ENUMERATOR) };
enum { POOL_SETTINGS(ENUMERATOR) };
enum { QUEUE_COUNTERS(ENUMERATOR) };

#endif
