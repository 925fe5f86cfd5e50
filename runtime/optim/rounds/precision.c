#include "optim/rounds/precision.h"

#include "optim/rounds/job.h"

#include <math.h>

#define MAX_DOUBTS 16
#define MAX_TIES 12
#define MAX_WORK 4e7
#define FAR 1e-2 /* of the point's size */
#define LEAST_ZOOM 1e-4
#define LARGE_GAIN 100 /* noises */

bool float_overflows(struct search *search, const double *jobs, size_t count)
{
    struct search_goal *goal = &search->goal;
    int doubts = 0;
    int defined = 0;
    for (size_t k = 0; k < count && doubts < MAX_DOUBTS; k++, jobs += job_width(goal)) {
        if (isfinite(JOB_FIELD(goal, jobs, JOB_VALUE)))
            continue;
        /* A value that is merely too high for f32 is no loss. */
        double value = goal_value(goal, jobs);
        doubts++;
        defined +=
            isfinite(value) && value <= search->plan.survey.middle + search->plan.survey.spread;
    }
    return 8 * defined > doubts;
}

/* Whether many minima are level in f32, and differ in f64. A few can all be refined. */
static bool hides_differences(struct search *search, double best, double noise)
{
    struct census *census = &search->census;
    const double *room = census->examiner.spare; /* holds the best, refined */
    struct search_goal *goal = &search->goal;
    double level = census->entries[0].group->found.standing.value + noise;
    if (census->count <= MAX_TIES || census->entries[MAX_TIES].group->found.standing.value > level)
        return false;
    double doubt = 1e-11 * fabs(best) + 4 * goal_rounding(goal, room) +
                   goal_value_noise(goal, room, 1e-9, census->examiner.scratch);
    double last_work = goal->spent + MAX_WORK;
    int differing = 0;
    for (size_t k = MAX_TIES; k > 0 && goal->spent < last_work; k -= 3) {
        struct finding found = examine_copy(&census->examiner, census->entries[k].group->point);
        differing += found.verdict == VERDICT_MINIMUM && fabs(found.standing.value - best) > doubt;
    }
    return differing > 1;
}

/* Whether the best points are NaN in f64, as they may be on the edge of a domain. */
static bool is_outside_domain(struct search *search)
{
    const struct census *census = &search->census;
    for (size_t k = 0; k < census->count && k < 3; k++)
        if (isnan(goal_value(&search->goal, census->entries[k].group->point)))
            return true;
    return false;
}

enum float_verdict judge_float(struct search *search, double noise, bool unsettled)
{
    const double *room = search->census.examiner.spare;
    struct census *census = &search->census;
    const struct box *box = &search->goal.box;
    if (census->count == 0)
        return FLOAT_SUFFICES;
    census_rank(census);
    if (is_outside_domain(search)) {
        census_restore_order(census);
        return FLOAT_FALLS_SHORT;
    }
    const struct group *best = census->entries[0].group;
    struct finding found = examine_copy(&census->examiner, best->point);
    double gain = fabs(best->found.standing.value - found.standing.value);
    bool moved =
        !box_is_near(box, room, best->point, FAR * fmax(box_zoom_at(box, room), LEAST_ZOOM));
    bool stalled = best->outcome == OUTCOME_CONVERGED &&
                   ((moved && !(gain <= LARGE_GAIN * noise)) || (unsettled && gain > 2 * noise));
    enum float_verdict verdict = FLOAT_SUFFICES;
    if (found.verdict == VERDICT_UNBOUNDED)
        verdict = FLOAT_UNBOUNDED;
    else if (stalled || (found.verdict == VERDICT_MINIMUM &&
                         hides_differences(search, found.standing.value, noise)))
        verdict = FLOAT_FALLS_SHORT;
    census_restore_order(census);
    return verdict;
}
