#include "plot/window.h"

#include "plot/quantiles.h"

#include <math.h>

#define RUNAWAY 1e6       /* a search that has no end has left the interesting part by here */
#define EMPTY_REACH 10.0  /* with no point to go by */
#define LEAST_SPREAD 1e-3 /* of points, against their size, for it to set the window */
#define SURVEY_SIDE 24
#define SURVEY_POINTS ((size_t)SURVEY_SIDE * SURVEY_SIDE)
#define RING_POINTS 8

/* As fractions of the whole window. */
#define CROWD_SIZE 0.04
#define WIDEST_WELL 0x1p-6
#define NARROWEST_WELL 0x1p-30
#define SLIVER_AREA 0.01
#define SLIVER_REACH 0.06

static struct range bounds_of(const struct scene *scene, size_t axis)
{
    const scree_problem *problem = scene->found->job->problem;
    return (struct range){ scree_problem_lower_bounds(problem)[scene->free[axis]],
                           scree_problem_upper_bounds(problem)[scene->free[axis]] };
}

static scree_outcome outcome_of(const struct scene *scene)
{
    return scree_result_describe(scene->found->result)->outcome;
}

static struct range range_of_marks(const struct scene *scene, size_t axis)
{
    double limit = outcome_of(scene) == SCREE_UNBOUNDED ? RUNAWAY : PLOT_LIMIT / 4;
    struct range range = NO_RANGE;
    const scree_solution *mark = NULL;
    for (size_t i = 0; (mark = scene_mark(scene, i)); i++)
        if (fabs(mark->x[scene->free[axis]]) < limit)
            range_include(&range, mark->x[scene->free[axis]]);
    return range;
}

/* Lower is better. */
static double height_at(struct scene *scene, const double at[MAX_FREE])
{
    double values[MAX_LAYERS];
    scene_sample(scene, at, values);
    return (scree_problem_goal(scene->found->job->problem) == SCREE_GOAL_MAXIMIZE ? -1 : 1) *
           values[OBJECTIVE_LAYER];
}

static void locate(const struct scene *scene, const scree_solution *mark, double at[MAX_FREE])
{
    for (size_t axis = 0; axis < MAX_FREE; axis++)
        at[axis] = mark->x[scene->free[axis]];
}

/* Tells a variable whose scale is small from one that is 0 but for the search's error. */
static bool zero_is_worse(struct scene *scene, size_t axis)
{
    const scree_solution *mark = NULL;
    double margin = scene->found->quarry == ROOTS ? 1e3 : 1e-6;
    for (size_t i = 0; i < RING_POINTS && (mark = scene_mark(scene, i)); i++) {
        double at[MAX_FREE];
        locate(scene, mark, at);
        double height = height_at(scene, at);
        at[axis] = 0;
        if (!(height_at(scene, at) <= height + margin * fabs(height)))
            return true;
    }
    return false;
}

static struct range whole_range(struct scene *scene, size_t axis)
{
    struct range bounds = bounds_of(scene, axis);
    if (isfinite(bounds.low) && isfinite(bounds.high))
        return (struct range){ within_plot_limit(bounds.low), within_plot_limit(bounds.high) };
    struct range range = range_of_marks(scene, axis);
    double margin = 0;
    if (range.low > range.high) {
        range.low = range.high = within_plot_limit(fmin(fmax(0, bounds.low), bounds.high));
        margin = fmax(fabs(range.low), EMPTY_REACH);
    } else {
        double size = fmax(fabs(range.low), fabs(range.high));
        if (size == 0 || (size < 1 && !zero_is_worse(scene, axis)))
            size = 1;
        margin = range_width(range) > LEAST_SPREAD * size ? 0.4 * range_width(range) : 1.5 * size;
    }
    return (struct range){ within_plot_limit(fmax(range.low - margin, bounds.low)),
                           within_plot_limit(fmin(range.high + margin, bounds.high)) };
}

struct window whole_window(struct scene *scene)
{
    struct window window = { { { 0, 1 }, { 0, 1 } } };
    for (size_t axis = 0; axis < scene->free_count; axis++)
        window.ranges[axis] = range_padded(whole_range(scene, axis), 0);
    return window;
}

/* The three tests below give the reach of a close-up, as a fraction of the whole; or 0. */
static double reach_of_crowd(const struct scene *scene, const struct window *whole)
{
    double size = 0;
    for (size_t axis = 0; axis < scene->free_count; axis++)
        size =
            fmax(size, range_width(range_of_marks(scene, axis)) / range_width(whole->ranges[axis]));
    return size < CROWD_SIZE ? size : 0;
}

/* Spread evenly along one axis, and over two. */
static void survey_place(const struct window *whole, size_t k, double at[MAX_FREE])
{
    at[0] = range_at(whole->ranges[0], ((double)k + 0.5) / SURVEY_POINTS);
    at[1] = range_at(whole->ranges[1], ((double)(k % SURVEY_SIDE) + 0.5) / SURVEY_SIDE);
}

static double reach_of_sliver(struct scene *scene, const struct window *whole)
{
    double feasible = 0;
    for (size_t k = 0; k < SURVEY_POINTS; k++) {
        double at[MAX_FREE];
        double values[MAX_LAYERS];
        survey_place(whole, k, at);
        scene_sample(scene, at, values);
        feasible += scene_is_feasible(scene, values);
    }
    return feasible < SLIVER_AREA * SURVEY_POINTS ? SLIVER_REACH : 0;
}

static double height_of_ring(struct scene *scene, const struct window *whole,
                             const double centre[MAX_FREE], double radius)
{
    double heights[RING_POINTS];
    for (int k = 0; k < RING_POINTS; k++) {
        double angle = 2 * M_PI * (k + 0.5) / RING_POINTS;
        double at[MAX_FREE] = { centre[0] + radius * cos(angle) * range_width(whole->ranges[0]),
                                centre[1] + radius * sin(angle) * range_width(whole->ranges[1]) };
        heights[k] = height_at(scene, at);
    }
    return quantile(heights, sort_numbers(heights, RING_POINTS), 0.5);
}

/* A well is as wide as it is halfway up to the usual height. */
static double reach_of_well(struct scene *scene, const struct window *whole,
                            const double centre[MAX_FREE])
{
    double heights[SURVEY_POINTS];
    for (size_t k = 0; k < SURVEY_POINTS; k++) {
        double at[MAX_FREE];
        survey_place(whole, k, at);
        heights[k] = height_at(scene, at);
    }
    double usual = quantile(heights, sort_numbers(heights, SURVEY_POINTS), 0.5);
    double bottom = height_at(scene, centre);
    double halfway = (bottom + usual) / 2;
    if (!(bottom < usual) || !(height_of_ring(scene, whole, centre, WIDEST_WELL) > halfway))
        return 0;
    for (int halvings = 1; ldexp(WIDEST_WELL, -halvings) > NARROWEST_WELL; halvings++)
        if (height_of_ring(scene, whole, centre, ldexp(WIDEST_WELL, -halvings)) <= halfway)
            return 8 * ldexp(WIDEST_WELL, -halvings);
    return 0;
}

bool find_close_up(struct window *close_up, struct scene *scene, const struct window *whole)
{
    const scree_solution *focus = scene->star ? scene->star : scene_mark(scene, 0);
    if (!focus || outcome_of(scene) == SCREE_UNBOUNDED || scene_budget(scene) < 2 * SURVEY_POINTS)
        return false;
    double centre[MAX_FREE];
    locate(scene, focus, centre);
    double reach = reach_of_crowd(scene, whole);
    for (size_t axis = 0; reach > 0 && axis < MAX_FREE; axis++)
        centre[axis] = range_at(range_of_marks(scene, axis), 0.5);
    if (reach == 0 && outcome_of(scene) != SCREE_INFEASIBLE)
        reach = reach_of_sliver(scene, whole);
    if (reach == 0 && scene->found->quarry == MINIMA)
        reach = reach_of_well(scene, whole, centre);

    *close_up = *whole;
    for (size_t axis = 0; axis < at_most(scene->free_count, MAX_FREE); axis++) {
        struct range outer = whole->ranges[axis];
        double width = 2 * reach * range_width(outer);
        double low = fmax(fmin(centre[axis] - width / 2, outer.high - width), outer.low);
        if (!(width > fmax(1e-12 * fabs(low), 1 / PLOT_LIMIT)))
            return false;
        close_up->ranges[axis] = (struct range){ low, low + width };
    }
    return true;
}
