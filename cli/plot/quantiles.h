/* The spread of some values, whatever their extremes. */
#ifndef SCREE_CLI_PLOT_QUANTILES_H
#define SCREE_CLI_PLOT_QUANTILES_H

#include <stddef.h>

/* Moves the numbers to the front in ascending order, over any NaN, and returns their count. */
size_t sort_numbers(double *values, size_t count);

/* `fraction` is from 0 to 1. NaN if there are no values. */
double quantile(const double *sorted, size_t count, double fraction);

#endif
