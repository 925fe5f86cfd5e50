#include "optim/waves/harvest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_SLOT SIZE_MAX /* ends a crop */

bool harvest_make(struct harvest *harvest, size_t buckets, size_t variables)
{
    *harvest = (struct harvest){ buckets, variables,
                                 .rows = allocate(2 * buckets, (variables + 2) * sizeof(double)) };
    for (size_t slot = 0; harvest->rows && slot < 2 * buckets; slot++)
        harvest_row(harvest, slot)[variables] = NAN;
    return harvest->rows != NULL;
}

double harvest_cutoff(const struct harvest *harvest)
{
    double worst = -INFINITY;
    for (size_t slot = harvest->buckets; slot < 2 * harvest->buckets && !isnan(worst); slot++) {
        double value = harvest_row(harvest, slot)[harvest->variables];
        worst = value <= worst ? worst : value;
    }
    return worst;
}

/* `kept` is as kernels/optim/tally.cl leaves it, with buckets that count from the wave's start. */
static void write_ends(struct parcel *crop, const struct descent *descent, const double *kept,
                       double cutoff)
{
    const struct box *box = &descent->box;
    size_t n = box->count;
    size_t buckets = descent->shape.buckets;
    for (size_t k = 0; k < lesser(2 * buckets, descent->starts); k++) {
        const double *column = kept + k / buckets * (n + 2) * buckets + k % buckets;
        uint64_t start = descent->first_start + k;
        size_t slot = start < buckets ? start : buckets + start % buckets;
        double value = column[n * buckets];
        if (isnan(value) || (slot >= buckets && value >= cutoff))
            continue;
        PARCEL_WRITE(crop, slot);
        double *row = parcel_extend(crop, n + 2, sizeof *row);
        for (size_t i = 0; row && i < n + 2; i++)
            row[i] = i < n ? bound_from_device(&box->sides[i], descent->shape.plan.f64,
                                               column[i * buckets])
                           : column[i * buckets];
    }
    PARCEL_WRITE(crop, (size_t){ NO_SLOT });
}

bool harvest_wave(struct parcel *crop, struct descent *descent, double cutoff, struct error *error)
{
    size_t buckets = descent->shape.buckets;
    size_t reals = 2 * buckets * (descent->box.count + 2);
    double *kept = ALLOCATE(double, reals);
    uint64_t *counts = allocate(buckets, COUNT_COUNT * sizeof *counts);
    bool ok =
        ((kept && counts) || fail_memory(error)) &&
        buffer_read_reals(descent->kept, descent->shape.plan.f64, 0, reals, kept, error) &&
        buffer_read(descent->counts, 0, COUNT_COUNT * buckets * sizeof *counts, counts, error);
    if (ok) {
        uint64_t totals[COUNT_COUNT] = { 0 };
        for (size_t row = 0; row < COUNT_COUNT; row++)
            for (size_t bucket = 0; bucket < lesser(buckets, descent->starts); bucket++)
                totals[row] += counts[row * buckets + bucket];
        PARCEL_WRITE(crop, totals);
        write_ends(crop, descent, kept, cutoff);
    }
    free(kept);
    free(counts);
    return ok && (!crop->failed || fail_memory(error));
}

void harvest_add(struct harvest *harvest, struct parcel *crop)
{
    size_t n = harvest->variables;
    uint64_t totals[COUNT_COUNT] = { 0 };
    PARCEL_READ(crop, totals);
    for (size_t row = 0; row < COUNT_COUNT; row++)
        harvest->counts[row] += totals[row];
    for (;;) {
        size_t slot = NO_SLOT;
        PARCEL_READ(crop, slot);
        const double *row =
            slot < 2 * harvest->buckets ? parcel_view(crop, n + 2, sizeof *row) : NULL;
        if (!row)
            return;
        if (!(row[n] >= harvest_row(harvest, slot)[n]))
            memcpy(harvest_row(harvest, slot), row, (n + 2) * sizeof *row);
    }
}
