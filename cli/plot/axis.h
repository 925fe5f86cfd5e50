/* Ranges of numbers, where a number falls in one, and the round numbers that label it. */
#ifndef SCREE_CLI_PLOT_AXIS_H
#define SCREE_CLI_PLOT_AXIS_H

#include "print/table.h"

#include <stdbool.h>

#define MAX_TICKS 16
#define PLOT_LIMIT 1e300 /* within this, sums and differences stay finite */
#define WIDE_RATIO 100.0 /* beyond which a linear axis hides the later steps */

struct range {
    double low, high;
};

struct axis {
    struct range range; /* not empty, and within PLOT_LIMIT */
    const char *title;
    bool logarithmic;
    bool zero_at_low; /* a logarithmic axis whose low end, a power of 10, stands for 0 */
};

struct ticks {
    size_t count;
    double values[MAX_TICKS];
    struct cell labels[MAX_TICKS];
    struct cell title; /* with any offset that the labels leave out */
};

/* Keeps a NaN. */
double within_plot_limit(double value);

/* Start from NO_RANGE. A NaN changes nothing. */
#define NO_RANGE ((struct range){ PLOT_LIMIT, -PLOT_LIMIT })
void range_include(struct range *range, double value);

/* Wider at each end by a fraction of its width, and fit for an axis even if it was empty. */
struct range range_padded(struct range range, double fraction);

double range_width(struct range range);
double range_at(struct range range, double fraction);

/* Whole powers of 10 round some positive numbers, with room below them for 0 if need be. */
struct axis logarithmic_axis(struct range range, bool has_zero, const char *title);

/* 0 at the low end, and 1 at the high end. */
double axis_fraction(const struct axis *axis, double value);

/* There are at most one more than `intervals`, which is below MAX_TICKS. */
void axis_ticks(struct ticks *ticks, const struct axis *axis, int intervals);

/* The least of 1, 2 or 5 times a power of 10 that is no less than `least`. */
double round_step(double least);

/* Such as 0.25 or 1.5e-9. */
struct cell number_label(double value, int digits);

/* Such as "x - 1000". */
struct cell offset_title(const char *title, double offset);

#endif
