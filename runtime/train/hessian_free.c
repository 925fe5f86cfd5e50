#include "train/hessian_free.h"

#include "support/clock.h"
#include "train/pace.h"

#include <math.h>

#define WARM_START_DECAY 0.95
#define SAME_PHI 1e-5 /* relative */
#define SHORTENING 0.8
#define MAX_SHORTENINGS 29
#define DAMPING_FACTOR 1.5
#define POOR_RATIO 0.25
#define GOOD_RATIO 0.75
#define MAX_SLICE 12 /* iterations; those that follow the last still cost their launches */

/* A move of the weights, and the batch's loss after it. */
struct trial {
    const struct candidate *candidate;
    double length, loss;
};

static bool goes_on(struct hessian_free *method, struct hessian_free_step *step)
{
    if (step->end == STEP_TAKEN && !method->goes_on(method->context))
        step->end = STEP_ABANDONED;
    return step->end == STEP_TAKEN;
}

static bool solve(struct hessian_free *method, struct hessian_free_step *step,
                  struct conjugate_outcome *outcome, struct error *error)
{
    if (!conjugate_begin(method->solver, &step->curvature_sample, step->damping, WARM_START_DECAY,
                         error))
        return false;
    while (!outcome->has_ended && goes_on(method, step)) {
        double began = clock_seconds();
        if (!conjugate_iterate(method->solver, method->slice, outcome, error))
            return false;
        if (!outcome->has_ended && !method->keeps_slice)
            method->slice = next_slice(method->slice, clock_seconds() - began, MAX_SLICE);
    }
    return true;
}

static bool attempt(struct hessian_free *method, const struct hessian_free_step *step,
                    struct trial *trial, struct error *error)
{
    if (!conjugate_move(method->solver, trial->candidate, trial->length, error) ||
        !engine_loss(method->engine, &step->batch, false, &trial->loss, error))
        return false;
    if (!isfinite(trial->loss))
        trial->loss = INFINITY;
    return true;
}

/* Iterates that have converged are one point, and rounding would decide which has the less loss. */
static bool is_same_point(const struct candidate *earlier, const struct candidate *later)
{
    return later && fabs(earlier->phi - later->phi) < SAME_PHI * fabs(later->phi);
}

/* From the last iterate, for as long as the loss improves or is not even finite. */
static bool backtrack(struct hessian_free *method, struct hessian_free_step *step,
                      const struct conjugate_outcome *outcome, struct trial *best,
                      struct error *error)
{
    for (size_t i = outcome->count; i-- > 0 && goes_on(method, step);) {
        struct trial trial = { &outcome->candidates[i], .length = 1 };
        if (is_same_point(trial.candidate, best->candidate))
            continue;
        if (!attempt(method, step, &trial, error))
            return false;
        if (isfinite(best->loss) && trial.loss >= best->loss)
            break;
        *best = trial;
    }
    return true;
}

static bool shorten(struct hessian_free *method, struct hessian_free_step *step, struct trial *best,
                    struct error *error)
{
    for (int i = 0; i < MAX_SHORTENINGS && best->loss >= step->loss && goes_on(method, step); i++) {
        best->length *= SHORTENING;
        if (!attempt(method, step, best, error))
            return false;
    }
    return true;
}

/* Of the mean loss's change to the change that the model foretold, for the move that was made. */
static double reduction_ratio(const struct hessian_free_step *step, const struct trial *move)
{
    double slope = move->candidate->slope;
    double bend = move->candidate->phi - slope;
    double phi = move->length * (slope + move->length * bend);
    return (move->loss - step->loss) / (double)step->batch.samples / phi;
}

static double adapt_damping(double damping, double ratio)
{
    if (ratio > GOOD_RATIO)
        return fmax(damping / DAMPING_FACTOR, LEAST_DAMPING);
    return ratio >= POOR_RATIO ? damping : fmin(damping * DAMPING_FACTOR, GREATEST_DAMPING);
}

bool hessian_free_take(struct hessian_free *method, struct hessian_free_step *step,
                       struct error *error)
{
    struct conjugate_outcome outcome = { 0 };
    struct trial best = { .loss = INFINITY };
    step->end = STEP_TAKEN;
    if (!engine_loss(method->engine, &step->batch, true, &step->loss, error))
        return false;
    if (!isfinite(step->loss))
        return true;
    if (!solve(method, step, &outcome, error))
        return false;
    if (outcome.is_gradient_bad)
        step->end = STEP_BAD_GRADIENT;
    if (!backtrack(method, step, &outcome, &best, error) ||
        (best.candidate && !shorten(method, step, &best, error)))
        return false;

    bool is_accepted = step->end == STEP_TAKEN && best.candidate && best.loss < step->loss;
    if (!conjugate_move(method->solver, is_accepted ? best.candidate : NULL, best.length, error))
        return false;
    if (step->end == STEP_TAKEN && !is_accepted && outcome.has_overflowed)
        step->end = STEP_OVERFLOWED; /* which no damping cures */
    if (step->end != STEP_TAKEN)
        return true;
    /* Only more damping can make the model convex again. */
    bool is_sound = is_accepted && !outcome.is_curvature_bad;
    step->has_moved = is_accepted;
    step->is_curvature_bad = outcome.is_curvature_bad;
    step->damping = adapt_damping(step->damping, is_sound ? reduction_ratio(step, &best) : NAN);
    return conjugate_end(method->solver, is_sound, error);
}
