#include "optim/census/settle.h"

#include "optim/census/novelty.h"
#include "optim/census/sameness.h"

#include <math.h>
#include <stdlib.h>

/* The host's work: for the points that are to be listed; for the rest, which only add to the
 * counts; and for merging. */
#define LISTED_WORK 2e8
#define OTHER_WORK 8e6
#define MERGING_WORK 3e7
#define MAX_BARREN 3
#define MAX_COMPARED 2000

#define SURELY_NEAR 1e-6 /* in units */
#define SAME_MINIMUM 1e-7
#define LAST_DIGITS 1e-13
#define EQUAL_VALUES 1e-12

struct settling {
    struct census *census;
    size_t kept; /* the entries before this are examined, and distinct */
    double work, merging_work;
    double barren_work; /* on groups that added nothing to the list */
    size_t barren;      /* such groups in a row */
    size_t answers, singles, new_singles;
};

static bool are_same(struct settling *s, const struct group *a, const struct group *b)
{
    struct examiner *examiner = &s->census->examiner;
    struct search_goal *goal = examiner->goal;
    const struct box *box = &goal->box;
    if ((a->found.standing.violation > 0) != (b->found.standing.violation > 0))
        return false;
    double distance = box_distance(box, a->point, b->point, REFINED_NEAR);
    if (distance > REFINED_NEAR)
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

/* Adds the group to those kept, or joins it to one, or drops it if it has no value. */
static void keep(struct settling *s, struct group *group)
{
    struct census_entry *entries = s->census->entries;
    if (isnan(group->found.standing.value) || group->found.standing.value == INFINITY) {
        free(group);
        return;
    }
    /* Roots were compared with their neighbours as they came. */
    bool is_known_apart = group->root_like && s->kept > MAX_COMPARED;
    for (size_t k = 0; !is_known_apart && k < s->kept; k++) {
        struct group *other = entries[k].group;
        if (!are_same(s, other, group))
            continue;
        /* The earlier had the thorough look, so a gain in the last digits is not enough. */
        struct standing to_beat = other->found.standing;
        to_beat.value -= LAST_DIGITS * fabs(to_beat.value);
        bool better = outranks(group->found.standing, to_beat);
        entries[k].group = better ? group : other;
        group_absorb(entries[k].group, better ? other : group);
        return;
    }
    entries[s->kept++].group = group;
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

/* Joins the group to the nearest lower minimum, if the way there is downhill. */
static bool slide_away(struct settling *s, struct group *group)
{
    struct examiner *examiner = &s->census->examiner;
    struct group *nearest = NULL;
    double least = INFINITY;
    for (size_t k = 0; (examiner->polish || examiner->goal->penalty_count) &&
                       !examiner->goal->solve && k < s->kept;
         k++) {
        struct group *other = s->census->entries[k].group;
        double distance = box_distance(&examiner->goal->box, other->point, group->point, least);
        if (is_answer(other) && distance < least) {
            nearest = other;
            least = distance;
        }
    }
    if (!nearest || !slides_toward(examiner, nearest->point, group->point))
        return false;
    group_absorb(nearest, group);
    return true;
}

static bool is_affordable(const struct settling *s, const struct group *group)
{
    if (group->examined || group->from_guess || s->kept == 0)
        return true;
    bool listed = !s->census->examiner.goal->solve && s->answers <= s->census->top;
    bool promising = listed && (group->hits > 2 || s->barren < MAX_BARREN);
    return s->work < LISTED_WORK && (promising || s->barren_work < OTHER_WORK);
}

/* Only a point that is new, and is to be listed, gets the thorough look. */
static void settle_group(struct settling *s, struct group *group)
{
    struct census *census = s->census;
    struct search_goal *goal = census->examiner.goal;
    double before = goal->spent;
    bool single = group->hits == 1;
    bool fresh = !group->examined;
    size_t kept = s->kept;
    if (!fresh) {
        keep(s, group);
    } else if (!slide_away(s, group)) {
        look_at(census, group, usual_effort(goal, false));
        if (!slide_away(s, group))
            keep(s, group);
    }
    if (fresh && !goal->solve && s->kept > kept && is_answer(group) && s->answers < census->top) {
        look_at(census, group, usual_effort(goal, true));
        s->kept--;
        keep(s, group);
    }

    bool is_new = s->kept > kept && is_answer(group) && !group->found.on_plateau;
    s->answers += is_new;
    s->singles += single;
    s->new_singles += single && is_new;
    s->work += goal->spent - before;
    bool pays = is_new && (goal->solve || s->answers <= census->top);
    s->barren = pays ? 0 : s->barren + 1;
    s->barren_work += pays ? 0 : goal->spent - before;
}

/* Returns about how many minima that were met once are left unexamined. */
static double examine_best_first(struct settling *s)
{
    struct census *census = s->census;
    bool solve = census->examiner.goal->solve;
    double unexamined = 0;
    double share = solve ? 1 : novelty_of_singles(census);
    double dropped_share = solve ? 1 : novelty_of_dropped(census);
    for (size_t k = 0; k < census->count; k++) {
        struct group *group = census->entries[k].group;
        if (is_affordable(s, group)) {
            settle_group(s, group);
        } else {
            unexamined += group->hits == 1 && !solve;
            free(group);
        }
    }
    census->count = s->kept;
    if (isnan(share))
        share = !s->singles || s->answers > census->top
                    ? 1
                    : (double)s->new_singles / (double)s->singles;
    return unexamined * share +
           (double)census->dropped * (isnan(dropped_share) ? share : dropped_share);
}

/* The best may need far longer than the others were given, and may then prove to be one of them. */
static void finish_best(struct settling *s)
{
    struct census *census = s->census;
    struct group *best = census->entries[0].group;
    if (best->found.verdict != VERDICT_UNSETTLED || !census->examiner.polish)
        return;
    look_at(census, best, best_effort(census->examiner.goal));
    census->entries[0] = census->entries[--s->kept];
    keep(s, best);
    census->count = s->kept;
    census_rank(census);
}

double settle_census(struct census *census)
{
    struct settling s = { .census = census };
    census_rank(census);
    double seen_once = examine_best_first(&s);
    census_rank(census);
    if (census->count)
        finish_best(&s);
    for (size_t k = 0; k < census->count; k++)
        seen_once += is_answer(census->entries[k].group) &&
                     !census->entries[k].group->found.on_plateau &&
                     census->entries[k].group->hits == 1;
    return seen_once;
}

double greatest_equal_value(struct examiner *examiner, const struct group *group)
{
    struct search_goal *goal = examiner->goal;
    double value = group->found.standing.value;
    if (goal->solve)
        return INFINITY;
    return value + goal_value_noise(goal, group->point, 1e-11, examiner->scratch) +
           EQUAL_VALUES * fabs(value) + 2 * goal_point_rounding(goal, group->point);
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
