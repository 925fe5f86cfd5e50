#include "optim/waves/harvest.h"

#include <math.h>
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

/* A column of `kept`, as kernels/optim/tally.cl leaves it, whose buckets count from the wave's
 * start.
 */
static void write_end(struct parcel *crop, const struct descent *descent, const double *column,
                      size_t slot)
{
    size_t width = descent->box.count + 2;
    PARCEL_WRITE(crop, slot);
    double *row = parcel_extend(crop, width, sizeof *row);
    for (size_t i = 0; row && i < width; i++)
        row[i] = column[i * descent->shape.buckets];
}

static void write_ends(struct parcel *crop, const struct descent *descent, double cutoff)
{
    size_t buckets = descent->shape.buckets;
    size_t value = descent->box.count * buckets;
    for (size_t k = 0; k < lesser(buckets, descent->starts); k++) {
        const double *first = descent->kept_on_host + k;
        const double *later = first + value + 2 * buckets;
        uint64_t start = descent->first_start + k;
        bool is_sample = start < buckets;
        double least = is_sample ? NAN : first[value];
        bool later_wins =
            k + buckets < descent->starts && !isnan(later[value]) && !(later[value] >= least);
        least = later_wins ? later[value] : least;
        if (is_sample)
            write_end(crop, descent, first, start);
        if (!isnan(least) && !(least >= cutoff))
            write_end(crop, descent, later_wins ? later : first, buckets + start % buckets);
    }
    PARCEL_WRITE(crop, (size_t){ NO_SLOT });
}

bool harvest_wave(struct parcel *crop, struct descent *descent, double cutoff, struct error *error)
{
    size_t buckets = descent->shape.buckets;
    uint64_t *counts = descent->counts_on_host;
    if (!buffer_read_reals(descent->kept, descent->shape.plan.f64, 0,
                           2 * buckets * (descent->box.count + 2), descent->kept_on_host, error) ||
        !buffer_read(descent->counts, 0, COUNT_COUNT * buckets * sizeof *counts, counts, error))
        return false;
    uint64_t totals[COUNT_COUNT] = { 0 };
    for (size_t row = 0; row < COUNT_COUNT; row++)
        for (size_t bucket = 0; bucket < lesser(buckets, descent->starts); bucket++)
            totals[row] += counts[row * buckets + bucket];
    PARCEL_WRITE(crop, totals);
    write_ends(crop, descent, cutoff);
    return !crop->failed || fail_memory(error);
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
