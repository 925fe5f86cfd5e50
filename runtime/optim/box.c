#include "optim/box.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#define SNAP 1e-13 /* of a scale */

static void choose_range(struct side *side, double start_low, double start_high)
{
    side->from = side_clamp(side, isnan(start_low) ? side->lower : start_low);
    side->to = side_clamp(side, isnan(start_high) ? side->upper : start_high);
    side->open = isinf(side->from) || isinf(side->to);
    if (side->open)
        side->from = side->to = isnan(side->guess) ? side_clamp(side, 0) : side->guess;

    side->scale = side->to - side->from;
    if (side->scale == 0)
        side->scale = side->upper - side->lower;
    if (side->scale == 0 || (isinf(side->scale) && side->from == side->to))
        side->scale = side->from != 0 ? fabs(side->from) : 1;
    side->scale = fmin(fmax(side->scale, DBL_MIN), DBL_MAX);
}

bool box_make(struct box *box, const struct problem *problem, double start_low, double start_high,
              struct error *error)
{
    *box = (struct box){ ALLOCATE(struct side, problem->variable_count), problem->variable_count,
                         start_low, start_high };
    if (!box->sides)
        return fail_memory(error);
    for (uint32_t i = 0; i < problem->variable_count; i++) {
        struct side *side = &box->sides[i];
        *side = (struct side){ .lower = problem->lower[i],
                               .upper = problem->upper[i],
                               .guess = problem->guess[i] };
        if (side->lower < side->upper && (start_low > side->upper || start_high < side->lower)) {
            struct text name = { 0 };
            problem_scalar_name(problem, i, &name);
            (void)fail_input(error, "start-in is [%g, %g], which misses the bounds of %s, [%g, %g]",
                             start_low, start_high, text_or_excuse(&name), side->lower,
                             side->upper);
            text_free(&name);
            return false;
        }
        choose_range(side, start_low, start_high);
    }
    return true;
}

bool box_is_open(const struct box *box)
{
    for (size_t i = 0; i < box->count; i++)
        if (box->sides[i].open)
            return true;
    return false;
}

double box_remoteness(const struct box *box, const double *x)
{
    double farthest = 0;
    for (size_t i = 0; i < box->count; i++)
        if (box->sides[i].open)
            farthest = fmax(farthest, fabs(x[i]) / box->sides[i].scale);
    return farthest;
}

void box_narrow(struct box *box, size_t i, double lower, double upper)
{
    struct side *side = &box->sides[i];
    if (lower > side->upper || upper < side->lower)
        return;
    side->lower = fmax(side->lower, lower);
    side->upper = fmin(side->upper, upper);
    side->guess = side_clamp(side, side->guess);
    choose_range(side, box->start_low, box->start_high);
}

/* End points that were stored as floats can be started from again. */
static bool admits(const struct side *side, double x)
{
    return isfinite(x) && fabs(x - side_clamp(side, x)) <= FLT_EPSILON * fabs(x);
}

bool box_check_starts(const struct box *box, const struct problem *problem, const double *rows,
                      uint64_t count, struct error *error)
{
    for (uint64_t row = 0; row < count; row++, rows += box->count) {
        for (size_t i = 0; i < box->count; i++) {
            const struct side *side =
                &(struct side){ .lower = problem->lower[i], .upper = problem->upper[i] };
            if (admits(side, rows[i]))
                continue;
            struct text name = { 0 };
            problem_scalar_name(problem, (uint32_t)i, &name);
            if (isfinite(rows[i]))
                (void)fail_input(
                    error, "row %" PRIu64 " of init has %s = %.9g, outside its bounds [%.9g, %.9g]",
                    row + 1, text_or_excuse(&name), rows[i], side->lower, side->upper);
            else
                (void)fail_input(error,
                                 "row %" PRIu64 " of init has %s = %g, which is no finite number",
                                 row + 1, text_or_excuse(&name), rows[i]);
            text_free(&name);
            return false;
        }
    }
    return true;
}

void box_sample(const struct box *box, unsigned number, double *x)
{
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double u = scrambled_fraction(((uint64_t)number << 32) + i);
        x[i] = (1 - u) * side->from + u * side->to;
        if (side->open) {
            double offset = ldexp((2 * u - 1) * side->scale, (int)(number % 8) - 4);
            x[i] = side_step(side, side->from, offset);
        }
        x[i] = side_clamp(side, x[i]);
    }
}

/* A float at or inside a bound, so that no end point lies outside the user's box. */
static double inward(double bound, double other)
{
    float rounded = (float)bound;
    if (rounded != bound && (rounded < bound) == (bound < other))
        rounded = nextafterf(rounded, bound < other ? INFINITY : -INFINITY);
    return (rounded - other) * (bound - other) > 0 ? rounded : bound;
}

struct side bounds_on_device(const struct side *side, bool f64)
{
    return (struct side){ .lower = f64 ? side->lower : inward(side->lower, side->upper),
                          .upper = f64 ? side->upper : inward(side->upper, side->lower) };
}

double bound_from_device(const struct side *side, bool f64, double x)
{
    struct side bounds = bounds_on_device(side, f64);
    if (x <= bounds.lower)
        return side->lower;
    return x >= bounds.upper ? side->upper : side_clamp(side, x);
}

double box_distance(const struct box *box, const double *a, const double *b, double limit)
{
    double farthest = 0;
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double unit = side->open ? side_unit(side, a[i], 1) : side->scale;
        double difference = fabs(a[i] - b[i]);
        if (!(difference <= limit * unit))
            return INFINITY;
        farthest = difference > farthest * unit ? difference / unit : farthest;
    }
    return farthest;
}

bool box_is_near(const struct box *box, const double *a, const double *b, double limit)
{
    return isfinite(box_distance(box, a, b, limit));
}

double box_zoom_at(const struct box *box, const double *x)
{
    double zoom = 0;
    for (size_t i = 0; i < box->count; i++)
        if (box->sides[i].lower < box->sides[i].upper)
            zoom = fmax(zoom, fabs(x[i]) / side_unit(&box->sides[i], x[i], 1));
    return zoom;
}

bool box_snap(const struct box *box, const double *x, double *snapped)
{
    bool moved = false;
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        const double marks[] = { side_clamp(side, 0), side->lower, side->upper };
        snapped[i] = x[i];
        for (size_t k = 0; k < COUNT_OF(marks); k++)
            if (fabs(x[i] - marks[k]) <= SNAP * side->scale)
                snapped[i] = marks[k];
        moved |= snapped[i] != x[i];
    }
    return moved;
}

void box_step_aside(const struct box *box, const double *x, double distance, double zoom,
                    double *aside)
{
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double share = scrambled_fraction(i) - 0.5;
        aside[i] = side_step(
            side, x[i], distance * (share + copysign(0.5, share)) * side_unit(side, x[i], zoom));
    }
}
