#include "optim/rounds/moves.h"

#include "optim/rounds/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In units. */
#define GENTLE_REACH 1e-3
#define LONGEST_REACH 0.3
#define SMALLEST_KICK 0.002
#define LARGEST_KICK 0.4

/* Powers of two by which a start's distance from its centre may differ from its scale. */
#define USUAL_SHRINK 5
#define USUAL_GROWTH 10
#define WIDEST_SHRINK 40

#define MANY_VARIABLES 8
#define STRONGEST_PENALTY 1e5 /* of a typical violation, over the spread of the objective */
#define MAX_BLOCK 4           /* variables that move together, as an atom's coordinates do */

/* Richtmyer's sequence: multiples of the square roots of the primes, modulo 1. */
bool mover_make(struct mover *mover, const struct search *search)
{
    size_t n = search->goal.box.count;
    size_t limit = (size_t)(2 * (double)n * log((double)n + 2)) + 4; /* past the nth prime */
    bool *composite = ALLOCATE(bool, limit);
    *mover = (struct mover){ .search = search, .strides = ALLOCATE(uint64_t, n) };
    bool ok = composite && mover->strides;
    for (size_t number = 2, found = 0; ok && found < n && number < limit; number++) {
        if (composite[number])
            continue;
        mover->strides[found++] = (uint64_t)ldexp(fmod(sqrt((double)number), 1), 64);
        for (size_t multiple = 2 * number; multiple < limit; multiple += number)
            composite[multiple] = true;
    }
    free(composite);
    return ok;
}

void mover_free(struct mover *mover)
{
    free(mover->strides);
}

void mover_begin(struct mover *mover, uint64_t start)
{
    mover->random = scramble(scramble(mover->search->options->seed) + start);
}

double mover_uniform(struct mover *mover)
{
    return scrambled_fraction(mover->random++);
}

size_t mover_choose(struct mover *mover, size_t count)
{
    return (size_t)(mover_uniform(mover) * (double)count);
}

static bool one_in(struct mover *mover, size_t count)
{
    return mover_choose(mover, count) == 0;
}

static double log_uniform(struct mover *mover, double least, double greatest)
{
    return scrambled_size(mover->random++, least, greatest);
}

static double reflect(const struct side *side, double x)
{
    return side_clamp(side, 2 * side_clamp(side, x) - x);
}

/* `u` places it in its range, whose width `shrink` multiplies: about 0, if the range is closed. */
static double place_in(const struct side *side, double u, double shrink)
{
    if (side->open) {
        double x = side_step(side, side->from, (2 * u - 1) * shrink * side->scale);
        return isfinite(x) ? x : side->from;
    }
    double x = (1 - u) * side->from + u * side->to;
    double centre = side->from > 0 ? side->from : side->to < 0 ? side->to : 0;
    return side_clamp(side, shrink < 1 ? centre + shrink * (x - centre) : x);
}

/* No one strength suits every problem, so starts try many, and hops keep those that did well. */
static void draw_penalties(struct mover *mover, double weakest, double *job)
{
    const struct search_goal *goal = &mover->search->goal;
    double spread = mover->search->plan.survey.spread;
    double strength = (spread > 0 ? spread : 1) * log_uniform(mover, weakest, STRONGEST_PENALTY);
    double blend = one_in(mover, 2) ? 0 : fmin(2 * mover_uniform(mover), 1);
    for (size_t j = 0; j < goal->penalty_count; j++) {
        double size =
            goal->usual_terms[j] * pow(goal->constant_terms[j] / goal->usual_terms[j], blend);
        job[goal->box.count + j] = 0;
        job[goal->box.count + goal->penalty_count + j] = strength / size / size;
    }
}

static void set_reach(const struct mover *mover, double *job, double reach)
{
    /* For Levenberg-Marquardt it is no limit, but the distance at which the damping halves a step.
     */
    bool damped = mover->search->plan.method == METHOD_LM;
    JOB_FIELD(&mover->search->goal, job, JOB_REACH) = damped ? 30 * reach : reach;
}

static double draw_shrink(struct mover *mover, bool open, bool wide)
{
    if (wide) {
        double u = mover_uniform(mover);
        double widest = mover->search->plan.f64 ? 1.5 * WIDEST_SHRINK : WIDEST_SHRINK;
        return exp2(widest * u * u * (open && one_in(mover, 2) ? 1 : -1));
    }
    return open ? exp2((USUAL_SHRINK + USUAL_GROWTH) * mover_uniform(mover) - USUAL_SHRINK) : 1;
}

/* Some starts are drawn over many scales, since a box may be far wider than its problem. */
void make_fresh_job(struct mover *mover, double *job)
{
    const struct search *search = mover->search;
    const struct box *box = &search->goal.box;
    bool wide = one_in(mover, search->goal.solve ? 4 : 6);
    bool alike = !one_in(mover, 3);
    double shared[] = { draw_shrink(mover, false, wide && search->options->method == METHOD_AUTO),
                        draw_shrink(mover, true, wide) };
    uint64_t seed = scramble(~search->options->seed);
    uint64_t number = wide ? --mover->wide : mover->fresh++;
    double zoom = INFINITY;
    bool near_one = wide && search->options->method == METHOD_AUTO && one_in(mover, 4);
    /* A long system is often a field on a grid, whose roots are smooth, and far from any noise. */
    bool level = search->goal.solve && box->count > MANY_VARIABLES && one_in(mover, 3);
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        bool shrinks = wide && (side->open || search->options->method == METHOD_AUTO);
        double shrink = alike ? shared[side->open] : draw_shrink(mover, side->open, shrinks);
        if (near_one && side->scale > exp2(WIDEST_SHRINK) && !side->open)
            shrink = shared[1] / side->scale;
        size_t axis = level ? 0 : i;
        uint64_t bits = scramble(seed + axis) + number * mover->strides[axis];
        job[i] = place_in(side, (double)(bits >> 11) * 0x1p-53, shrink);
        zoom = shrink < zoom ? shrink : zoom;
    }
    JOB_FIELD(&search->goal, job, JOB_ZOOM) = fmin(zoom, 1);
    set_reach(mover, job, log_uniform(mover, 3 * GENTLE_REACH, LONGEST_REACH));
    draw_penalties(mover, 1, job);
}

void make_job_at(struct mover *mover, const double *x, double *job)
{
    const struct search_goal *goal = &mover->search->goal;
    for (size_t i = 0; i < goal->box.count; i++)
        job[i] = isnan(x[i]) ? place_in(&goal->box.sides[i], mover_uniform(mover), 1) : x[i];
    JOB_FIELD(goal, job, JOB_ZOOM) = 1;
    set_reach(mover, job, GENTLE_REACH);
    draw_penalties(mover, STRONGEST_PENALTY / 10, job);
}

/* A few neighbouring variables: one short row of a matrix, or one to three of any others. */
struct block {
    size_t first, count;
    const struct variable *array; /* that holds the first */
    size_t row_length;
};

static struct block choose_block(struct mover *mover)
{
    const struct problem *problem = mover->search->goal.problem;
    size_t n = problem->variable_count;
    struct block block = { .first = mover_choose(mover, n), .row_length = 1 };
    block.array = &problem->variables.items[problem_variable_at(problem, (double)block.first)];
    if (block.array->rank > 1 && block.array->extent[block.array->rank - 1] <= MAX_BLOCK) {
        block.count = block.row_length = block.array->extent[block.array->rank - 1];
        block.first -= (block.first - block.array->offset) % block.count;
    } else {
        block.count = one_in(mover, 2) ? 1 : 2 + mover_choose(mover, 2);
        block.count = block.count < n - block.first ? block.count : n - block.first;
    }
    return block;
}

static void shake(struct mover *mover, double *job, size_t first, size_t count, double size)
{
    const struct search_goal *goal = &mover->search->goal;
    double zoom = JOB_FIELD(goal, job, JOB_ZOOM);
    for (size_t i = first; i < first + count; i++) {
        const struct side *side = &goal->box.sides[i];
        job[i] = reflect(side, job[i] + size * scrambled_jitter(mover->random++) *
                                            side_unit(side, job[i], zoom));
    }
}

/* Within the `index`th of `sizes` equal parts of the range, on a logarithmic scale. */
static double draw_size(struct mover *mover, int index, int sizes)
{
    return SMALLEST_KICK *
           pow(LARGEST_KICK / SMALLEST_KICK, (index + mover_uniform(mover)) / sizes);
}

static void redraw(struct mover *mover, double *job)
{
    const struct search_goal *goal = &mover->search->goal;
    struct block block = choose_block(mover);
    for (size_t i = block.first; i < block.first + block.count; i++) {
        const struct side *side = &goal->box.sides[i];
        job[i] = place_in(side, mover_uniform(mover), draw_shrink(mover, side->open, false));
    }
}

static void borrow(struct mover *mover, const double *parent, double *job)
{
    struct block block = choose_block(mover);
    size_t rows = block.array->size / block.row_length;
    size_t from = block.array->offset + block.row_length * mover_choose(mover, rows);
    memcpy(job + block.first, parent + from, block.row_length * sizeof *job);
    shake(mover, job, block.first, block.row_length, log_uniform(mover, 0.02, 0.3));
}

static void cross(struct mover *mover, const double *mate, double *job)
{
    size_t n = mover->search->goal.box.count;
    if (one_in(mover, 2)) {
        double share = mover_uniform(mover);
        for (size_t i = 0; i < n; i++)
            job[i] = mover_uniform(mover) < share ? mate[i] : job[i];
        return;
    }
    size_t first = mover_choose(mover, n);
    memcpy(job + first, mate + first, (1 + mover_choose(mover, n - first)) * sizeof *job);
}

static void add_difference(struct mover *mover, struct parents parents, double *job)
{
    const struct box *box = &mover->search->goal.box;
    double factor = one_in(mover, 2) ? 1 : 0.3 + 0.7 * mover_uniform(mover);
    for (size_t i = 0; i < box->count; i++)
        job[i] =
            reflect(&box->sides[i], job[i] + factor * (parents.mate[i] - parents.other_mate[i]));
}

/* Weights only grow in a descent, so they must shrink between descents. The multipliers stay. */
static void soften_penalties(struct mover *mover, double *job)
{
    const struct search_goal *goal = &mover->search->goal;
    double softening = log_uniform(mover, 0.3, 100);
    for (size_t j = 0; j < goal->penalty_count; j++) {
        job[goal->box.count + j] *= softening;
        job[goal->box.count + goal->penalty_count + j] /= softening;
    }
}

void make_hop(struct mover *mover, enum move move, struct parents parents, double *job)
{
    const struct search_goal *goal = &mover->search->goal;
    memcpy(job, parents.own, job_width(goal) * sizeof *job);
    double *zoom = &JOB_FIELD(goal, job, JOB_ZOOM);
    if (one_in(mover, 8))
        *zoom = one_in(mover, 2)
                    ? 1
                    : fmax(fmin(2 * box_zoom_at(&goal->box, job), 1), exp2(-WIDEST_SHRINK));

    double size = 0.05;
    if (move < MOVE_NUDGE) {
        size = draw_size(mover, (int)move - MOVE_KICK, KICK_SIZES);
        shake(mover, job, 0, goal->box.count, size);
    } else if (move < MOVE_REDRAW) {
        size = draw_size(mover, (int)move - MOVE_NUDGE, NUDGE_SIZES);
        for (size_t blocks = 1 + mover_choose(mover, 2); blocks > 0; blocks--) {
            struct block block = choose_block(mover);
            shake(mover, job, block.first, block.count, size);
        }
    } else if (move == MOVE_REDRAW) {
        redraw(mover, job);
    } else if (move == MOVE_BORROW) {
        borrow(mover, parents.own, job);
    } else if (move == MOVE_CROSS) {
        cross(mover, parents.mate, job);
    } else if (move == MOVE_DIFFERENCE) {
        add_difference(mover, parents, job);
    }
    set_reach(mover, job, size * log_uniform(mover, 0.2, 2));
    if (goal->penalty_count && move != MOVE_RESUME && one_in(mover, 3))
        draw_penalties(mover, 1, job);
    else if (goal->penalty_count && move != MOVE_RESUME)
        soften_penalties(mover, job);
}
