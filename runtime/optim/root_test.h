/* Decides whether a point is a root, in terms that do not depend on an equation's scale. */
#ifndef SCREE_OPTIM_ROOT_TEST_H
#define SCREE_OPTIM_ROOT_TEST_H

#include "optim/goal.h"

struct root_test {
    struct search_goal *goal;
    double relative;  /* a root's coordinate may be off by this share of itself, */
    double *floors;   /* plus this */
    double *gradient; /* room for one */
    struct evaluator *counts, *rounding;
};

/* False if memory ran out. Free it either way. */
bool root_test_make(struct root_test *test, struct search_goal *goal, double relative);
void root_test_free(struct root_test *test);

bool is_root(const struct root_test *test, const double *x);

#endif
