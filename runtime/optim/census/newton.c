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
    struct newton *s = ALLOCATE(struct newton, 1);
    if (!s)
        return NULL;
    size_t m = goal->relations.size;
    size_t n = goal->box.count;
    *s = (struct newton){ .goal = goal, .watch = watch, .m = m, .n = n };
    if (!newton_fits(goal))
        return s;

    struct graph *graph = &goal->problem->graph;
    node_id slopes =
        derive_tangent(graph, relations_array(graph, &goal->relations, member_residual, NULL),
                       goal->problem->input, node_symbol(graph, SYMBOL_DIRECTION));
    s->jacobian = ALLOCATE(double, m *n);
    s->factor = ALLOCATE(double, n *(n + 1));
    s->ends = ALLOCATE(size_t, n);
    s->memory = ALLOCATE(double, 3 * m + 4 * (n + 1));
    if (!s->jacobian || !s->factor || !s->ends || !s->memory ||
        !formula_make(&s->slopes, graph, &slopes, 1)) {
        newton_free(s);
        return NULL;
    }
    s->excesses = s->memory;
    s->weights = s->excesses + m;
    s->distances = s->weights + m;
    s->row = s->distances + m;
    s->step = s->row + n + 1;
    s->trial = s->step + n + 1;
    s->units = s->trial + n + 1;
    return s;
}

void newton_free(struct newton *s)
{
    if (!s)
        return;
    formula_free(&s->slopes);
    free(s->jacobian);
    free(s->factor);
    free(s->ends);
    free(s->memory);
    free(s);
}

double newton_distance(const struct newton *s, const double *residuals)
{
    double distance = 0;
    for (size_t j = 0; j < s->m; j++)
        distance = hypot(distance, s->weights[j] * residuals[j]);
    return distance;
}

static double distance_at(struct newton *s, const double *x)
{
    goal_excesses(s->goal, x, s->excesses);
    return newton_distance(s, s->excesses);
}

static void take_slopes(struct newton *s, const double *x)
{
    s->goal->gradients += s->m < s->n ? s->m : s->n;
    for (size_t j = 0; j < s->m; j++)
        s->weights[j] = fabs(s->excesses[j]) / FARTHEST;
    for (size_t i = 0; i < s->n; i++) {
        const struct side *side = &s->goal->box.sides[i];
        double *column = s->jacobian + i * s->m;
        s->units[i] = side->lower < side->upper ? side_unit(side, x[i], 1) : 0;
        s->slopes.direction = i;
        goal_evaluate(s->goal, &s->slopes, x, column);
        for (size_t j = 0; j < s->m; j++) {
            /* An infinite slope, as of sqrt at 0, says only which way to go. */
            double slope = column[j] * s->units[i];
            if (!isfinite(slope))
                slope = isnan(slope) ? 0 : copysign(100 * s->excesses[j], slope);
            column[j] = slope;
            s->weights[j] = fabs(slope) > s->weights[j] ? fabs(slope) : s->weights[j];
        }
    }
    for (size_t j = 0; j < s->m; j++)
        s->weights[j] = s->weights[j] >= DBL_MIN ? 1 / s->weights[j] : 0;
}

/* Returns the distance from a root. A variable that a bound holds gets a column of zeros. */
static double linearise(struct newton *s, const double *x, const double *limits)
{
    goal_excesses(s->goal, x, s->excesses);
    take_slopes(s, x);
    double room = limits ? newton_distance(s, limits) : 0;
    for (size_t j = 0; room > 0 && j < s->m; j++)
        s->weights[j] *= fmin(room / (s->weights[j] * limits[j]), MAX_IMBALANCE);
    double distance = 0;
    for (size_t j = 0; j < s->m; j++) {
        s->distances[j] = s->weights[j] * s->excesses[j];
        distance = hypot(distance, s->distances[j]);
    }
    for (size_t i = 0; i < s->n; i++) {
        double *column = s->jacobian + i * s->m;
        double slope = 0;
        for (size_t j = 0; j < s->m; j++) {
            bool slack = j >= s->goal->relations.equalities && s->excesses[j] == 0;
            column[j] *= slack ? 0 : s->weights[j];
            slope += column[j] * s->distances[j];
        }
        if (slope != 0 && side_blocks(&s->goal->box.sides[i], x[i], slope))
            memset(column, 0, s->m * sizeof *column);
    }
    return distance;
}

/* Rotates `row` into R. Zeros are skipped, so a banded system costs only its band. */
static void absorb_row(struct newton *s, size_t end)
{
    size_t n = s->n;
    double *row = s->row;
    for (size_t i = 0; i < end; i++) {
        if (row[i] == 0)
            continue;
        double *kept = s->factor + i * (n + 1);
        double length = hypot(kept[i], row[i]);
        double cosine = kept[i] / length;
        double sine = row[i] / length;
        s->ends[i] = end = end > s->ends[i] ? end : s->ends[i];
        s->goal->spent += (double)(end - i);
        for (size_t k = i; k <= n; k = k + 1 == end ? n : k + 1) {
            double turned = cosine * kept[k] + sine * row[k];
            row[k] = cosine * row[k] - sine * kept[k];
            kept[k] = turned;
        }
    }
}

static void solve_for_step(struct newton *s, double damping)
{
    size_t n = s->n;
    memset(s->factor, 0, n * (n + 1) * sizeof *s->factor);
    for (size_t i = 0; i < n; i++) {
        s->factor[i * (n + 2)] = fmax(sqrt(damping), DBL_EPSILON * DBL_EPSILON);
        s->ends[i] = i + 1;
    }
    for (size_t j = 0; j < s->m && !watch_is_interrupted(s->watch); j++) {
        size_t end = 0;
        for (size_t i = 0; i < n; i++) {
            s->row[i] = s->jacobian[i * s->m + j];
            end = s->row[i] != 0 ? i + 1 : end;
        }
        s->row[n] = -s->distances[j];
        absorb_row(s, end);
    }
    for (size_t i = n; i-- > 0;) {
        const double *kept = s->factor + i * (n + 1);
        double rest = kept[n];
        for (size_t k = i + 1; k < s->ends[i]; k++)
            rest -= kept[k] * s->step[k];
        s->step[i] = rest / kept[i];
    }
}

/* Returns whether the trial differs from x by more than its last digits. */
static bool place_trial(struct newton *s, const double *x, double length)
{
    bool far = false;
    double least = 1e-6 * box_zoom_at(&s->goal->box, x);
    for (size_t i = 0; i < s->n; i++) {
        s->trial[i] = side_clamp(&s->goal->box.sides[i], x[i] + length * s->step[i] * s->units[i]);
        far |= fabs(s->trial[i] - x[i]) > 16 * DBL_EPSILON * (fabs(x[i]) + least * s->units[i]);
    }
    return far;
}

/* Toward a multiple root, Newton's step goes only part of the way. */
static double stretch_step(struct newton *s, double *x, double distance)
{
    double length = 1;
    for (int doublings = 0; doublings < 4; doublings++) {
        place_trial(s, x, 2 * length);
        double further = distance_at(s, s->trial);
        if (!(further < distance / 2))
            break;
        distance = further;
        length *= 2;
    }
    place_trial(s, x, length);
    memcpy(x, s->trial, s->n * sizeof *x);
    return distance;
}

/* Returns the share of the distance that was gained, or 0 if there is no more to gain. */
static double take_step(struct newton *s, double *x, double *reach)
{
    double distance = linearise(s, x, NULL);
    for (int refusals = 0; distance > 0 && refusals < MAX_REFUSALS; refusals++) {
        solve_for_step(s, distance / *reach);
        bool far = place_trial(s, x, 1);
        double left = distance_at(s, s->trial);
        if (left < distance) {
            *reach *= 16;
            left = stretch_step(s, x, left);
            return left > 0 && (far || left < distance / 2) ? 1 - left / distance : 0;
        }
        if (!far)
            break;
        *reach = fmin(*reach / 64, 1e6 * distance);
    }
    return 0;
}

void newton_solve(struct newton *s, double *x, uint64_t max_gradients)
{
    uint64_t last_gradient = s->goal->gradients + max_gradients;
    double reach = FIRST_REACH;
    int slow_steps = 0;
    for (int step = 0; s->jacobian && step < MAX_STEPS && slow_steps < MAX_SLOW_STEPS; step++) {
        double gain = take_step(s, x, &reach);
        if (gain == 0 || (step >= MIN_STEPS && s->goal->gradients >= last_gradient))
            break;
        slow_steps = gain < SLOW_GAIN ? slow_steps + 1 : 0;
    }
}

static void project(struct newton *s, double *x, const double *limits)
{
    for (int step = 0; s->jacobian && step < PROJECTING_STEPS && linearise(s, x, limits) > 0;
         step++) {
        solve_for_step(s, PROJECTING_DAMPING);
        place_trial(s, x, 1);
        memcpy(x, s->trial, s->n * sizeof *x);
    }
}

void newton_project(struct newton *s, double *x)
{
    project(s, x, NULL);
}

void newton_balance(struct newton *s, double *x, const double *limits)
{
    project(s, x, limits);
}
