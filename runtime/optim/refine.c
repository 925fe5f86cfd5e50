#include "optim/refine.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HISTORY 10
#define MAX_TRIALS 60
#define SUFFICIENT_DECREASE 1e-4
#define SUFFICIENT_FLATTENING 0.9
#define MAX_IDLE_STEPS 4
#define MAX_PROBED_AXES 32
#define ESCAPED 1e100 /* times its scale: a variable that has gone so far has no minimum */

/* Distances, as fractions of a variable's scale. */
#define FIRST_STEP 1e-4
#define REFINED_PROBE 1e-6
#define UNREFINED_PROBE 1e-4
#define POLE_WIDTH 1e-12

struct point {
    double *x, *gradient; /* the gradient is 0 where a bound blocks it */
    double value;
};

struct refiner {
    struct search_goal *goal;
    bool (*interrupted)(void *context);
    void *context;
    size_t n;
    struct point here, trial, accepted;
    double *direction, *scale;
    /* Steps and the changes in gradient over them, in scaled coordinates, newest first. */
    double *steps[HISTORY], *changes[HISTORY];
    int remembered;
    double *memory;
};

struct refiner *refiner_create(struct search_goal *goal, bool (*interrupted)(void *context),
                               void *context)
{
    size_t n = goal->box.count;
    struct refiner *r = ALLOCATE(struct refiner, 1);
    double *memory = allocate(n, (8 + 2 * HISTORY) * sizeof *memory);
    if (!r || !memory) {
        free(r);
        free(memory);
        return NULL;
    }
    *r = (struct refiner){
        .goal = goal, .interrupted = interrupted, .context = context, .n = n, .memory = memory
    };
    double **vectors[] = { &r->here.x,     &r->here.gradient,     &r->trial.x,   &r->trial.gradient,
                           &r->accepted.x, &r->accepted.gradient, &r->direction, &r->scale };
    for (size_t k = 0; k < COUNT_OF(vectors); k++, memory += n)
        *vectors[k] = memory;
    for (int k = 0; k < HISTORY; k++, memory += 2 * n) {
        r->steps[k] = memory;
        r->changes[k] = memory + n;
    }
    return r;
}

void refiner_free(struct refiner *refiner)
{
    if (refiner)
        free(refiner->memory);
    free(refiner);
}

static void swap_points(struct point *a, struct point *b)
{
    struct point held = *a;
    *a = *b;
    *b = held;
}

static double dot(const double *a, const double *b, size_t n)
{
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += a[i] * b[i];
    return total;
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
    r->remembered = 0;
}

static void start_at(struct refiner *r, const double *x)
{
    memcpy(r->here.x, x, r->n * sizeof *x);
    evaluate(r, &r->here);
    set_scales(r);
}

/* Puts the trial `length` along the direction. False if that is where it started. */
static bool place_trial(struct refiner *r, double length)
{
    bool moved = false;
    for (size_t i = 0; i < r->n; i++) {
        r->trial.x[i] = side_clamp(&r->goal->box.sides[i], r->here.x[i] + length * r->direction[i]);
        moved |= r->trial.x[i] != r->here.x[i];
    }
    return moved;
}

/* Straight downhill, one scale long. An infinite slope is all that counts, and a NaN is none. */
static void aim_downhill(struct refiner *r)
{
    double steepest = 0;
    for (size_t i = 0; i < r->n; i++)
        steepest = fmax(steepest, fabs(r->here.gradient[i]) * r->scale[i]);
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
    double weights[HISTORY];
    double curvatures[HISTORY];
    for (size_t i = 0; i < n; i++)
        d[i] = -r->here.gradient[i] * r->scale[i];
    for (int k = 0; k < r->remembered; k++) {
        curvatures[k] = dot(r->steps[k], r->changes[k], n);
        weights[k] = dot(r->steps[k], d, n) / curvatures[k];
        for (size_t i = 0; i < n; i++)
            d[i] -= weights[k] * r->changes[k][i];
    }
    double size = dot(r->steps[0], r->changes[0], n) / dot(r->changes[0], r->changes[0], n);
    for (size_t i = 0; i < n; i++)
        d[i] *= size;
    for (int k = r->remembered; k-- > 0;) {
        double excess = weights[k] - dot(r->changes[k], d, n) / curvatures[k];
        for (size_t i = 0; i < n; i++)
            d[i] += excess * r->steps[k][i];
    }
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
        bool level =
            fabs(rise) <= rounding_of(r->here.value) && before < 0 && after < -0.5 * before;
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
    double *step = r->steps[HISTORY - 1];
    double *change = r->changes[HISTORY - 1];
    r->remembered -= r->remembered == HISTORY;
    for (size_t i = 0; i < r->n; i++) {
        step[i] = (r->accepted.x[i] - r->here.x[i]) / r->scale[i];
        change[i] = (r->accepted.gradient[i] - r->here.gradient[i]) * r->scale[i];
    }
    double curvature = dot(step, change, r->n);
    if (!(curvature > 0) || !isnormal(curvature / dot(change, change, r->n))) {
        r->remembered = 0;
        return;
    }
    memmove((void *)(r->steps + 1), (void *)r->steps, (HISTORY - 1) * sizeof *r->steps);
    memmove((void *)(r->changes + 1), (void *)r->changes, (HISTORY - 1) * sizeof *r->changes);
    r->steps[0] = step;
    r->changes[0] = change;
    r->remembered++;
}

/* False once a step gains nothing. */
static bool take_step(struct refiner *r, int *idle_steps)
{
    bool informed = r->remembered > 0;
    if (informed)
        aim_from_history(r);
    else
        aim_downhill(r);
    if (!search_line(r, informed ? 1 : FIRST_STEP)) {
        set_scales(r);
        return informed;
    }
    remember_step(r);
    bool gained = r->here.value - r->accepted.value > rounding_of(r->here.value);
    swap_points(&r->here, &r->accepted);
    *idle_steps = gained ? 0 : *idle_steps + 1;
    return *idle_steps < MAX_IDLE_STEPS + (int)(r->n < HISTORY ? r->n : HISTORY);
}

static bool is_lower_along(struct refiner *r, double length)
{
    return place_trial(r, length) &&
           goal_value(r->goal, r->trial.x) < r->here.value - 8 * rounding_of(r->here.value);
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

/* Only the spacing of the numbers ends a fall into a pole: the slope is still sheer, and nearly all
 * of the depth is gone a small step back. */
static bool is_at_pole(struct refiner *r)
{
    double depth = -r->here.value;
    double steepness = 0;
    for (size_t i = 0; i < r->n; i++)
        steepness += fabs(r->here.gradient[i]) * r->scale[i];
    aim_downhill(r);
    return POLE_WIDTH * steepness > depth && place_trial(r, -REFINED_PROBE) &&
           fabs(goal_value(r->goal, r->trial.x)) < 1e-3 * depth;
}

enum verdict refine(struct refiner *r, double *x, uint64_t max_gradients)
{
    uint64_t last_gradient = r->goal->gradients + max_gradients;
    enum verdict verdict = VERDICT_UNSETTLED;
    start_at(r, x);
    int idle_steps = 0;
    while (isfinite(r->here.value) && !has_escaped(r) && r->goal->gradients < last_gradient &&
           !r->interrupted(r->context)) {
        if (take_step(r, &idle_steps))
            continue;
        if (!probe(r, REFINED_PROBE) && !probe(r, UNREFINED_PROBE)) {
            verdict = is_at_pole(r) ? VERDICT_UNBOUNDED : VERDICT_MINIMUM;
            break;
        }
        start_at(r, r->trial.x);
        idle_steps = 0;
    }
    memcpy(x, r->here.x, r->n * sizeof *x);
    return has_escaped(r) ? VERDICT_UNBOUNDED : verdict;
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
