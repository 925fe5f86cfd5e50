/* Refines one end point, in the way that its goal needs, and says what it is. */
#ifndef SCREE_OPTIM_EXAMINE_H
#define SCREE_OPTIM_EXAMINE_H

#include "optim/census/newton.h"
#include "optim/census/refine.h"
#include "optim/census/relation_test.h"
#include "optim/layout.h"

struct examiner {
    struct search_goal *goal;
    struct watch *watch;
    bool polish;
    bool only_converged; /* refine only the starts that converged, as where most diverged */
    bool trust_outcomes; /* unrefined, a point must have passed the device's test too */

    struct refiner *refiner;
    struct newton *newton; /* these two only where there are relations */
    struct relation_test test;
    bool piecewise;  /* the objective is */
    double *scratch; /* room for a point, which examining overwrites */
    double *spare;   /* and for one that it does not */
    double *third;   /* and for a third, within one step that needs `scratch` too */
    double *gaps;    /* and for three numbers for each penalty */
};

/* Points are ranked by violation, which is 0 for a feasible point or a root, and then by value. */
struct standing {
    double violation, value;
};

static inline bool outranks(struct standing a, struct standing b)
{
    return a.violation != b.violation ? a.violation < b.violation : a.value < b.value;
}

struct finding {
    enum verdict verdict;
    struct standing standing;
    double gradient_norm;
    bool on_plateau; /* it is a minimum only if nothing is lower */
};

/* A thorough look also confirms a minimum, and finds the least residual where there is no root. */
struct effort {
    uint64_t gradients;
    bool thorough;
};

/* False if memory ran out. Free it either way. */
bool examiner_make(struct examiner *examiner, struct search_goal *goal, struct watch *watch);
void examiner_free(struct examiner *examiner);

/* `point` has the goal's point_width, and is moved. */
struct finding examine(struct examiner *examiner, double *point, enum outcome outcome,
                       struct effort effort);

/* Takes a quick look at a copy, which is left in `spare`. */
struct finding examine_copy(struct examiner *examiner, const double *point);

/* Whether x is a root, or is feasible. Newton's steps leave a coordinate of 0 as noise, or as a
 * tiny number that will not do, so x may be moved to 0 or a bound first. */
bool meets_once_snapped(struct examiner *examiner, double *x);

/* Whether rounding in some relations would explain the residuals of all. Newton must have been
 * near. */
bool is_within_noise(struct examiner *examiner, const double *x);

struct effort usual_effort(const struct search_goal *goal, bool thorough);
struct effort best_effort(const struct search_goal *goal);

#endif
