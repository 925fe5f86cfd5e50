/* Decides whether two points are one minimum, or one root. */
#ifndef SCREE_OPTIM_SAMENESS_H
#define SCREE_OPTIM_SAMENESS_H

#include "optim/goal.h"

struct sameness {
    struct search_goal *goal;
    struct evaluator *rounding;
    double *between; /* room for a point */
    double work;     /* spent so far */
};

/* False if memory ran out. Free it either way. */
bool sameness_make(struct sameness *sameness, struct search_goal *goal);
void sameness_free(struct sameness *sameness);

/* `precision` is the share of each coordinate by which the points may be off. */
bool are_same(struct sameness *sameness, const double *a, const double *b, double precision);

#endif
