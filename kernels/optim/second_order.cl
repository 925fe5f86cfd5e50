/* What the second-order methods share. */

#define LOWER(i) BOX(BOX_LOWER, i)
#define UPPER(i) BOX(BOX_UPPER, i)

#define SET_IF(mask, place, value) ((place) = (mask) ? (vreal)(value) : (place))
#define ONE_IF(mask) ((mask) ? (vreal)1 : (vreal)0)
#define IS_FINITE(x) (fabs(x) <= REAL_MAX)

/* Where row i of a packed lower triangle begins. */
#define TRIANGLE(i) ((i) * ((i) + 1) / 2)

/* Whether going against `slope` would leave the box. */
#define BLOCKED(i, x, slope) (((x) <= LOWER(i) && (slope) >= 0) || ((x) >= UPPER(i) && (slope) <= 0))
