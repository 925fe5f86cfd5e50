#include "tests/support/edge_cases.h"

#include "support/memory.h"

#include <check.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define INF INFINITY
#define THIRD (1.0 / 3)
#define UNSETTLED_SLOPES                                                                           \
    {                                                                                              \
        ANY, ANY, ANY                                                                              \
    }
#define UNSETTLED                                                                                  \
    {                                                                                              \
        ANY, ANY, ANY, ANY, ANY, ANY                                                               \
    }
#define FLAT                                                                                       \
    {                                                                                              \
        0                                                                                          \
    }

struct edge_case *edge_cases(bool f64, size_t *count)
{
    const double huge = f64 ? 1e300 : 0x1p100; /* whose square overflows */
    const double most = f64 ? 0x1p1023 : 0x1p127;
    const double tiny = 1 / huge;
    const double far = f64 ? 400 : 60; /* exp(far) is finite, and its square is not */
    const double odd = (float)1.2345678e12;
    const double s = 1 / (1 + exp(40.0));

    /* clang-format off */
    const struct edge_case cases[] = {
        /* NaN passes through, and fails every comparison. */
        { "min(X, Y)", { NAN, 1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "min(X, Y)", { 1, NAN }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "min(X, Y)", { 2, 2 }, 2, { 0.5, 0.5 }, FLAT },
        { "max(X, Y, Z)", { 1, NAN, 3 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "max(X, Y, Z)", { 2, 2, 2 }, 2, { THIRD, THIRD, THIRD }, FLAT },
        { "max(X, Y, Z)", { 2, -INF, 2 }, 2, { 0.5, 0, 0.5 }, FLAT },
        { "min(V[i]^2 for i in 0..2)", { NAN, 1, 2 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "min(V[i]^2 for i in 0..2)", { 1, 2, NAN }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "min(V[i]^2 for i in 0..2)", { -1, 2, 1 }, 1, { -1, 0, 1 }, { 1, 0, 0, 0, 0, 1 } },
        { "if(X < 1, 1, 0) + if(X >= 1, 2, 0) + if(X == X, 4, 0) + if(X != 1, 8, 0)"
          " + if(not X < 1, 16, 0)", { NAN }, 16, FLAT, FLAT },
        { "relu(X) + clamp(Y, -1, 1) + sign(Z)", { NAN }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "relu(X) + clamp(Y, -1, 1) + sign(Z)", { 0, NAN }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "relu(X) + clamp(Y, -1, 1) + sign(Z)", { 0, 0, NAN }, NAN, UNSETTLED_SLOPES, UNSETTLED },

        /* Kinks, jumps and ties. */
        { "relu(X) + clamp(Y, -1, 1) + sign(Z)", { 0, 1, 0 }, 1, { 0, 1 }, FLAT },
        { "relu(X) + clamp(Y, -1, 1) + sign(Z)", { 2, -1, -3 }, 0, { 1, 1 }, FLAT },
        { "relu(X) + clamp(Y, -1, 1) + sign(Z)", { -2, 1.5, 3 }, 2, FLAT, FLAT },
        { "clamp(X, Y, Z)", { 1, 1, 1 }, 1, { 1 }, FLAT },
        { "clamp(X, Y, Z)", { 0, 1, 2 }, 1, { 0, 1 }, FLAT },
        { "clamp(X, Y, Z)", { 3, 1, 2 }, 2, { 0, 0, 1 }, FLAT },
        { "abs(X) + sqrt(Y^2) + round(Z)", { 0, 0, 2.5 }, 2, FLAT, FLAT },
        { "abs(X) + sqrt(Y^2) + round(Z)", { 0, -huge, 0.5 }, huge, { 0, -1 }, FLAT },
        { "floor(X) + ceil(Y) + mod(Z, -4)", { -0.5, 0.5, 5.5 }, -2.5, { 0, 0, 1 }, FLAT },
        { "max(X, Y, X, 1)", { 1, 1 }, 1, { 0.5, 0.25 }, FLAT },
        { "max(max(X, Y), Z)", { 1, 1, 1 }, 1, { 0.25, 0.25, 0.5 }, FLAT },
        { "max(V[i] + V[j] for i in 0..2 for j in i + 1..2)", { 1, 1, 1 }, 2,
          { 2 * THIRD, 2 * THIRD, 2 * THIRD }, FLAT },
        { "max(V[i] for i in 0..2 if i != 1)", { 1, 1, 1 }, 1, { 0.5, 0, 0.5 }, FLAT },
        { "max(V[i] for i in 0..2 if i != 1)", { 0, NAN, 1 }, 1, { 0, 0, 1 }, FLAT },
        { "max(V[i]*7*(i + 1)/10 + V[2 - i]*0.3*i for i in 0..2)", { 0.25, 0.5, 1.375 }, 3.0375,
          { 0.6, 0, 2.1 }, FLAT },

        /* A branch that is not taken adds nothing. */
        { "if(X > 0, sqrt(X)*log(X + Y), X*Y^2)", { -3, 2 }, -12, { 4, -12 }, { 0, 4, -6 } },
        { "if(X > 0, sqrt(X)*log(X + Y), X*Y^2)", { 0, 0 }, 0, FLAT, FLAT },
        { "if(X == 0, 1, sin(X)/X) + if(Y < 5, Y, exp(exp(Y^6)))", { 0, 4 }, 5, { 0, 1 }, FLAT },
        { "max(log(X), Y) + min(1/Z, Y)", { 0, 2, 0 }, 4, { 0, 2 }, FLAT },
        { "max(sqrt(X), Y, -1/Z^2)", { 0, 2, 0 }, 2, { 0, 1 }, FLAT },
        { "relu(log(X)) + clamp(1/Y, 0, 3)", { 0, 0 }, 3, FLAT, FLAT },
        { "sum(if(V[i] > 0, sin(sqrt(X))*V[i], V[i]^2) for i in 1..2)", { -1, -2, -3 }, 13,
          { 0, -4, -6 }, { 0, 0, 2, 0, 0, 2 } },
        { "sum(log(V[i] - i) for i in 0..2 if i != 1)", { 1, 1, 3 }, 0, { 1, 0, 1 },
          { -1, 0, 0, 0, 0, -1 } },
        { "Y + sum(asin(X)*V[j] for i in 0..1 for j in 2..i)", { 2, 1, 1 }, 1, { 0, 1 }, FLAT },
        { "diff(if(X > 0, sqrt(X), X^3), X)", { -2 }, 12, { -12 }, { 6 } },

        /* An exactly zero factor beats an infinite slope. */
        { "sqrt(X^2 + Y^2) + Z", { 0, 0, 1 }, 1, { 0, 0, 1 }, { ANY, ANY, ANY } },
        { "sqrt(sum(V[i]^2 for i in 0..2)/3)", { 0 }, 0, FLAT, UNSETTLED },
        { "sqrt(X^2 + X*Y + 2*Y^2) + cbrt(Z^4)", { 0 }, 0, FLAT, UNSETTLED },
        { "(X^2 + Y^2)^0.25 + abs(Z)^0.5", { 0 }, 0, FLAT, UNSETTLED },
        { "sqrt(zero*X) + X^2 + acos(1 + zero*Y)", { 3, 1 }, 9, { 6 }, { 2 } },
        { "sqrt(X*Y)", { 3, 0 }, 0, { 0, INF }, UNSETTLED },
        { "X*sqrt(Y) + Z^2", { 0, 0, 1 }, 1, { 0, 0, 2 }, { 0, ANY, 0, 0, 0, 2 } },
        { "sqrt(X) + Y^2", { 0, 1 }, 1, { INF, 2 }, { -INF, 0, 2 } },
        { "0^X + zero^Y", { 2, 0.5 }, 0, FLAT, FLAT },
        { "0^X + zero^Y", { 0, 0 }, 2, FLAT, FLAT },
        { "X^Y", { 0, 2 }, 0, FLAT, { 2 } },
        { "X^Y", { 0, 0 }, 1, FLAT, UNSETTLED },
        { "X^Y", { -2, 3 }, -8, { 12, ANY }, { -12, ANY, ANY } },
        { "X^Y", { -8, 0.25 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "xlogy(zero, sin(sqrt(X))) + zero*cbrt(Y) + Z*acosh(Y + 1)", { -1 }, 0, FLAT, UNSETTLED },
        { "xlogy(zero, X) + xlogy(Y, Z)", { 0, 0, 1 }, 0, FLAT, { 0, 0, 0, 0, 1, 0 } },
        { "xlogy(zero, X) + xlogy(Y, Z)", { -1, 0, 0 }, 0, { 0, -INF, 0 }, { 0, 0, 0, 0, ANY } },
        { "prod(V[i] for i in 0..2)", { 3, 0, -2 }, 0, { 0, -6 }, { 0, -2, 0, 0, 3, 0 } },
        { "prod(V[i] for i in 0..2)", { 0, 5, 0 }, 0, FLAT, { 0, 0, 0, 5, 0, 0 } },
        { "prod(V[i] for i in 0..2)", { 0 }, 0, FLAT, FLAT },
        { "prod(V[i] for i in 0..2)", { 1, -1, 1 }, -1, { -1, 1, -1 }, { 0, 1, 0, -1, 1, 0 } },
        { "prod(V[i] for i in 0..2)", { 7, 3 * tiny, 11 }, 231 * tiny, { 33 * tiny, 77, 21 * tiny },
          { 0, 11, 0, 3 * tiny, 7, 0 } },
        { "prod(V[i] - j for i in 0..1 for j in 0..40 if j < 2)", { 1, 3 }, 0, { 6 }, { 12, 5 } },
        { "prod(sqrt(V[i]) for i in 0..2)", { 0, 4, 9 }, 0, { INF }, UNSETTLED },
        { "diff(prod(V[i] for i in 0..2), X)", { 0 }, 0, FLAT, { 0, 0, 0, 0, 1, 0 } },

        /* Whole powers. */
        { "X^three + Y^two + Z^-two", { -2, -3, -1 }, 2, { 12, -6, 2 }, { -12, 0, 2, 0, 0, 6 } },
        { "X^zero + Y^one + Z^two", { 0 }, 1, { 0, 1 }, { 0, 0, 0, 0, 0, 2 } },
        { "sum(V[i]^i + X^(i + 1) for i in 0..2)", { 0 }, 1, { 1, 1 }, { 2, 0, 0, 0, 0, 2 } },
        { "sum(V[i]^i + X^(i + 1) for i in 0..2)", { -1, -2, -3 }, 7, { 2, 1, -6 },
          { -4, 0, 0, 0, 0, 2 } },
        { "X^3*Y + X^2 + X*Y - Z^0", { 0 }, -1, FLAT, { 2, 1 } },

        /* Nothing overflows on the way to a result that fits. */
        { "sigmoid(X)", { huge }, 1, FLAT, FLAT },
        { "sigmoid(X)", { -huge }, 0, FLAT, FLAT },
        { "sigmoid(X)", { -most }, 0, FLAT, FLAT },
        { "sigmoid(X)", { 40 }, 1, { s }, { -s } },
        { "sigmoid(X)", { -40 }, s, { s }, { s } },
        { "sigmoid(X)", { 0 }, 0.5, { 0.25 }, FLAT },
        { "softplus(X)", { huge }, huge, { 1 }, FLAT },
        { "softplus(X)", { most }, most, { 1 }, FLAT },
        { "softplus(X)", { -huge }, 0, FLAT, FLAT },
        { "softplus(X)", { -40 }, s, { s }, { s } },
        { "softplus(X)", { 0 }, M_LN2, { 0.5 }, { 0.25 } },
        { "tanh(X)", { huge }, 1, FLAT, FLAT },
        { "tanh(X)", { -most }, -1, FLAT, FLAT },
        { "tanh(X)", { -1000 }, -1, FLAT, FLAT },
        { "tanh(X)", { far / 2 }, 1, { 4 * exp(-far) }, { -8 * exp(-far) } },
        { "tanh(X)", { tiny }, tiny, { 1 }, { -2 * tiny } },
        { "asinh(X)", { -huge }, -log(2 * huge), { tiny }, FLAT },
        { "asinh(X)", { 1.5 * most }, log(most) + log(3), FLAT, FLAT },
        { "asinh(X)", { tiny }, tiny, { 1 }, { -tiny } },
        { "asinh(exp(X))", { far }, far + M_LN2, { 1 }, FLAT },
        { "log(1 + exp(X))", { far }, far, { 1 }, FLAT },
        { "X/(1 + exp(-X)) + exp(-1/Y^2) + 1/(1 + (2/Z)^2)", { -1000 }, 0, FLAT,
          { 0, 0, 0, 0, 0, ANY } },
        { "sigmoid(exp(X)) + tanh(sinh(Y))", { 1000, 1000 }, 2, FLAT, FLAT },
        { "atan2(X, Y)", { huge, huge }, M_PI_4, { tiny / 2, -tiny / 2 }, FLAT },
        { "atan2(X, Y)", { tiny, -tiny }, 3 * M_PI_4, { -huge / 2, -huge / 2 }, { ANY, ANY, ANY } },
        { "atan2(X, Y)", { huge, tiny }, M_PI_2, { 0, -tiny }, FLAT },
        { "atan2(X, Y)", { 1.5 * most, -1.5 * most }, 3 * M_PI_4, FLAT, FLAT },
        { "atan2(X, Y)", { 0, 0 }, 0, FLAT, FLAT },
        { "hypot(X, Y)", { most, most }, M_SQRT2 * most, { M_SQRT1_2, M_SQRT1_2 }, FLAT },
        { "hypot(X, Y)", { 0, 0 }, 0, FLAT, FLAT },
        { "hypot(X, Y)", { 3 * huge, -4 * huge }, 5 * huge, { 0.6, -0.8 },
          { 0.128 * tiny, 0.096 * tiny, 0.072 * tiny } },
        { "hypot(X, Y)", { 3 * tiny, 4 * tiny }, 5 * tiny, { 0.6, 0.8 },
          { 0.128 * huge, -0.096 * huge, 0.072 * huge } },
        { "logsumexp(V[i] for i in 0..2)", { huge, -huge, huge }, huge, { 0.5, 0, 0.5 },
          { 0.25, 0, 0, -0.25, 0, 0.25 } },
        { "logsumexp(V[i] for i in 0..2)", { -huge, -huge, -INF }, -huge, { 0.5, 0.5 },
          { 0.25, -0.25, 0.25 } },
        { "logsumexp(V[i] for i in 0..2)", { most, -most }, most, { 1 }, FLAT },
        { "logsumexp(V[i] for i in 0..2)", { INF, 0, 1 }, INF, UNSETTLED_SLOPES, UNSETTLED },
        { "logsumexp(V[i] for i in 0..2)", { -INF, -INF, -INF }, -INF, UNSETTLED_SLOPES, UNSETTLED },
        { "logsumexp(V[i] for i in 0..2)", { 0, NAN, 1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "logsumexp(0.3*V[i] for i in 0..2)", { 1, huge, 2 }, 0.3 * huge, { 0, 0.3 }, FLAT },
        { "logsumexp(0.3*V[i] for i in 0..2)", { odd * odd, 1, 2 }, 0.3 * odd * odd, { 0.3 }, FLAT },
        { "logsumexp(V[i]*Z for i in 0..1)", { odd * odd, 1, 0.7 }, 0.7 * odd * odd,
          { 0.7, 0, odd * odd }, { 0, 0, 0, 1, 0, ANY } },
        { "logsumexp(V[i] for i in 0..1) - X", { huge, huge }, M_LN2, { -0.5, 0.5 },
          { 0.25, -0.25, 0.25 } },
        { "Y - logsumexp(V[i] for i in 0..1)", { -huge, -huge }, -M_LN2, { -0.5, 0.5 },
          { -0.25, 0.25, -0.25 } },

        /* Simplification neither widens a domain nor loses digits. */
        { "sqrt(X)^2 + exp(log(Y)) + 0*sqrt(Z)", { -1, 1, 1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "sqrt(X)^2 + exp(log(Y)) + 0*sqrt(Z)", { 1, -1, 1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "sqrt(X)^2 + exp(log(Y)) + 0*sqrt(Z)", { 1, 1, -1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "X/X + (log(Y) - log(Y))", { 0, 1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "X/X + (log(Y) - log(Y))", { 1, -1 }, NAN, UNSETTLED_SLOPES, UNSETTLED },
        { "(X - 1)^8", { 1 + 0x1p-10 }, 0x1p-80, { 0x1p-67 }, { 56 * 0x1p-60 } },
        { "sqrt(X^2 - Y^2)", { 0.1, 0.1 }, 0, { INF, -INF }, UNSETTLED },
    };
    /* clang-format on */
    struct edge_case *copy = ALLOCATE(struct edge_case, COUNT_OF(cases));
    ck_assert_ptr_nonnull(copy);
    *count = COUNT_OF(cases);
    return memcpy(copy, cases, sizeof cases);
}

void add_edge_formula(const struct edge_case *edge, size_t first, struct text *out)
{
    for (const char *at = edge->formula; *at; at++) {
        if (*at >= 'X' && *at <= 'Z') {
            text_printf(out, "v[%zu]", first + (size_t)(*at - 'X'));
        } else if (*at == 'V') {
            text_printf(out, "v[%zu + ", first);
            at++;
        } else {
            text_add_bytes(out, at, 1);
        }
    }
}

/* Relative, except that a sum whose terms cancel may miss 0 by their rounding. */
static bool is_fault(const struct edge_case *edge, bool f64, const char *what, double got,
                     double expected)
{
    double allowed = (f64 ? 1e-12 : 2e-5) * (expected == 0 ? 0.1 : fabs(expected));
    if (expected == ANY || got == expected || (isnan(got) && isnan(expected)) ||
        (isfinite(expected) && fabs(got - expected) <= allowed))
        return false;
    printf("%s at (%g, %g, %g) in f%d: %s is %.17g, not %.17g\n", edge->formula, edge->at[0],
           edge->at[1], edge->at[2], f64 ? 64 : 32, what, got, expected);
    (void)fflush(stdout);
    return true;
}

int count_edge_faults(const struct edge_case *edge, bool f64, double value, const double *gradient,
                      const double *hessian, size_t stride)
{
    int faults = is_fault(edge, f64, "the value", value, edge->value);
    for (size_t i = 0; i < EDGE_VARIABLES; i++) {
        char what[] = { 'd', "XYZ"[i], '\0', '\0' };
        faults += is_fault(edge, f64, what, gradient[i], edge->gradient[i]);
        for (size_t k = 0; hessian && k < EDGE_VARIABLES; k++) {
            size_t pair = i > k ? i * (i + 1) / 2 + k : k * (k + 1) / 2 + i;
            what[2] = "XYZ"[k];
            faults += is_fault(edge, f64, what, hessian[i * stride + k], edge->hessian[pair]);
        }
    }
    return faults;
}
