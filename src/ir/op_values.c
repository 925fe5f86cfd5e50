#define _DEFAULT_SOURCE /* for lgamma_r */

#include "ir/op_values.h"

double sin_turns(double turns)
{
    double rest = turns - nearbyint(turns);
    if (fabs(rest) > 0.25)
        rest = copysign(0.5, rest) - rest;
    return sin(2 * M_PI * rest);
}

double cos_turns(double turns)
{
    return sin_turns(0.25 - fabs(turns - nearbyint(turns)));
}

/* lgamma writes the global signgam. */
double log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

double floored_mod(double a, double b)
{
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Recurrence up to where the asymptotic series is good to a double's last digit. */
static long double polygamma_of_positive(int order, long double x)
{
    static const long double bernoulli[] = { 1.0L / 6,  -1.0L / 30,     1.0L / 42, -1.0L / 30,
                                             5.0L / 66, -691.0L / 2730, 7.0L / 6,  -3617.0L / 510 };
    long double sum = 0;
    while (x < 16 + 2 * order) {
        sum += powl(x, -(order + 1));
        x += 1;
    }
    sum += order ? powl(x, -order) / order : -logl(x);
    long double power = powl(x, -(order + 1));
    sum += power / 2;
    long double term = power * (order + 1) / (2 * x);
    for (int k = 1; k <= (int)COUNT_OF(bernoulli); k++) {
        sum += bernoulli[k - 1] * term;
        term *= (long double)(order + 2 * k) * (order + 2 * k + 1) /
                ((long double)(2 * k + 1) * (2 * k + 2) * x * x);
    }
    return (order % 2 ? 1 : -1) * tgammal(order + 1) * sum;
}

double polygamma(int order, double x)
{
    if (order < 0 || order > MAX_POLYGAMMA_ORDER || (x <= 0 && floor(x) == x) || isnan(x))
        return NAN;
    if (x > 0)
        return (double)polygamma_of_positive(order, x);
    /* The reflection formula's cotangent has period 1, so x's fraction can stand in for it. */
    long double above = (long double)x - floor(x);
    long double below = (long double)ceil(x) - x;
    long double mirror =
        polygamma_of_positive(order, 1.0L - x) - polygamma_of_positive(order, below);
    return (double)(polygamma_of_positive(order, above) + (order % 2 ? -mirror : mirror));
}
