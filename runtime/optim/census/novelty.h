/* How many of the points that a census met only once are minima in their own right, and not strays
 * of another. It refines a sample of them. */
#ifndef SCREE_OPTIM_NOVELTY_H
#define SCREE_OPTIM_NOVELTY_H

#include "optim/census/census.h"

/* The share, of a ranked census's groups with one hit, or of the ends that it dropped. NaN if there
 * are too few, or it costs too much to say. */
double novelty_of_singles(struct census *census);
double novelty_of_dropped(struct census *census);

#endif
