/* Turns end points into an answer: groups them, refines each group's best, and judges them. */
#ifndef SCREE_OPTIM_CENSUS_H
#define SCREE_OPTIM_CENSUS_H

#include "optim/descent.h"

struct census_options {
    bool polish;
    bool only_converged; /* refine only the starts that converged, as where most diverged */
    bool trust_outcomes; /* unrefined, a point must have passed the device's test too */
    bool refine_guess;   /* from the guess itself, since the descent may have left its basin */
    double *best_start;  /* or NULL; the refinement may move it */
    size_t top;
    bool (*interrupted)(void *context);
    void *context;
};

/* Sets the result's status, best and points, and raises `converged` to what was verified. */
bool take_census(struct search_goal *goal, const struct end_points *ends,
                 const struct census_options *options, struct search_result *result,
                 struct error *error);

#endif
