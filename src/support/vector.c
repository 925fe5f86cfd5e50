#include "support/vector.h"

#include <math.h>
#include <stdlib.h>

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_numbers(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
}

double sorted_quantile(double *numbers, size_t count, double share)
{
    sort_numbers(numbers, count);
    return count ? numbers[(size_t)((double)count * share)] : NAN;
}
