/* What a search minimises, evaluated on the host in f64. */
#ifndef SCREE_OPTIM_GOAL_H
#define SCREE_OPTIM_GOAL_H

#include "ir/evaluate.h"
#include "ir/relations.h"
#include "optim/box.h"

/* The host's work is counted in nanoseconds, as estimated and not timed. */
#define HOST_SPEED 1e9

struct formula {
    struct evaluator *evaluator;
    double work;
    size_t direction; /* for a derivative by one variable */
};

struct search_goal {
    struct problem *problem;
    struct box box;
    bool solve;
    struct relations relations; /* the constraints; and the equations, to solve */

    /* To be minimised: the sum of the squared residuals, to solve; an augmented Lagrangian, under
     * constraints. `sign` turns its value into the user's. */
    node_id objective;
    double sign;

    /* A point is its variables, then a shift for each penalty, then a weight for each. The
     * objective reads those from `penalties`, and is the user's own under `no_penalties`. */
    size_t penalty_count, point_width;
    const double *penalties;
    double *no_penalties;

    /* For each penalty, from the survey: its constraint's terms at a typical point and at the
     * origin; and the least that they count as, for a constraint such as x*y = 0. And the most,
     * so that the 1 of x - y >= 1 still matters far out. */
    double *usual_terms, *constant_terms, *term_floors, *term_caps;

    struct formula value, gradient, rounding;
    struct formula residuals, terms; /* arrays, if there are relations */
    double work;                     /* about how many instructions a step takes on a device */
    uint64_t gradients;              /* computed so far */
    double spent;                    /* the host's work, likewise */
};

/* Fails where the problem has no such goal. Free it either way. */
bool goal_make(struct search_goal *goal, struct problem *problem, bool solve, double start_low,
               double start_high, struct error *error);
void goal_free(struct search_goal *goal);

/* False if memory ran out. Free it either way. */
bool formula_make(struct formula *formula, struct graph *graph, const node_id *outputs,
                  size_t count);
void formula_free(struct formula *formula);

/* Of a formula with one output. */
void goal_evaluate(struct search_goal *goal, const struct formula *formula, const double *x,
                   double *output);

double goal_value(struct search_goal *goal, const double *x);

/* Returns the value. */
double goal_gradient(struct search_goal *goal, const double *x, double *gradient);

/* A bound on the value's rounding error. */
double goal_rounding(struct search_goal *goal, const double *x);

/* The same for a whole point: what its constraints' rounding is worth counts too. */
double goal_point_rounding(struct search_goal *goal, const double *point);

/* How much the value changes when x does by this share of itself. `moved` is room for a point. */
double goal_value_noise(struct search_goal *goal, const double *x, double precision, double *moved);

/* The relations' residuals, but 0 where an inequality holds. */
void goal_excesses(struct search_goal *goal, const double *x, double *excesses);

#endif
