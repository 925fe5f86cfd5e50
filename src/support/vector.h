/* Arithmetic on arrays of doubles. */
#ifndef SCREE_SUPPORT_VECTOR_H
#define SCREE_SUPPORT_VECTOR_H

#include <stddef.h>

static inline double dot(const double *a, const double *b, size_t n)
{
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += a[i] * b[i];
    return total;
}

/* Into ascending order. None may be NaN. */
void sort_numbers(double *numbers, size_t count);

/* Sorts the numbers, and gives the one that this share lie below. NaN if there are none. */
double sorted_quantile(double *numbers, size_t count, double share);

#endif
