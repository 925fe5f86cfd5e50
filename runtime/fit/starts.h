/* Where a fit's descents begin. With no guess, the data says what sizes a variable may have: a
 * position within a column, a width or a rate to match its range, and so on. */
#ifndef SCREE_FIT_STARTS_H
#define SCREE_FIT_STARTS_H

#include "fit/descents.h"

struct column_scale {
    double low, high;
    double at_peak, at_trough; /* in the rows where the measured column is greatest and least */
};

/* Of the set that was placed last, in `rows` rows. */
void measure_columns(struct column_scale *scales, const struct descents *descents, size_t set,
                     size_t rows);

struct drawer {
    const struct model *model;
    const struct column_scale *scales;
    size_t rows;
    uint64_t random; /* a counter */
};

double draw_fraction(struct drawer *drawer);

/* Whether it gives every variable. A guess may be NULL, here and below. */
bool is_complete(const struct model *model, const double *guess);

/* Keeps the guess, and draws what is NaN there. */
void complete_guess(struct drawer *drawer, const double *guess, double *x);

void draw_start(struct drawer *drawer, const double *guess, double *x);

/* From an earlier end. */
void draw_hop(struct drawer *drawer, const double *parent, const double *guess, double *x);

#endif
