/* What a few points show of the objective. */
#ifndef SCREE_OPTIM_SURVEY_H
#define SCREE_OPTIM_SURVEY_H

#include "optim/goal.h"
#include "optim/search.h"

#define SURVEY_POINTS 16

struct survey {
    double least, greatest; /* of the finite values */
    double middle, spread;  /* their median, and median distance from it; NaN if there are none */
    double steepest;        /* of the finite slopes */
    double curvature;       /* the greatest seen */
};

/* Also sets the sizes of the goal's constraints. */
bool take_survey(struct survey *survey, struct search_goal *goal,
                 const struct search_options *options, struct error *error);

#endif
