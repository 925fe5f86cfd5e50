/* Each variable's bounds, the range of its starts, and its scale. */
#ifndef SCREE_OPTIM_BOX_H
#define SCREE_OPTIM_BOX_H

#include "ir/problem.h"
#include "support/scramble.h"

struct side {
    double lower, upper;
    double guess;    /* NaN where there is none */
    double from, to; /* starts fill this range or, if it is `open`, spread around `from` */
    bool open;
    double scale; /* a distance that counts as far; above 0 and finite */
};

struct box {
    struct side *sides;
    size_t count;
    double start_low, start_high;
};

/* `start_low` and `start_high` are NaN for starts all over the box. Free `sides` either way. */
bool box_make(struct box *box, const struct problem *problem, double start_low, double start_high,
              struct error *error);

bool box_is_open(const struct box *box);

/* The greatest of the coordinates that have no finite range, in scales. */
double box_remoteness(const struct box *box, const double *x);

/* Tightens a variable's bounds, unless that would leave it no room. */
void box_narrow(struct box *box, size_t i, double lower, double upper);

/* Fails, naming the place, on a start that is no number or is out of bounds. */
bool box_check_starts(const struct box *box, const struct problem *problem, const double *rows,
                      uint64_t count, struct error *error);

/* Point `number` of a fixed sequence that covers the range of the starts. */
void box_sample(const struct box *box, unsigned number, double *x);

/* Only the bounds, rounded inward to the search's precision. */
struct side bounds_on_device(const struct side *side, bool f64);

/* A point on the device's bound is on the user's. */
double bound_from_device(const struct side *side, bool f64, double x);

/* The unit for steps from x: its own size, but at least `zoom` scales, and at most a closed range.
 */
static inline double side_unit(const struct side *side, double x, double zoom)
{
    double size = x < 0 ? -x : x;
    if (!side->open && size > side->scale)
        size = side->scale;
    return size > zoom * side->scale ? size : zoom * side->scale;
}

/* The greatest difference between two points, in units at `a`; infinity if it is over `limit`. */
double box_distance(const struct box *box, const double *a, const double *b, double limit);
bool box_is_near(const struct box *box, const double *a, const double *b, double limit);

/* The greatest coordinate, in its unit: small where the box is far wider than the problem. */
double box_zoom_at(const struct box *box, const double *x);

/* Goes about `distance` units from x along a fixed diagonal, turning back where a bound is in the
 * way. */
void box_step_aside(const struct box *box, const double *x, double distance, double zoom,
                    double *aside);

/* Copies x, with what is within rounding of 0 or a bound put exactly there. False if none is. */
bool box_snap(const struct box *box, const double *x, double *snapped);

/* Keeps a NaN. */
static inline double side_clamp(const struct side *side, double x)
{
    if (x < side->lower)
        return side->lower;
    return x > side->upper ? side->upper : x;
}

/* x + step, or x - step if that would be out of bounds. */
static inline double side_step(const struct side *side, double x, double step)
{
    return side_clamp(side, side_clamp(side, x + step) == x + step ? x + step : x - step);
}

/* Whether going downhill would leave the box. */
static inline bool side_blocks(const struct side *side, double x, double slope)
{
    return (x <= side->lower && !(slope < 0)) || (x >= side->upper && !(slope > 0));
}

#endif
