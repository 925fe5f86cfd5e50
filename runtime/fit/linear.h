/* A fit's linear model at one point, as the triangle of a QR factorisation; and that triangle's
 * singular values. */
#ifndef SCREE_FIT_LINEAR_H
#define SCREE_FIT_LINEAR_H

#include <stdbool.h>
#include <stddef.h>

#define LINEAR_BLOCK 32

/* Below this, a singular value of unit columns is rounding. */
#define LEAST_SINGULAR 1e-12

struct linear_model {
    size_t width;     /* the variables, and then the residual */
    double *triangle; /* width by width, column-major */
    double size;      /* the sum of the squares of what was measured */
    double rows, terms;

    double *block; /* rows that are not folded in yet */
    size_t waiting;
};

/* False if memory ran out. Free it either way. */
bool linear_make(struct linear_model *linear, size_t variables);
void linear_free(struct linear_model *linear);

void linear_clear(struct linear_model *linear);
void linear_add_row(struct linear_model *linear, const double *row);
/* Call after the last row. Returns whether all is finite. */
bool linear_finish(struct linear_model *linear);

/* Of column n, this is the root of the sum of the squared residuals. */
double linear_length(const struct linear_model *linear, size_t column);
double linear_slope(const struct linear_model *linear, size_t variable);

/* The columns, each divided by its unit, are U S Vᵀ. A unit of 0 leaves a variable out. */
struct spectrum {
    size_t n;
    double *units;
    double *values;     /* S */
    double *directions; /* the columns of V, one after another */
    double *residual;   /* Uᵀ times the residuals */
    double *columns;
};

bool spectrum_make(struct spectrum *spectrum, size_t variables);
void spectrum_free(struct spectrum *spectrum);

/* The caller sets the units. */
void spectrum_take(struct spectrum *spectrum, const struct linear_model *linear);

/* Gives the Levenberg-Marquardt step, unless `step` is NULL, and returns what it should gain. */
double spectrum_step(const struct spectrum *spectrum, double damping, double *step);

#endif
