/* The few end points that a search keeps of all its waves.
 *
 * Start s falls in bucket s % buckets. A bucket keeps its first start, which is a fair sample, and
 * the best of its later ones; of equals, the earliest. So what is kept does not depend on how the
 * starts are cut into waves, as long as those are added in order. */
#ifndef SCREE_OPTIM_HARVEST_H
#define SCREE_OPTIM_HARVEST_H

#include "optim/waves/descent.h"

struct harvest {
    size_t buckets, variables;
    double *rows; /* the samples and then the best: a point, its value and its outcome */
    uint64_t counts[COUNT_COUNT]; /* over all starts */
};

/* False if memory ran out. Free `rows` either way. */
bool harvest_make(struct harvest *harvest, size_t buckets, size_t variables);

/* Its value is NaN if it is empty. */
static inline double *harvest_row(const struct harvest *harvest, size_t slot)
{
    return harvest->rows + slot * (harvest->variables + 2);
}

/* A later end must be below this to be kept; NaN while any may be. */
double harvest_cutoff(const struct harvest *harvest);

/* Writes the counts of the wave that has ended, and those of its ends that may be kept. */
bool harvest_wave(struct parcel *crop, struct descent *descent, double cutoff, struct error *error);

/* Reads what that wrote. */
void harvest_add(struct harvest *harvest, struct parcel *crop);

#endif
