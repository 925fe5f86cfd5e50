/* Decides whether a point is a root, or is feasible, in terms that do not depend on how an equation
 * or a constraint is scaled. */
#ifndef SCREE_OPTIM_RELATION_TEST_H
#define SCREE_OPTIM_RELATION_TEST_H

#include "optim/goal.h"

struct relation_test {
    struct search_goal *goal;
    double relative; /* a coordinate may be off by this share of itself, */
    double *floors;  /* plus this */
    struct formula uncertainty, rounding;
    double *constants; /* each relation's terms at the origin */
    bool *may_vanish;  /* for each relation: it can truly be 0 over a region */

    double *excesses, *limits; /* at the point last tested */
    double *nearby, *nearby_rounding, *moved;
    bool *suspect;
};

/* `floor` is a share of each variable's scale. False if memory ran out. Free it either way. */
bool relation_test_make(struct relation_test *test, struct search_goal *goal, double relative,
                        double floor);
void relation_test_free(struct relation_test *test);

/* Whether each excess is within its limit, which is what the last digits would explain. */
bool meets_each(struct relation_test *test, const double *x);

bool is_root(struct relation_test *test, const double *x);

/* The greatest miss of a constraint, relative to its constant; 0 if x is feasible. */
double infeasibility(struct relation_test *test, const double *x);

/* Which constraint that is. */
size_t worst_relation(struct relation_test *test, const double *x);

/* Whether x meets the constraints to within rounding, even if that swallows their constants. */
bool seems_feasible_far_out(struct relation_test *test, const double *x);

/* Whether some relation is further from being met at `between` than at both a and b. */
bool misses_more_between(struct relation_test *test, const double *a, const double *between,
                         const double *b);

#endif
