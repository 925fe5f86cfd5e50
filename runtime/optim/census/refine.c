#include "optim/census/refine.h"

#include "optim/census/curvature.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TRIALS 60
#define SUFFICIENT_DECREASE 1e-4
#define SUFFICIENT_FLATTENING 0.9
#define MAX_IDLE_STEPS 4
#define MAX_PROBED_AXES 32
#define MAX_PROBE_GROWTHS 10
#define SNAP_PERIOD 32
#define SLIGHT_GAIN 1e-9
#define ESCAPED 1e100 /* times its scale: a variable that has gone so far has no minimum */

/* Distances, as fractions of a variable's scale. */
#define FIRST_STEP 1e-4
#define REFINED_PROBE 1e-6
#define UNREFINED_PROBE 1e-4
#define POLE_WIDTH 1e-12
#define SHAKE 1e-5

struct point {
    double *x, *gradient; /* the gradient is 0 where a bound blocks it */
    double value;
};

struct refiner {
    struct search_goal *goal;
    struct watch *watch;
    size_t n;
    struct point here, trial, accepted;
    double *direction, *scale;
    double noise;               /* that penalties add to the value */
    double gentlest;            /* the least that the steepest slope has been */
    struct curvature curvature; /* in scaled coordinates */
    double *memory;
};

struct refiner *refiner_create(struct search_goal *goal, struct watch *watch)
{
    size_t n = goal->box.count;
    struct refiner *r = ALLOCATE(struct refiner, 1);
    if (!r)
        return NULL;
    *r = (struct refiner){ .goal = goal, .watch = watch, .n = n };
    double **vectors[] = { &r->here.x,     &r->here.gradient,     &r->trial.x,   &r->trial.gradient,
                           &r->accepted.x, &r->accepted.gradient, &r->direction, &r->scale };
    r->memory = allocate(n, COUNT_OF(vectors) * sizeof *r->memory);
    if (!r->memory || !curvature_make(&r->curvature, n)) {
        refiner_free(r);
        return NULL;
    }
    for (size_t k = 0; k < COUNT_OF(vectors); k++)
        *vectors[k] = r->memory + k * n;
    return r;
}

void refiner_free(struct refiner *refiner)
{
    if (!refiner)
        return;
    curvature_free(&refiner->curvature);
    free(refiner->memory);
    free(refiner);
}

static void swap_points(struct point *a, struct point *b)
{
    struct point held = *a;
    *a = *b;
    *b = held;
}

static double rounding_of(double value)
{
    return 8 * DBL_EPSILON * fabs(value);
}

static void evaluate(struct refiner *r, struct point *point)
{
    point->value = goal_gradient(r->goal, point->x, point->gradient);
    for (size_t i = 0; i < r->n; i++)
        if (side_blocks(&r->goal->box.sides[i], point->x[i], point->gradient[i]))
            point->gradient[i] = 0;
}

static void set_scales(struct refiner *r)
{
    for (size_t i = 0; i < r->n; i++) {
        const struct side *side = &r->goal->box.sides[i];
        bool bounded = isfinite(side->upper - side->lower);
        r->scale[i] = bounded ? side->scale : fmax(side->scale, fabs(r->here.x[i]));
    }
    r->curvature.remembered = 0;
}

static void start_at(struct refiner *r, const double *x)
{
    memcpy(r->here.x, x, r->n * sizeof *x);
    evaluate(r, &r->here);
    set_scales(r);
    r->noise = r->goal->penalty_count ? goal_rounding(r->goal, r->here.x) : 0;
}

/* Puts the trial `length` along the direction. False if that is where it started. */
static bool place_trial(struct refiner *r, double length)
{
    bool moved = false;
    for (size_t i = 0; i < r->n; i++) {
        r->trial.x[i] = side_clamp(&r->goal->box.sides[i], r->here.x[i] + length * r->direction[i]);
        r->trial.x[i] = isinf(r->trial.x[i]) ? copysign(DBL_MAX, r->trial.x[i]) : r->trial.x[i];
        moved |= r->trial.x[i] != r->here.x[i];
    }
    return moved;
}

static double steepest_slope(const struct refiner *r)
{
    double steepest = 0;
    for (size_t i = 0; i < r->n; i++)
        steepest = fmax(steepest, fabs(r->here.gradient[i]) * r->scale[i]);
    return steepest;
}

/* Straight downhill, one scale long. An infinite slope is all that counts, and a NaN is none. */
static void aim_downhill(struct refiner *r)
{
    double steepest = steepest_slope(r);
    for (size_t i = 0; i < r->n; i++) {
        double slope = r->here.gradient[i] * r->scale[i];
        double share = isinf(slope) ? copysign(1, slope) : slope / steepest;
        r->direction[i] = isnan(share) ? 0 : -share * r->scale[i];
    }
}

static void aim_from_history(struct refiner *r)
{
    size_t n = r->n;
    double *d = r->direction;
    for (size_t i = 0; i < n; i++)
        d[i] = -r->here.gradient[i] * r->scale[i];
    curvature_apply(&r->curvature, d);
    for (size_t i = 0; i < n; i++) {
        const struct side *side = &r->goal->box.sides[i];
        bool held = side_blocks(side, r->here.x[i], r->here.gradient[i]) ||
                    side_blocks(side, r->here.x[i], -d[i]);
        d[i] = held ? 0 : d[i] * r->scale[i];
    }
}

/* Of a gradient, over the step from here to the trial. */
static double slope_to_trial(const struct refiner *r, const double *gradient)
{
    double total = 0;
    for (size_t i = 0; i < r->n; i++)
        if (r->trial.x[i] != r->here.x[i])
            total += gradient[i] * (r->trial.x[i] - r->here.x[i]);
    return total;
}

/* A weak Wolfe search, which copes with kinks. Where values differ only by rounding, the slope
 * decides, and so x gets all its digits. Leaves its find in `accepted`. */
static bool search_line(struct refiner *r, double length)
{
    double too_short = 0;
    double too_long = INFINITY;
    bool found = false;
    for (int trials = 0; trials < MAX_TRIALS && place_trial(r, length); trials++) {
        evaluate(r, &r->trial);
        double rise = r->trial.value - r->here.value;
        double before = slope_to_trial(r, r->here.gradient);
        double after = slope_to_trial(r, r->trial.gradient);
        bool lower = rise < 0 && (rise <= SUFFICIENT_DECREASE * before || isinf(before));
        bool level = fabs(rise) <= rounding_of(r->here.value) + r->noise && before < 0 &&
                     after < -0.5 * before;
        if (lower || level) {
            swap_points(&r->trial, &r->accepted);
            found = true;
            if (!(after < SUFFICIENT_FLATTENING * before))
                break;
            too_short = length;
        } else {
            too_long = length;
        }
        if (isinf(too_long))
            length *= 4;
        else
            length = too_short > 0 ? (too_short + too_long) / 2 : length / 4;
    }
    return found;
}

static void remember_step(struct refiner *r)
{
    for (size_t i = 0; i < r->n; i++) {
        r->curvature.step[i] = (r->accepted.x[i] - r->here.x[i]) / r->scale[i];
        r->curvature.change[i] = (r->accepted.gradient[i] - r->here.gradient[i]) * r->scale[i];
    }
    curvature_learn(&r->curvature);
    r->goal->spent += curvature_work(r->n);
}

/* False once a step gains nothing. */
static bool take_step(struct refiner *r, int *idle_steps)
{
    bool informed = r->curvature.remembered > 0;
    if (informed)
        aim_from_history(r);
    else
        aim_downhill(r);
    if (!search_line(r, informed ? 1 : FIRST_STEP)) {
        set_scales(r);
        return informed;
    }
    remember_step(r);
    bool gained = r->here.value - r->accepted.value > rounding_of(r->here.value) + r->noise;
    swap_points(&r->here, &r->accepted);
    double steepest = steepest_slope(r);
    if (steepest < r->gentlest / 2) {
        gained = true;
        r->gentlest = steepest;
    }
    *idle_steps = gained ? 0 : *idle_steps + 1;
    return *idle_steps < MAX_IDLE_STEPS + (int)(r->n < HISTORY ? r->n : HISTORY);
}

/* If so, the trial goes on for as long as that gains. */
static bool is_lower_along(struct refiner *r, double length)
{
    double lowest = r->here.value - 8 * rounding_of(r->here.value) - 2 * r->noise;
    int gains = 0;
    for (; gains < MAX_PROBE_GROWTHS && place_trial(r, ldexp(length, 2 * gains)); gains++) {
        double value = goal_value(r->goal, r->trial.x);
        if (!(value < lowest))
            break;
        lowest = value;
    }
    return gains > 0 && place_trial(r, ldexp(length, 2 * (gains - 1)));
}

/* Looks for a lower point at this distance, as there is beside a saddle or a ridge, and leaves it
 * in `trial`. Past the axes, the directions are diagonals. */
static bool probe(struct refiner *r, double distance)
{
    aim_downhill(r);
    if (is_lower_along(r, distance))
        return true;
    size_t axes = r->n <= MAX_PROBED_AXES ? r->n : 0;
    for (size_t k = 0; k < axes + (r->n > 1 ? 8 : 0); k++) {
        for (size_t i = 0; i < r->n; i++) {
            double share = k < axes ? i == k : 2 * scrambled_fraction(k * r->n + i) - 1;
            r->direction[i] = share * r->scale[i];
        }
        if (is_lower_along(r, distance) || is_lower_along(r, -distance))
            return true;
    }
    return false;
}

static bool has_escaped(const struct refiner *r)
{
    for (size_t i = 0; i < r->n; i++)
        if (fabs(r->here.x[i]) > ESCAPED * r->goal->box.sides[i].scale)
            return true;
    return r->here.value < -DBL_MAX / 16;
}

static double value_along(struct refiner *r, double length)
{
    place_trial(r, length);
    return goal_value(r->goal, r->trial.x);
}

/* Only the spacing of the numbers ends a fall into a pole: the slope is still sheer, and each
 * thousandfold step back regains no more than the last. At a cusp it would regain more. */
static bool is_at_pole(struct refiner *r)
{
    double steepness = 0;
    for (size_t i = 0; i < r->n; i++)
        steepness += fabs(r->here.gradient[i]) * r->scale[i];
    if (!(POLE_WIDTH * steepness > fabs(r->here.value)))
        return false;
    aim_downhill(r);
    double zoom = fmax(box_zoom_at(&r->goal->box, r->here.x), DBL_EPSILON);
    double nearest = value_along(r, -1e-13 * zoom);
    double near = value_along(r, -1e-10 * zoom);
    return near > nearest && near - nearest > 0.9 * (value_along(r, -1e-7 * zoom) - near);
}

/* A variable that tends to 0 would otherwise gain a little at every step, until it underflowed. */
static void snap(struct refiner *r)
{
    if (!box_snap(&r->goal->box, r->here.x, r->trial.x) ||
        !(goal_value(r->goal, r->trial.x) <= r->here.value))
        return;
    evaluate(r, &r->trial);
    swap_points(&r->here, &r->trial);
}

static enum verdict descend(struct refiner *r, uint64_t last_gradient)
{
    int idle_steps = 0;
    uint64_t steps = 0;
    r->gentlest = INFINITY;
    while (isfinite(r->here.value) && !has_escaped(r) && r->goal->gradients < last_gradient &&
           !watch_is_interrupted(r->watch)) {
        bool gains = take_step(r, &idle_steps);
        if (!gains || ++steps % SNAP_PERIOD == 0)
            snap(r);
        if (gains)
            continue;
        if (!probe(r, REFINED_PROBE) && !probe(r, UNREFINED_PROBE))
            return is_at_pole(r) ? VERDICT_UNBOUNDED : VERDICT_MINIMUM;
        start_at(r, r->trial.x);
        idle_steps = 0;
    }
    return has_escaped(r) ? VERDICT_UNBOUNDED : VERDICT_UNSETTLED;
}

enum verdict refine(struct refiner *r, double *x, uint64_t max_gradients)
{
    start_at(r, x);
    enum verdict verdict = descend(r, r->goal->gradients + max_gradients);
    memcpy(x, r->here.x, r->n * sizeof *x);
    return verdict;
}

enum verdict confirm(struct refiner *r, double *x, uint64_t max_gradients)
{
    uint64_t last_gradient = r->goal->gradients + max_gradients;
    enum verdict verdict = VERDICT_MINIMUM;
    double zoom = box_zoom_at(&r->goal->box, x);
    start_at(r, x);
    for (uint64_t shake = 0; verdict == VERDICT_MINIMUM; shake++) {
        double to_beat =
            r->here.value - 8 * rounding_of(r->here.value) - 2 * goal_rounding(r->goal, x);
        for (size_t i = 0; i < r->n; i++)
            r->direction[i] = (2 * scrambled_fraction((shake + 1) << 32 | i) - 1) * r->scale[i];
        place_trial(r, SHAKE * (zoom > 0 ? zoom : 1));
        start_at(r, r->trial.x);
        enum verdict next = descend(r, last_gradient);
        if (!(r->here.value < to_beat))
            break;
        memcpy(x, r->here.x, r->n * sizeof *x);
        verdict = next == VERDICT_UNSETTLED && r->here.value > to_beat - SLIGHT_GAIN * fabs(to_beat)
                      ? verdict
                      : next;
    }
    start_at(r, x);
    return verdict;
}

enum verdict judge(struct refiner *r, const double *x)
{
    start_at(r, x);
    if (has_escaped(r))
        return VERDICT_UNBOUNDED;
    return isfinite(r->here.value) && !probe(r, UNREFINED_PROBE) ? VERDICT_MINIMUM
                                                                 : VERDICT_UNSETTLED;
}

double refined_value(const struct refiner *refiner)
{
    return refiner->here.value;
}

double refined_gradient_norm(const struct refiner *refiner)
{
    double norm = 0;
    for (size_t i = 0; i < refiner->n; i++)
        norm = hypot(norm, refiner->here.gradient[i]);
    return norm;
}
