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

#endif
