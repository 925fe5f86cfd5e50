#include "optim/census/settle.h"

#include "optim/census/sameness.h"

#include <math.h>
#include <stdlib.h>

/* In instructions: for the best point; for those that are to be listed; and for the rest, which
 * only add to the counts. */
#define BEST_WORK 3e9
#define LISTED_WORK 1e8
#define OTHER_WORK 4e6
#define MERGING_WORK 3e7
#define MAX_BEST_GRADIENTS 50000

/* In units. A multiple root is flat to rounding over a long way. */
#define NEAR 1e-2
#define SURELY_NEAR 1e-6
#define SAME_MINIMUM 1e-7
#define SAME_ROOT 1e-10
#define EQUAL_VALUES 1e-12

struct settling {
    struct census *census;
    size_t kept; /* the entries before this are examined, and distinct */
    double merging_work;
};

static bool are_same(struct settling *s, const struct group *a, const struct group *b)
{
    struct examiner *examiner = &s->census->examiner;
    struct search_goal *goal = examiner->goal;
    const struct box *box = &goal->box;
    if ((a->found.standing.violation > 0) != (b->found.standing.violation > 0) ||
        box_distance(&(struct box){ box->sides, 1 }, a->point, b->point) > NEAR)
        return false;
    double distance = box_distance(box, a->point, b->point);
    if (distance > NEAR)
        return false;
    if (digits_agree(box, a->point, b->point, goal->solve ? SAME_ROOT : SAME_MINIMUM))
        return true;
    if (s->merging_work > MERGING_WORK)
        return !goal->solve && distance <= SURELY_NEAR;

    double before = goal->spent;
    bool same = outranks(b->found.standing, a->found.standing)
                    ? share_a_basin(examiner, b->point, a->point)
                    : share_a_basin(examiner, a->point, b->point);
    s->merging_work += goal->spent - before;
    return same;
}

/* Returns the group that it is now part of; NULL if it proved to have no value. */
static struct group *keep(struct settling *s, struct group *group)
{
    struct census_entry *entries = s->census->entries;
    if (isnan(group->found.standing.value) || group->found.standing.value == INFINITY) {
        free(group);
        return NULL;
    }
    for (size_t k = 0; k < s->kept; k++) {
        struct group *other = entries[k].group;
        if (!are_same(s, other, group))
            continue;
        bool better = outranks(group->found.standing, other->found.standing);
        entries[k].group = better ? group : other;
        group_absorb(entries[k].group, better ? other : group);
        return entries[k].group;
    }
    return entries[s->kept++].group = group;
}

static bool is_answer(const struct group *group)
{
    return group->found.verdict == VERDICT_MINIMUM;
}

static void look_at(struct census *census, struct group *group, struct effort effort)
{
    group->found = examine(&census->examiner, group->point, group->outcome, effort);
    group->examined = true;
}

/* Returns how many that were met once are left unexamined. */
static double examine_best_first(struct settling *s, double *share_distinct)
{
    struct census *census = s->census;
    struct search_goal *goal = census->examiner.goal;
    double work = 0;
    double other_work = 0;
    double unexamined = (double)census->dropped;
    size_t answers = 0;
    size_t singles = 0;
    size_t new_singles = 0;
    for (size_t k = 0; k < census->count; k++) {
        struct group *group = census->entries[k].group;
        bool wanted = goal->solve ? k == 0 : answers <= census->top;
        bool affordable = work < LISTED_WORK && (wanted || other_work < OTHER_WORK);
        if (!group->examined && !affordable && !group->from_guess && s->kept > 0) {
            unexamined += group->hits == 1 && !goal->solve;
            free(group);
            continue;
        }
        double before = goal->spent;
        if (!group->examined)
            look_at(census, group, usual_effort(goal, wanted));
        bool single = group->hits == 1;
        size_t kept = s->kept;
        group = keep(s, group);
        bool is_new = s->kept > kept && is_answer(group);
        answers += is_new;
        singles += single;
        new_singles += single && is_new;
        work += goal->spent - before;
        other_work += wanted ? 0 : goal->spent - before;
    }
    census->count = s->kept;
    *share_distinct = goal->solve || !singles ? 1 : (double)new_singles / (double)singles;
    return unexamined;
}

/* The best may need far longer than the others were given, and may then prove to be one of them. */
static void finish_best(struct settling *s)
{
    struct census *census = s->census;
    struct search_goal *goal = census->examiner.goal;
    struct group *best = census->entries[0].group;
    if (best->found.verdict != VERDICT_UNSETTLED || !census->examiner.polish)
        return;
    struct effort effort = usual_effort(goal, true);
    effort.gradients += (uint64_t)fmin(BEST_WORK / goal->work, MAX_BEST_GRADIENTS);
    look_at(census, best, effort);
    census->entries[0] = census->entries[--s->kept];
    keep(s, best);
    census->count = s->kept;
    census_rank(census);
}

double settle_census(struct census *census)
{
    struct settling s = { .census = census };
    double share_distinct = 1;
    census_rank(census);
    double seen_once = examine_best_first(&s, &share_distinct);
    seen_once *= share_distinct;
    census_rank(census);
    if (census->count)
        finish_best(&s);
    for (size_t k = 0; k < census->count; k++)
        seen_once += is_answer(census->entries[k].group) && census->entries[k].group->hits == 1;
    return seen_once;
}

double greatest_equal_value(struct examiner *examiner, const struct group *group)
{
    struct search_goal *goal = examiner->goal;
    double value = group->found.standing.value;
    if (goal->solve)
        return INFINITY;
    return value + goal_value_noise(goal, group->point, 1e-11, examiner->scratch) +
           EQUAL_VALUES * fabs(value) + 2 * goal_rounding(goal, group->point);
}

size_t count_equals(struct census *census)
{
    double limit = greatest_equal_value(&census->examiner, census->entries[0].group);
    size_t count = 1;
    while (count < census->count && census->entries[count].group->found.standing.violation == 0 &&
           census->entries[count].group->found.standing.value <= limit)
        count++;
    return count;
}
