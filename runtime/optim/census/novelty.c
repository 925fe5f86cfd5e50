#include "optim/census/novelty.h"

#include "optim/census/sameness.h"

#include <math.h>

#define MAX_WORK 2e7
#define MAX_SAMPLES 12
#define MIN_SAMPLES 3
#define MANY_GROUPS 64

static bool is_own_minimum(struct census *census, const double *end)
{
    struct examiner *examiner = &census->examiner;
    const struct search_goal *goal = examiner->goal;
    const double *point = examiner->spare;
    struct finding found = examine_copy(examiner, end);
    if (found.verdict != VERDICT_MINIMUM || found.on_plateau)
        return false;
    for (size_t k = 0; k < census->count; k++) {
        const double *other = census->entries[k].group->point;
        if (other != end && box_is_near(&goal->box, point, other, REFINED_NEAR) &&
            share_a_basin(examiner, other, point))
            return false;
    }
    return true;
}

double novelty_of_singles(struct census *census)
{
    const struct search_goal *goal = census->examiner.goal;
    double last_work = goal->spent + MAX_WORK;
    size_t tried = 0;
    size_t own = 0;
    for (size_t k = census->count;
         census->count > MANY_GROUPS && k-- > 0 && goal->spent < last_work;) {
        const struct group *group = census->entries[k].group;
        bool is_due = (census->count - k) * MAX_SAMPLES > tried * census->count;
        if (group->hits == 1 && is_due) {
            tried++;
            own += is_own_minimum(census, group->point);
        }
    }
    return tried >= MIN_SAMPLES ? (double)own / (double)tried : NAN;
}

double novelty_of_dropped(struct census *census)
{
    const struct search_goal *goal = census->examiner.goal;
    double last_work = goal->spent + MAX_WORK;
    size_t tried = 0;
    size_t own = 0;
    for (; tried < DROPPED_SAMPLE && tried < census->dropped_ends && goal->spent < last_work;
         tried++)
        own += is_own_minimum(census, census->last_dropped + tried * goal->point_width);
    return tried >= MIN_SAMPLES || own > 0 ? (double)own / (double)tried : NAN;
}
