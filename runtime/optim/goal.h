/* What a search minimises, evaluated on the host in f64. */
#ifndef SCREE_OPTIM_GOAL_H
#define SCREE_OPTIM_GOAL_H

#include "ir/evaluate.h"
#include "optim/box.h"

struct search_goal {
    struct problem *problem;
    struct box box;
    node_id objective; /* to be minimised */
    double sign;       /* turns its value into the user's */
    bool solve;

    struct evaluator *value, *gradient;
    double work;        /* about how many instructions a gradient takes */
    uint64_t gradients; /* computed so far */
};

/* Fails where the problem has no such goal. Free it either way. */
bool goal_make(struct search_goal *goal, struct problem *problem, bool solve, double start_low,
               double start_high, struct error *error);
void goal_free(struct search_goal *goal);

double goal_value(struct search_goal *goal, const double *x);

/* Returns the value. */
double goal_gradient(struct search_goal *goal, const double *x, double *gradient);

/* Makes the evaluator that goal_passes needs. A root is where no residual is greater than an
 * error in x could make it: `relative` times x, plus `absolute` times its scale.
 * NULL if memory ran out. */
struct evaluator *goal_root_test(struct search_goal *goal, double relative, double absolute);
bool goal_passes(const struct search_goal *goal, struct evaluator *root_test, const double *x);

#endif
