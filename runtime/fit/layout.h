/* The names that a fit's kernels and their host share. */
#ifndef SCREE_FIT_LAYOUT_H
#define SCREE_FIT_LAYOUT_H

#include "optim/layout.h"

// clang-format off
/* A job is a start, and then: where its data set lies, and whether it OPENS by solving for the
 * linear variables. */
#define FIT_FIELDS(X) X(FIT_FIRST) X(FIT_ROWS) X(FIT_OPENS) X(FIT_FIELD_COUNT)

/* An end is a point, its standard errors for residuals of variance 1, and then these. Of the ROWS
 * without a NaN, TERMS have a weight. The others are as in kernels/fit. */
#define END_FIELDS(X) \
    X(END_SQUARES) X(END_OUTCOME) X(END_STEPS) X(END_ROWS) X(END_TERMS) X(END_FLOOR) \
    X(END_ROUGHNESS) X(END_WELL_POSED) X(END_FIELD_COUNT)

/* What follows each triangle of a long set. */
#define TALLIES(X) X(TALLY_SIZE) X(TALLY_ROWS) X(TALLY_TERMS) X(TALLY_COUNT)
// clang-format on

enum { FIT_FIELDS(ENUMERATOR) };
enum { END_FIELDS(ENUMERATOR) };
enum { TALLIES(ENUMERATOR) };

#define END_FIELD(model, end, name) ((end)[2 * (model)->n + (name)])
#define END_WIDTH(model) (2 * (model)->n + END_FIELD_COUNT)

#endif
