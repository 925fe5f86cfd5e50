#include "optim/census/newton.h"

#include "ir/derive.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MATRIX_SIZE ((size_t)1 << 23)
#define MIN_STEPS 20
#define MAX_STEPS 200
#define PROJECTING_STEPS 4
#define PROJECTING_DAMPING 1e-7
#define MAX_IMBALANCE 1e15
#define MAX_REFUSALS 12
#define MAX_SLOW_STEPS 5
#define SLOW_GAIN 1e-3
#define FIRST_REACH 1e6 /* the damping is the distance from a root, over this */
#define FARTHEST 1e8    /* in units: the distance of a relation with no slope */

struct newton {
    struct search_goal *goal;
    struct watch *watch;
    size_t m, n;
    struct formula slopes;
    double *jacobian; /* by columns, each row over its steepest slope; NULL if too large */
    double *factor;   /* R, with the right-hand side as column n */
    size_t *ends;     /* one past the last of R's columns that is not 0, in each row */
    double *excesses, *weights, *distances;
    double *row, *step, *trial, *units;
    double *memory;
};

bool newton_fits(const struct search_goal *goal)
{
    size_t n = goal->box.count;
    return n <= MAX_MATRIX_SIZE / (goal->relations.size > n ? goal->relations.size : n);
}

struct newton *newton_create(struct search_goal *goal, struct watch *watch)
{
    struct newton *newton = ALLOCATE(struct newton, 1);
    if (!newton)
        return NULL;
    size_t m = goal->relations.size;
    size_t n = goal->box.count;
    *newton = (struct newton){ .goal = goal, .watch = watch, .m = m, .n = n };
    if (!newton_fits(goal))
        return newton;

    struct graph *graph = &goal->problem->graph;
    node_id slopes =
        derive_tangent(graph, relations_array(graph, &goal->relations, member_residual, NULL),
                       goal->problem->input, node_symbol(graph, SYMBOL_DIRECTION));
    newton->jacobian = ALLOCATE(double, m *n);
    newton->factor = ALLOCATE(double, n *(n + 1));
    newton->ends = ALLOCATE(size_t, n);
    newton->memory = ALLOCATE(double, 3 * m + 4 * (n + 1));
    if (!newton->jacobian || !newton->factor || !newton->ends || !newton->memory ||
        !formula_make(&newton->slopes, graph, &slopes, 1)) {
        newton_free(newton);
        return NULL;
    }
    newton->excesses = newton->memory;
    newton->weights = newton->excesses + m;
    newton->distances = newton->weights + m;
    newton->row = newton->distances + m;
    newton->step = newton->row + n + 1;
    newton->trial = newton->step + n + 1;
    newton->units = newton->trial + n + 1;
    return newton;
}

void newton_free(struct newton *newton)
{
    if (!newton)
        return;
    formula_free(&newton->slopes);
    free(newton->jacobian);
    free(newton->factor);
    free(newton->ends);
    free(newton->memory);
    free(newton);
}

double newton_distance(const struct newton *newton, const double *residuals)
{
    double distance = 0;
    for (size_t j = 0; j < newton->m; j++)
        distance = hypot(distance, newton->weights[j] * residuals[j]);
    return distance;
}

static double distance_at(struct newton *newton, const double *x)
{
    goal_excesses(newton->goal, x, newton->excesses);
    return newton_distance(newton, newton->excesses);
}

static void take_slopes(struct newton *newton, const double *x)
{
    newton->goal->gradients += newton->m < newton->n ? newton->m : newton->n;
    for (size_t j = 0; j < newton->m; j++)
        newton->weights[j] = fabs(newton->excesses[j]) / FARTHEST;
    for (size_t i = 0; i < newton->n; i++) {
        const struct side *side = &newton->goal->box.sides[i];
        double *column = newton->jacobian + i * newton->m;
        newton->units[i] = side->lower < side->upper ? side_unit(side, x[i], 1) : 0;
        newton->slopes.direction = i;
        goal_evaluate(newton->goal, &newton->slopes, x, column);
        for (size_t j = 0; j < newton->m; j++) {
            /* An infinite slope, as of sqrt at 0, says only which way to go. */
            double slope = column[j] * newton->units[i];
            if (!isfinite(slope))
                slope = isnan(slope) ? 0 : copysign(100 * newton->excesses[j], slope);
            column[j] = slope;
            newton->weights[j] =
                fabs(slope) > newton->weights[j] ? fabs(slope) : newton->weights[j];
        }
    }
    for (size_t j = 0; j < newton->m; j++)
        newton->weights[j] = newton->weights[j] >= DBL_MIN ? 1 / newton->weights[j] : 0;
}

/* Returns the distance from a root. A variable that a bound holds gets a column of zeros. */
static double linearise(struct newton *newton, const double *x, const double *limits)
{
    goal_excesses(newton->goal, x, newton->excesses);
    take_slopes(newton, x);
    double room = limits ? newton_distance(newton, limits) : 0;
    for (size_t j = 0; limits && room > 0 && j < newton->m; j++)
        newton->weights[j] *= fmin(room / (newton->weights[j] * limits[j]), MAX_IMBALANCE);
    for (size_t j = 0; j < newton->m; j++)
        newton->distances[j] = newton->weights[j] * newton->excesses[j];
    for (size_t i = 0; i < newton->n; i++) {
        double *column = newton->jacobian + i * newton->m;
        double slope = 0;
        for (size_t j = 0; j < newton->m; j++) {
            bool slack = j >= newton->goal->relations.equalities && newton->excesses[j] == 0;
            column[j] *= slack ? 0 : newton->weights[j];
            slope += column[j] * newton->distances[j];
        }
        if (slope != 0 && side_blocks(&newton->goal->box.sides[i], x[i], slope))
            memset(column, 0, newton->m * sizeof *column);
    }
    return newton_distance(newton, newton->excesses);
}

/* Rotates `row` into R. Zeros are skipped, so a banded system costs only its band. */
static void absorb_row(struct newton *newton, size_t end)
{
    size_t n = newton->n;
    double *row = newton->row;
    for (size_t i = 0; i < end; i++) {
        if (row[i] == 0)
            continue;
        double *kept = newton->factor + i * (n + 1);
        double length = hypot(kept[i], row[i]);
        double cosine = kept[i] / length;
        double sine = row[i] / length;
        newton->ends[i] = end = end > newton->ends[i] ? end : newton->ends[i];
        newton->goal->spent += (double)(end - i);
        for (size_t k = i; k <= n; k = k + 1 == end ? n : k + 1) {
            double turned = cosine * kept[k] + sine * row[k];
            row[k] = cosine * row[k] - sine * kept[k];
            kept[k] = turned;
        }
    }
}

static void solve_for_step(struct newton *newton, double damping)
{
    size_t n = newton->n;
    memset(newton->factor, 0, n * (n + 1) * sizeof *newton->factor);
    for (size_t i = 0; i < n; i++) {
        newton->factor[i * (n + 2)] = fmax(sqrt(damping), DBL_EPSILON * DBL_EPSILON);
        newton->ends[i] = i + 1;
    }
    for (size_t j = 0; j < newton->m && !watch_is_interrupted(newton->watch); j++) {
        size_t end = 0;
        for (size_t i = 0; i < n; i++) {
            newton->row[i] = newton->jacobian[i * newton->m + j];
            end = newton->row[i] != 0 ? i + 1 : end;
        }
        newton->row[n] = -newton->distances[j];
        absorb_row(newton, end);
    }
    for (size_t i = n; i-- > 0;) {
        const double *kept = newton->factor + i * (n + 1);
        double rest = kept[n];
        for (size_t k = i + 1; k < newton->ends[i]; k++)
            rest -= kept[k] * newton->step[k];
        newton->step[i] = rest / kept[i];
    }
}

/* Returns whether the trial differs from x by more than its last digits. */
static bool place_trial(struct newton *newton, const double *x, double length)
{
    bool far = false;
    double least = 1e-6 * box_zoom_at(&newton->goal->box, x);
    for (size_t i = 0; i < newton->n; i++) {
        newton->trial[i] = side_clamp(&newton->goal->box.sides[i],
                                      x[i] + length * newton->step[i] * newton->units[i]);
        far |= fabs(newton->trial[i] - x[i]) >
               16 * DBL_EPSILON * (fabs(x[i]) + least * newton->units[i]);
    }
    return far;
}

/* Toward a multiple root, Newton's step goes only part of the way. */
static double stretch_step(struct newton *newton, double *x, double distance)
{
    double length = 1;
    for (int doublings = 0; doublings < 4; doublings++) {
        place_trial(newton, x, 2 * length);
        double further = distance_at(newton, newton->trial);
        if (!(further < distance / 2))
            break;
        distance = further;
        length *= 2;
    }
    place_trial(newton, x, length);
    memcpy(x, newton->trial, newton->n * sizeof *x);
    return distance;
}

/* Returns the share of the distance that was gained, or 0 if there is no more to gain. */
static double take_step(struct newton *newton, double *x, double *reach)
{
    double distance = linearise(newton, x, NULL);
    for (int refusals = 0; distance > 0 && refusals < MAX_REFUSALS; refusals++) {
        solve_for_step(newton, distance / *reach);
        bool far = place_trial(newton, x, 1);
        double left = distance_at(newton, newton->trial);
        if (left < distance) {
            *reach *= 16;
            left = stretch_step(newton, x, left);
            return left > 0 && (far || left < distance / 2) ? 1 - left / distance : 0;
        }
        if (!far)
            break;
        *reach = fmin(*reach / 64, 1e6 * distance);
    }
    return 0;
}

void newton_solve(struct newton *newton, double *x, uint64_t max_gradients)
{
    uint64_t last_gradient = newton->goal->gradients + max_gradients;
    double reach = FIRST_REACH;
    int slow_steps = 0;
    for (int step = 0; newton->jacobian && step < MAX_STEPS && slow_steps < MAX_SLOW_STEPS;
         step++) {
        double gain = take_step(newton, x, &reach);
        if (gain == 0 || (step >= MIN_STEPS && newton->goal->gradients >= last_gradient))
            break;
        slow_steps = gain < SLOW_GAIN ? slow_steps + 1 : 0;
    }
}

static void project(struct newton *newton, double *x, const double *limits)
{
    for (int step = 0;
         newton->jacobian && step < PROJECTING_STEPS && linearise(newton, x, limits) > 0; step++) {
        solve_for_step(newton, PROJECTING_DAMPING);
        place_trial(newton, x, 1);
        memcpy(x, newton->trial, newton->n * sizeof *x);
    }
}

void newton_project(struct newton *newton, double *x)
{
    project(newton, x, NULL);
}

void newton_balance(struct newton *newton, double *x, const double *limits)
{
    project(newton, x, limits);
}
