#include "optim/census/sameness.h"

#include <math.h>
#include <string.h>

#define CONSTRAINED_NEAR 1e-4 /* in units: an end point's gap can outweigh a ridge so short */
#define STRAIGHT 0.05

bool digits_agree(const struct box *box, const double *a, const double *b, double precision)
{
    for (size_t i = 0; i < box->count; i++)
        if (!(fabs(a[i] - b[i]) <= precision * side_unit(&box->sides[i], a[i], 0)))
            return false;
    return true;
}

static double *place_between(struct examiner *e, const double *better, const double *worse,
                             double share)
{
    for (size_t i = 0; i < e->goal->box.count; i++)
        e->scratch[i] = worse[i] + share * (better[i] - worse[i]);
    return e->scratch;
}

/* Moves the point between onto the relations. False if that is more than `slack` of the way apart.
 */
static bool land_between(struct examiner *e, const double *better, const double *worse,
                         double share, double slack)
{
    const struct box *box = &e->goal->box;
    double *before =
        memcpy(e->third, place_between(e, better, worse, share), box->count * sizeof *before);
    newton_project(e->newton, e->scratch);
    return box_is_near(box, before, e->scratch, slack * box_distance(box, better, worse, INFINITY));
}

/* A chord leaves a curved constraint, so the way follows that. NaN where it cannot. */
static double value_between(struct examiner *e, const double *better, const double *worse,
                            double share)
{
    if (!e->goal->penalty_count)
        return goal_value(e->goal, place_between(e, better, worse, share));
    bool lands = land_between(e, better, worse, share, fmin(share, 0.2) + 1e-6) &&
                 infeasibility(&e->test, e->scratch) == 0;
    return lands ? goal_value(e->goal, e->scratch) : NAN;
}

bool slides_toward(struct examiner *e, const double *better, const double *worse)
{
    static const double shares[] = { 0.8,  0.6,  0.381966, 0.2,  0.1,  0.03,
                                     1e-2, 1e-3, 1e-4,     1e-5, 1e-7, 0 };
    double last = goal_value(e->goal, better);
    double rounding = NAN;
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        double value = value_between(e, better, worse, shares[k]);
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

/* Where curves touch, rounding lets a short arc of both pass as roots. */
static bool is_one_root(struct examiner *e, const double *better, const double *worse, double share)
{
    if (!misses_more_between(&e->test, better, place_between(e, better, worse, share), worse))
        return true;
    const struct search_goal *goal = e->goal;
    if (goal->box.count == 1 || goal->relations.equalities < goal->box.count)
        return false;
    if (!e->polish)
        return meets_each(&e->test, e->scratch);
    return newton_fits(goal) && land_between(e, better, worse, share, STRAIGHT * share) &&
           is_within_noise(e, e->scratch);
}

bool share_a_basin(struct examiner *e, const double *better, const double *worse)
{
    /* Off centre, since a third root often lies halfway; and close, to see a shallow dip. */
    static const double shares[] = { 0.381966, 0.05, 0.001 };
    struct search_goal *goal = e->goal;
    const struct box *box = &goal->box;
    if (goal->solve)
        return is_one_root(e, better, worse, shares[0]) && is_one_root(e, better, worse, shares[1]);
    if (goal->penalty_count &&
        box_is_near(box, better, worse,
                    CONSTRAINED_NEAR * fmax(box_zoom_at(box, better), CONSTRAINED_NEAR)))
        return true;

    double highest = fmax(goal_value(goal, better), goal_value(goal, worse));
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        double rise = value_between(e, better, worse, shares[k]) - highest;
        if (isnan(rise) ? goal->penalty_count > 0
                        : rise > 0 && rise > 2 * goal_rounding(goal, e->scratch))
            return false;
    }
    return true;
}
