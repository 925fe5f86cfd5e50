#include "optim/census/curvature.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DENSE_VARIABLES 128

bool curvature_make(struct curvature *c, size_t n)
{
    *c = (struct curvature){ .n = n, .memory = allocate(n, (2 + 2 * HISTORY) * sizeof(double)) };
    if (!c->memory)
        return false;
    c->step = c->memory;
    c->change = c->memory + n;
    for (size_t k = 0; k < HISTORY; k++) {
        c->steps[k] = c->memory + (2 + 2 * k) * n;
        c->changes[k] = c->steps[k] + n;
    }
    c->matrix = n <= MAX_DENSE_VARIABLES ? ALLOCATE(double, n *n) : NULL;
    return c->matrix || n > MAX_DENSE_VARIABLES;
}

void curvature_free(struct curvature *c)
{
    free(c->memory);
    free(c->matrix);
}

double curvature_work(size_t n)
{
    return (double)n * (n <= MAX_DENSE_VARIABLES ? 30 + (double)n : 30 + 6 * HISTORY);
}

/* step . change / change . change, without squaring what may be tiny or huge. */
static double inverse_curvature(const double *step, const double *change, size_t n)
{
    double along = dot(step, change, n);
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += change[i] / along * change[i];
    return 1 / total;
}

/* The matrix is symmetric, so its rows serve as columns, which vectorises. */
static void multiply(const struct curvature *c, const double *vector, double *restrict out)
{
    memset(out, 0, c->n * sizeof *out);
    for (size_t i = 0; i < c->n; i++)
        for (size_t j = 0; j < c->n; j++)
            out[j] += c->matrix[i * c->n + j] * vector[i];
}

static void update_matrix(struct curvature *c, double size)
{
    size_t n = c->n;
    for (size_t k = 0; c->remembered == 0 && k < n * n; k++)
        c->matrix[k] = k % (n + 1) == 0 ? size : 0;
    double *bend = c->changes[0];
    multiply(c, c->change, bend);
    double along = dot(c->step, c->change, n);
    double share = (1 + dot(bend, c->change, n) / along) / 2;
    for (size_t i = 0; i < n; i++)
        bend[i] = (share * c->step[i] - bend[i]) / along;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            c->matrix[i * n + j] += c->step[i] * bend[j] + bend[i] * c->step[j];
}

static void push_step(struct curvature *c)
{
    double *oldest_step = c->steps[HISTORY - 1];
    double *oldest_change = c->changes[HISTORY - 1];
    memmove((void *)(c->steps + 1), (void *)c->steps, (HISTORY - 1) * sizeof *c->steps);
    memmove((void *)(c->changes + 1), (void *)c->changes, (HISTORY - 1) * sizeof *c->changes);
    c->steps[0] = c->step;
    c->changes[0] = c->change;
    c->step = oldest_step;
    c->change = oldest_change;
}

void curvature_learn(struct curvature *c)
{
    double size = inverse_curvature(c->step, c->change, c->n);
    if (!(size > 0) || !isnormal(size)) {
        c->remembered = c->matrix ? c->remembered : 0;
        return;
    }
    if (c->matrix)
        update_matrix(c, size);
    else
        push_step(c);
    c->remembered += c->remembered < HISTORY;
}

static void apply_history(const struct curvature *c, double *vector)
{
    size_t n = c->n;
    double weights[HISTORY];
    double curvatures[HISTORY];
    for (int k = 0; k < c->remembered; k++) {
        curvatures[k] = dot(c->steps[k], c->changes[k], n);
        weights[k] = dot(c->steps[k], vector, n) / curvatures[k];
        for (size_t i = 0; i < n; i++)
            vector[i] -= weights[k] * c->changes[k][i];
    }
    double size = inverse_curvature(c->steps[0], c->changes[0], n);
    for (size_t i = 0; i < n; i++)
        vector[i] *= size;
    for (int k = c->remembered; k-- > 0;) {
        double excess = weights[k] - dot(c->changes[k], vector, n) / curvatures[k];
        for (size_t i = 0; i < n; i++)
            vector[i] += excess * c->steps[k][i];
    }
}

void curvature_apply(struct curvature *c, double *vector)
{
    if (!c->matrix) {
        apply_history(c, vector);
        return;
    }
    multiply(c, vector, c->step);
    memcpy(vector, c->step, c->n * sizeof *vector);
}
