/* Small populations of end points, each of which improves by hops without regard to the others. One
 * that stops improving begins afresh. So when many reach the same value, they are so many separate
 * witnesses that it is the least. The first tribe is the exception: it collects the others' best.
 */
#ifndef SCREE_OPTIM_TRIBES_H
#define SCREE_OPTIM_TRIBES_H

#include "optim/rounds/moves.h"

#define MAX_MEMBERS 6

struct tribe {
    double *members[MAX_MEMBERS]; /* jobs that have ended, best first */
    size_t count;
    uint64_t age, last_gain; /* in descents */
    bool has_voted;          /* for the present best */
};

/* How a job of the present round was made. */
struct birth {
    enum move move;
    struct standing parent;
};

/* How the tribes have fared against the present best. */
struct poll {
    uint64_t votes;              /* those that reached it */
    uint64_t dissents;           /* those that gave up short of it */
    uint64_t fresh, fresh_votes; /* fresh starts that converged; and that did so there */
    bool is_infeasible;
    bool is_certain; /* the formula can be no lower, as where a sum of squares is 0 */
};

struct tribes {
    struct search *search;
    struct mover *mover;
    struct tribe *all;
    size_t count;
    double *rows;
    struct birth *births;
    double successes[MOVE_COUNT], costs[MOVE_COUNT]; /* of each move, lately */
    double shares[MOVE_COUNT];

    struct standing record; /* the best, when it last gained */
    bool has_record;
    double noise; /* values that differ by no more are the same */
    struct poll poll;
    uint64_t retired;
};

/* For rounds of up to `jobs`. False if memory ran out. Free it either way. */
bool tribes_make(struct tribes *tribes, struct search *search, struct mover *mover, size_t count,
                 size_t jobs);
void tribes_free(struct tribes *tribes);

/* The best end so far, or NULL. */
const double *tribes_best(const struct tribes *tribes);

/* Makes job k of a round, or takes its end. `is_new_root` earns it a place whatever its value. */
void tribes_propose(struct tribes *tribes, size_t k, double *job);
void tribes_absorb(struct tribes *tribes, size_t k, const double *job, bool is_new_root);

/* Ends a round. Returns whether the best improved by more than noise. */
bool tribes_review(struct tribes *tribes, double tolerance);

#endif
