/* A job is one descent: a row of doubles that holds a point, and then the JOB_FIELDS. */
#ifndef SCREE_OPTIM_JOB_H
#define SCREE_OPTIM_JOB_H

#include "optim/census/examine.h"

static inline size_t job_width(const struct search_goal *goal)
{
    return goal->point_width + JOB_FIELD_COUNT;
}

#define JOB_FIELD(goal, job, name) ((job)[(goal)->point_width + (name)])

static inline enum outcome job_outcome(const struct search_goal *goal, const double *job)
{
    return (enum outcome)JOB_FIELD(goal, job, JOB_OUTCOME);
}

static inline struct standing job_standing(const struct search_goal *goal, const double *job)
{
    return (struct standing){ JOB_FIELD(goal, job, JOB_VIOLATION),
                              JOB_FIELD(goal, job, JOB_VALUE) };
}

#endif
