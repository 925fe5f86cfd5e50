#include "optim/census/census.h"

#include "optim/census/sameness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_MINIMA 10
#define DEFAULT_ROOTS 1000
#define MAX_GROUPS 2048 /* more, if more points are to be listed */
#define MIN_GROUPS 32
#define MAX_KEPT_REALS ((size_t)1 << 21)
#define MAX_TOP ((size_t)1 << 22)

#define NEAR 1e-3 /* in units */
#define MAX_NEIGHBOURS 12
#define SAME_END 1e-5
#define LAST_DIGITS 1e-13

/* The host's work, for looking between points. Past that, those that are near and level are one. */
#define FIRST_TESTING 5e6
#define TESTING_PER_END 100

bool census_make(struct census *census, struct search_goal *goal, struct watch *watch)
{
    size_t n = goal->box.count;
    size_t top = watch->options->top < MAX_TOP ? watch->options->top : MAX_TOP;
    *census = (struct census){ .top = top           ? top
                                      : goal->solve ? DEFAULT_ROOTS
                                                    : DEFAULT_MINIMA,
                               .top_is_given = top > 0,
                               .capacity = MAX_GROUPS };
    while (census->capacity > MIN_GROUPS && census->capacity * goal->point_width > MAX_KEPT_REALS)
        census->capacity /= 2;
    if (census->capacity < 2 * (census->top + 2))
        census->capacity = 2 * (census->top + 2);
    census->entries = ALLOCATE(struct census_entry, census->capacity);
    census->key_weights = ALLOCATE(double, n);
    census->last_dropped = allocate(DROPPED_SAMPLE, goal->point_width * sizeof(double));
    for (size_t i = 0; census->key_weights && i < n; i++)
        census->key_weights[i] = (0.5 + scrambled_fraction(i)) / sqrt((double)n);
    census_clear(census);
    return census->entries && census->key_weights && census->last_dropped &&
           examiner_make(&census->examiner, goal, watch);
}

void census_clear(struct census *census)
{
    while (census->count)
        free(census->entries[--census->count].group);
    census->cutoff = census->record = (struct standing){ INFINITY, INFINITY };
    census->testing_work = 0;
    census->testing_allowance = FIRST_TESTING;
    census->ends = census->dropped = census->dropped_ends = census->roots = 0;
}

void census_free(struct census *census)
{
    census_clear(census);
    examiner_free(&census->examiner);
    free(census->entries);
    free(census->key_weights);
    free(census->last_dropped);
}

static int compare_standings(const void *left, const void *right)
{
    const struct group *a = ((const struct census_entry *)left)->group;
    const struct group *b = ((const struct census_entry *)right)->group;
    int worse = outranks(b->found.standing, a->found.standing) -
                outranks(a->found.standing, b->found.standing);
    return worse ? worse : (a->order > b->order) - (a->order < b->order);
}

static int compare_keys(const void *left, const void *right)
{
    const struct census_entry *a = left;
    const struct census_entry *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : compare_standings(a, b);
}

void census_rank(struct census *census)
{
    qsort(census->entries, census->count, sizeof *census->entries, compare_standings);
}

void census_restore_order(struct census *census)
{
    qsort(census->entries, census->count, sizeof *census->entries, compare_keys);
}

void group_absorb(struct group *group, struct group *other)
{
    group->hits += other->hits;
    group->from_guess |= other->from_guess;
    if (other->outcome == OUTCOME_CONVERGED)
        group->outcome = OUTCOME_CONVERGED;
    if (group->found.verdict == VERDICT_UNSETTLED && other->found.verdict == VERDICT_MINIMUM)
        group->found.verdict = VERDICT_MINIMUM;
    free(other);
}

static void drop_worse_half(struct census *census)
{
    census_rank(census);
    size_t kept = census->capacity / 2;
    census->cutoff = census->entries[kept].group->found.standing;
    for (size_t k = kept; k < census->count; k++) {
        struct census_entry entry = census->entries[k];
        if (entry.group->from_guess) {
            census->entries[kept++] = entry;
            continue;
        }
        census->dropped += entry.group->hits == 1 && !census->examiner.goal->solve;
        free(entry.group);
    }
    census->count = kept;
    census_restore_order(census);
}

static double key_of(const struct census *census, const double *x)
{
    const struct box *box = &census->examiner.goal->box;
    double key = 0;
    for (size_t i = 0; i < box->count; i++) {
        double place = (x[i] - box->sides[i].from) / box->sides[i].scale;
        key += census->key_weights[i] * (box->sides[i].open ? asinh(place) : place);
    }
    return isnan(key) ? 0 : key;
}

static size_t place_of(const struct census *census, double key)
{
    size_t low = 0;
    for (size_t high = census->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (census->entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum kind { ORDINARY, ROOT_LIKE, ROOT };

/* Of those within NEAR, looking outward from the key's place. */
static struct group *find_nearest(const struct census *census, const double *x, enum kind kind,
                                  double *distance)
{
    const struct box *box = &census->examiner.goal->box;
    double key = key_of(census, x);
    size_t place = place_of(census, key);
    struct group *nearest = NULL;
    *distance = NEAR;
    for (int side = 0; side < 2; side++) {
        for (size_t step = 0, seen = 0; seen < MAX_NEIGHBOURS; step++) {
            size_t k = side ? place + step : place - step - 1;
            if (k >= census->count || fabs(census->entries[k].key - key) > NEAR)
                break;
            struct group *group = census->entries[k].group;
            if (group->root_like != (kind != ORDINARY) || (kind == ROOT && !group->examined))
                continue;
            seen++;
            double apart = box_distance(box, group->point, x, *distance);
            if (isfinite(apart)) {
                nearest = group;
                *distance = apart;
            }
        }
    }
    return nearest;
}

/* An end that stopped short of a root may lie beyond another, which its radius would then hide. */
static bool is_at_root(struct census *census, const struct group *root, const double *x,
                       double distance)
{
    return distance <= LAST_DIGITS * box_zoom_at(&census->examiner.goal->box, root->point) ||
           is_root(&census->examiner.test, x);
}

/* Most end points fall where others have, within a radius that spares them the test. */
static struct group *find_same(struct census *census, const struct end *end, enum kind kind)
{
    bool root_like = kind != ORDINARY;
    double distance = 0;
    struct group *group = find_nearest(census, end->point, kind, &distance);
    if (!group)
        return NULL;
    double value = group->found.standing.value;
    bool lower = !root_like && end->standing.value < value - SAME_END * fabs(value);
    if ((distance <= group->radius && !lower) ||
        digits_agree(&census->examiner.goal->box, group->point, end->point,
                     root_like ? SAME_ROOT : SAME_END))
        return group;
    if (!root_like && census->testing_work > census->testing_allowance)
        return lower || end->standing.value > value + SAME_END * fabs(value) ? NULL : group;

    double before = census->examiner.goal->spent;
    bool same = lower ? share_a_basin(&census->examiner, end->point, group->point)
                      : share_a_basin(&census->examiner, group->point, end->point);
    census->testing_work += census->examiner.goal->spent - before;
    if (!same)
        return NULL;
    if (end->outcome == OUTCOME_CONVERGED && group->outcome == OUTCOME_CONVERGED &&
        (!group->examined || is_at_root(census, group, end->point, distance)))
        group->radius = fmax(group->radius, distance);
    return group;
}

static void join(const struct census *census, struct group *group, const struct end *end)
{
    group->hits++;
    group->from_guess |= end->from_guess;
    if (!group->examined && outranks(end->standing, group->found.standing)) {
        memcpy(group->point, end->point, census->examiner.goal->point_width * sizeof *end->point);
        group->found.standing = end->standing;
        group->outcome = group->outcome == OUTCOME_CONVERGED ? group->outcome : end->outcome;
    }
    if (end->outcome == OUTCOME_CONVERGED)
        group->outcome = OUTCOME_CONVERGED;
}

static struct group *make_group(const struct census *census, const struct end *end)
{
    size_t bytes = census->examiner.goal->point_width * sizeof *end->point;
    struct group *group = allocate(1, sizeof *group + bytes);
    if (!group)
        return NULL;
    *group = (struct group){ .found.standing = end->standing,
                             .outcome = end->outcome,
                             .from_guess = end->from_guess,
                             .hits = 1,
                             .order = census->ends };
    memcpy(group->point, end->point, bytes);
    return group;
}

static void insert(struct census *census, struct group *group)
{
    if (census->count == census->capacity)
        drop_worse_half(census);
    double key = key_of(census, group->point);
    size_t place = place_of(census, key);
    memmove(census->entries + place + 1, census->entries + place,
            (census->count++ - place) * sizeof *census->entries);
    census->entries[place] = (struct census_entry){ key, group };
}

/* What proves to be no root stays where it was, so that its like is known again. */
static bool add_root_like(struct census *census, const struct end *end)
{
    struct examiner *examiner = &census->examiner;
    struct group *same = find_same(census, end, ROOT);
    same = same ? same : find_same(census, end, ROOT_LIKE);
    if (same && (same->examined || !(end->standing.value < same->found.standing.value / 4))) {
        same->hits++;
        same->from_guess |= end->from_guess;
        return true;
    }
    if (census->roots > census->top) {
        census->dropped++;
        return true;
    }
    struct group *group = make_group(census, end);
    if (!group)
        return false;
    group->root_like = true;
    group->found =
        examine(examiner, group->point, end->outcome, usual_effort(examiner->goal, false));
    group->examined = group->found.verdict == VERDICT_MINIMUM;
    if (!group->examined) {
        memcpy(group->point, end->point, examiner->goal->point_width * sizeof *end->point);
        group->found.standing.value = end->standing.value;
    }
    struct end refined = { group->point, group->found.standing, end->outcome, false, false };
    same = group->examined ? find_same(census, &refined, ROOT) : NULL;
    if (same) {
        group_absorb(same, group);
        return true;
    }
    census->roots += group->examined;
    insert(census, group);
    return true;
}

static void drop_end(struct census *census, const struct end *end)
{
    size_t width = census->examiner.goal->point_width;
    census->dropped++;
    memcpy(census->last_dropped + census->dropped_ends++ % DROPPED_SAMPLE * width, end->point,
           width * sizeof *end->point);
}

static bool can_afford_root(struct census *census)
{
    struct examiner *examiner = &census->examiner;
    return examiner->goal->spent < census->last_root_work &&
           !(census->roots && watch_says_stop(examiner->watch));
}

bool census_add(struct census *census, const struct end *end)
{
    if (isnan(end->standing.value) || isnan(end->standing.violation))
        return true;
    census->ends++;
    census->testing_allowance += TESTING_PER_END;
    struct end doubted = *end;
    if (census->examiner.goal->solve && end->standing.violation == 0) {
        if (can_afford_root(census))
            return add_root_like(census, end);
        doubted.standing.violation = 1;
        end = &doubted;
    }
    bool is_record = outranks(end->standing, census->record);
    census->record = is_record ? end->standing : census->record;
    if (end->unfinished && !is_record && !end->from_guess)
        return true;
    if (!outranks(end->standing, census->cutoff) && !end->from_guess) {
        if (!census->examiner.goal->solve)
            drop_end(census, end);
        return true;
    }
    struct group *group = find_same(census, end, ORDINARY);
    if (group) {
        join(census, group, end);
        return true;
    }
    group = make_group(census, end);
    if (group)
        insert(census, group);
    return group != NULL;
}
