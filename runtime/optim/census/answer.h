/* Turns a census into an answer: refines its best groups, and lists what they prove to be. */
#ifndef SCREE_OPTIM_ANSWER_H
#define SCREE_OPTIM_ANSWER_H

#include "optim/census/census.h"

/* Sets the result's status, best, points, dimension and chance_of_new, and raises `converged` to
 * what was verified. False if memory ran out. */
bool write_answer(struct census *census, struct search_result *result);

#endif
