#include "optim/census/sameness.h"

#include <math.h>

/* In units. A line between two points leaves a curved constraint, so it says nothing there. */
#define CONSTRAINED_NEAR 1e-4

bool digits_agree(const struct box *box, const double *a, const double *b, double precision)
{
    for (size_t i = 0; i < box->count; i++)
        if (!(fabs(a[i] - b[i]) <= precision * side_unit(&box->sides[i], a[i], 0)))
            return false;
    return true;
}

static const double *place_between(struct examiner *e, const double *better, const double *worse,
                                   double share)
{
    for (size_t i = 0; i < e->goal->box.count; i++)
        e->scratch[i] = worse[i] + share * (better[i] - worse[i]);
    return e->scratch;
}

bool slides_toward(struct examiner *e, const double *better, const double *worse)
{
    static const double shares[] = { 0.8,  0.6,  0.381966, 0.2,  0.1,  0.03,
                                     1e-2, 1e-3, 1e-4,     1e-5, 1e-7, 0 };
    if (e->goal->relations.size)
        return false;
    double last = goal_value(e->goal, better);
    double rounding = NAN;
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        double value = goal_value(e->goal, place_between(e, better, worse, shares[k]));
        bool must_rise = shares[k] >= 1e-3;
        if (must_rise && !(value > last))
            return false;
        rounding = isnan(rounding) && value < last ? 2 * goal_rounding(e->goal, worse) : rounding;
        if (!(value >= last) && !(value >= last - rounding))
            return false;
        last = value;
    }
    return true;
}

bool share_a_basin(struct examiner *e, const double *better, const double *worse)
{
    /* Off centre, since a third root often lies halfway; and close, to see a shallow dip. */
    static const double shares[] = { 0.381966, 0.05, 0.001 };
    struct search_goal *goal = e->goal;
    const struct box *box = &goal->box;
    if (goal->penalty_count)
        return box_is_near(box, better, worse,
                           CONSTRAINED_NEAR * fmax(box_zoom_at(box, better), CONSTRAINED_NEAR));

    double highest = goal->solve ? NAN : fmax(goal_value(goal, better), goal_value(goal, worse));
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        const double *between = place_between(e, better, worse, shares[k]);
        if (goal->solve) {
            if (misses_more_between(&e->test, better, between, worse))
                return false;
            continue;
        }
        double rise = goal_value(goal, between) - highest;
        if (rise > 0 && rise > 2 * goal_rounding(goal, between))
            return false;
    }
    return true;
}
