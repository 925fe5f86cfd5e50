/* Takes a point to the nearest one that meets the goal's relations, on the host in f64: damped
 * Gauss-Newton steps by QR, within the box. How each relation is scaled does not matter. */
#ifndef SCREE_OPTIM_NEWTON_H
#define SCREE_OPTIM_NEWTON_H

#include "optim/goal.h"
#include "optim/watch.h"

struct newton;

/* Whether the Jacobian is small enough to hold. If not, newton_solve does nothing. */
bool newton_fits(const struct search_goal *goal);

/* NULL if memory ran out. */
struct newton *newton_create(struct search_goal *goal, struct watch *watch);
void newton_free(struct newton *newton);

void newton_solve(struct newton *newton, double *x, uint64_t max_gradients);

/* A few steps that leave alone the directions in which the relations hardly change. */
void newton_project(struct newton *newton, double *x);

/* Moves what is left of the residuals to the relations that have most room for it, by their
 * `limits`. */
void newton_balance(struct newton *newton, double *x, const double *limits);

/* How far these residuals would be from a root, by the last step's slopes. */
double newton_distance(const struct newton *newton, const double *residuals);

#endif
