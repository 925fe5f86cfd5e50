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

/* Runs another evaluator of the problem's graph at x, and returns its first output. */
double goal_evaluate(const struct search_goal *goal, struct evaluator *evaluator, const double *x,
                     double *second_output);

#endif
