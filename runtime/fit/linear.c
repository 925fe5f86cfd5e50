#include "fit/linear.h"

#include "support/memory.h"
#include "support/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SWEEPS 40

bool linear_make(struct linear_model *linear, size_t variables)
{
    size_t width = variables + 1;
    *linear = (struct linear_model){ .width = width,
                                     .triangle =
                                         allocate(width * (width + LINEAR_BLOCK), sizeof(double)) };
    linear->block = linear->triangle ? linear->triangle + width * width : NULL;
    return linear->triangle != NULL;
}

void linear_free(struct linear_model *linear)
{
    free(linear->triangle);
}

void linear_clear(struct linear_model *linear)
{
    memset(linear->triangle, 0, linear->width * linear->width * sizeof(double));
    linear->size = linear->rows = linear->terms = 0;
    linear->waiting = 0;
}

/* A Householder reflection for each column, negated to keep the diagonal positive. */
static void fold_block(struct linear_model *linear)
{
    size_t rows = linear->waiting;
    for (size_t i = 0; i < linear->width; i++) {
        const double *own = linear->block + i * LINEAR_BLOCK;
        double *top = &linear->triangle[i * linear->width + i];
        double length = sqrt(*top * *top + dot(own, own, rows));
        double lead = *top + length;
        *top = length;
        for (size_t k = i + 1; length * lead >= DBL_MIN && k < linear->width; k++) {
            double *other = linear->block + k * LINEAR_BLOCK;
            double *entry = &linear->triangle[k * linear->width + i];
            double product = (lead * *entry + dot(own, other, rows)) / (length * lead);
            *entry = product * lead - *entry;
            for (size_t r = 0; r < rows; r++)
                other[r] -= product * own[r];
        }
    }
    linear->waiting = 0;
}

void linear_add_row(struct linear_model *linear, const double *row)
{
    for (size_t i = 0; i < linear->width; i++)
        linear->block[i * LINEAR_BLOCK + linear->waiting] = row[i];
    if (++linear->waiting == LINEAR_BLOCK)
        fold_block(linear);
}

bool linear_finish(struct linear_model *linear)
{
    fold_block(linear);
    return isfinite(dot(linear->triangle, linear->triangle, linear->width * linear->width));
}

double linear_length(const struct linear_model *linear, size_t column)
{
    const double *entries = linear->triangle + column * linear->width;
    return sqrt(dot(entries, entries, column + 1));
}

double linear_slope(const struct linear_model *linear, size_t variable)
{
    size_t width = linear->width;
    return dot(linear->triangle + variable * width, linear->triangle + (width - 1) * width,
               variable + 1);
}

bool spectrum_make(struct spectrum *spectrum, size_t variables)
{
    size_t n = variables;
    double *room = allocate(n * (2 * n + 3), sizeof *room);
    *spectrum = (struct spectrum){ .n = n, .units = room };
    if (room)
        *spectrum =
            (struct spectrum){ n, room, room + n, room + 3 * n, room + 2 * n, room + n * (n + 3) };
    return room != NULL;
}

void spectrum_free(struct spectrum *spectrum)
{
    free(spectrum->units);
}

static void rotate(double *a, double *b, size_t count, double cosine, double sine)
{
    for (size_t i = 0; i < count; i++) {
        double old = a[i];
        a[i] = cosine * old - sine * b[i];
        b[i] = sine * old + cosine * b[i];
    }
}

/* Returns whether the two columns needed it. */
static bool make_orthogonal(struct spectrum *spectrum, size_t i, size_t k)
{
    size_t n = spectrum->n;
    double *a = spectrum->columns + i * n;
    double *b = spectrum->columns + k * n;
    double first = dot(a, a, n);
    double second = dot(b, b, n);
    double product = dot(a, b, n);
    if (fabs(product) <= 4 * DBL_EPSILON * sqrt(first * second) || fmin(first, second) < 1e-40)
        return false;
    double ratio = (second - first) / (2 * product);
    double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(1, ratio));
    double cosine = 1 / hypot(1, tangent);
    rotate(a, b, n, cosine, cosine * tangent);
    rotate(spectrum->directions + i * n, spectrum->directions + k * n, n, cosine, cosine * tangent);
    return true;
}

/* One-sided Jacobi, which gets the small values right too. */
void spectrum_take(struct spectrum *spectrum, const struct linear_model *linear)
{
    size_t n = spectrum->n;
    for (size_t k = 0; k < n; k++) {
        for (size_t i = 0; i < n; i++) {
            double entry = linear->triangle[k * linear->width + i];
            spectrum->columns[k * n + i] = spectrum->units[k] > 0 ? entry / spectrum->units[k] : 0;
            spectrum->directions[k * n + i] = i == k;
        }
    }
    bool turned = true;
    for (int sweep = 0; turned && sweep < MAX_SWEEPS; sweep++) {
        turned = false;
        for (size_t i = 0; i < n; i++)
            for (size_t k = i + 1; k < n; k++)
                turned |= make_orthogonal(spectrum, i, k);
    }
    for (size_t k = 0; k < n; k++) {
        const double *column = spectrum->columns + k * n;
        double value = spectrum->values[k] = sqrt(dot(column, column, n));
        spectrum->residual[k] = value > LEAST_SINGULAR
                                    ? dot(column, linear->triangle + n * linear->width, n) / value
                                    : 0;
    }
}

double spectrum_step(const struct spectrum *spectrum, double damping, double *step)
{
    size_t n = spectrum->n;
    double gain = 0;
    if (step)
        memset(step, 0, n * sizeof *step);
    for (size_t k = 0; k < n; k++) {
        double value = spectrum->values[k];
        double residual = spectrum->residual[k];
        if (residual == 0)
            continue;
        double share = value * value / (value * value + damping);
        gain += share * (2 - share) * residual * residual;
        for (size_t i = 0; step && i < n; i++)
            if (spectrum->units[i] > 0)
                step[i] -=
                    share * residual / value * spectrum->directions[k * n + i] / spectrum->units[i];
    }
    return gain;
}
