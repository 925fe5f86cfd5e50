#include "optim/census/horizon.h"

#include <math.h>
#include <string.h>

#define TRIES 24
#define CONSTRAINED_TRIES 2

/* Scales one variable's distance from its centre, or all (SIZE_MAX) that have no bound their way.
 */
static bool stretch(struct examiner *e, const double *x, size_t which, double factor)
{
    const struct box *box = &e->goal->box;
    bool moved = false;
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double centre = side_clamp(side, 0);
        bool free = (which == i || which == SIZE_MAX) && x[i] != centre &&
                    isinf(x[i] > centre ? side->upper : side->lower);
        e->scratch[i] = free ? centre + factor * (x[i] - centre) : x[i];
        moved |= free;
    }
    return moved;
}

static bool is_no_worse(struct examiner *e, double limit)
{
    return goal_value(e->goal, e->scratch) <= limit &&
           (!e->goal->penalty_count || infeasibility(&e->test, e->scratch) == 0);
}

bool runs_away(struct examiner *e, const double *x, double value)
{
    enum { MAX_AXES = 32 };
    size_t axes = e->goal->box.count <= MAX_AXES ? e->goal->box.count : 0;
    double limit = NAN;
    for (size_t k = 0; !e->piecewise && k <= axes; k++) {
        size_t which = k < axes ? k : SIZE_MAX;
        if (!stretch(e, x, which, 1.37))
            continue;
        limit = isnan(limit) ? value + 2 * goal_point_rounding(e->goal, x) : limit;
        if (!is_no_worse(e, limit) || !stretch(e, x, which, 2.9) || !is_no_worse(e, limit))
            continue;
        for (int power = 1; power <= 512; power *= 2) {
            stretch(e, x, which, pow(0.3, power));
            if (goal_value(e->goal, e->scratch) > limit + 1e-9 * fabs(limit))
                return true;
        }
    }
    return false;
}

bool has_levelled_off(struct examiner *e, const double *x, double value)
{
    if (!stretch(e, x, SIZE_MAX, 1e-25))
        return false;
    double last_gain = goal_value(e->goal, e->scratch) - value;
    stretch(e, x, SIZE_MAX, 1e-75);
    return isfinite(last_gain) && last_gain < 1e-6 * (goal_value(e->goal, e->scratch) - value);
}

bool falls_far_out(struct examiner *e, double *x, double value)
{
    bool constrained = e->goal->penalty_count > 0;
    for (uint64_t k = 0; k < (constrained ? CONSTRAINED_TRIES : TRIES); k++) {
        if (!stretch(e, x, SIZE_MAX, 1e40 * pow(1e40, scrambled_fraction(k))))
            return false;
        if (constrained)
            newton_solve(e->newton, e->scratch, 0);
        double far = goal_value(e->goal, e->scratch);
        if (far < value - 1e20 * fabs(value) - 1 && far < -4 * goal_rounding(e->goal, e->scratch) &&
            (!constrained || seems_feasible_far_out(&e->test, e->scratch))) {
            memcpy(x, e->scratch, e->goal->box.count * sizeof *x);
            return true;
        }
    }
    return false;
}
