#include "plot/quantiles.h"

#include <math.h>
#include <stdlib.h>

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

size_t sort_numbers(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    qsort(values, kept, sizeof *values, compare_numbers);
    return kept;
}

double quantile(const double *sorted, size_t count, double fraction)
{
    return count ? sorted[lround(fraction * (double)(count - 1))] : NAN;
}
