/* The search of an objective over long data: on a sample of its rows, and then a refinement on all.
 */
#ifndef SCREE_OPTIM_SAMPLED_H
#define SCREE_OPTIM_SAMPLED_H

#include "optim/search.h"

/* As search_run, which it falls back on where a sample is no guide. */
bool search_over_data(struct problem *problem, struct device *device,
                      const struct search_options *options, struct search_result *result,
                      struct error *error);

#endif
