/* Groups end points as they come, and keeps the best groups with their counts. */
#ifndef SCREE_OPTIM_CENSUS_H
#define SCREE_OPTIM_CENSUS_H

#include "optim/census/examine.h"

#define DROPPED_SAMPLE 8

/* To solve, a violation of 0 says that the point looks like a root. It is examined at once. */
struct end {
    const double *point;
    struct standing standing;
    enum outcome outcome;
    bool from_guess;
    bool unfinished; /* it was cut short, and is kept only if it is the best so far */
};

struct group {
    struct finding found; /* until it is examined, only the device's standing */
    enum outcome outcome;
    bool examined, from_guess;
    bool root_like;
    uint64_t hits, order;
    double radius; /* in units: end points have been this far off, and still the same */
    double point[];
};

struct census_entry {
    double key; /* close points have close keys */
    struct group *group;
};

struct census {
    struct examiner examiner;
    size_t top, capacity;
    bool top_is_given;
    struct census_entry *entries; /* by key, until ranked */
    size_t count;
    double *key_weights;
    struct standing cutoff; /* of the best group that has been dropped */
    struct standing record;
    double testing_work, testing_allowance;
    uint64_t ends;
    uint64_t dropped; /* points that may have been new: groups of one, and ends past the cutoff */
    uint64_t dropped_ends;
    double *last_dropped; /* a ring of those ends */
    size_t roots;
    double last_root_work; /* once the goal has spent this, what looks like a root must wait */
    bool best_runs_away;
};

/* False if memory ran out, as for census_add. Free it either way. */
bool census_make(struct census *census, struct search_goal *goal, struct watch *watch);
void census_free(struct census *census);
void census_clear(struct census *census);

bool census_add(struct census *census, const struct end *end);

/* Puts the best first, and ties in the order that they came. Restore the order before adding more.
 */
void census_rank(struct census *census);
void census_restore_order(struct census *census);

/* Adds the counts of `other` to `group`, and frees it. */
void group_absorb(struct group *group, struct group *other);

#endif
