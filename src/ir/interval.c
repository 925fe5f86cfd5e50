#include "ir/interval.h"

/* An end that came out as NaN is unknown. */
static struct interval between(double low, double high)
{
    return (struct interval){ isnan(low) ? -INFINITY : low, isnan(high) ? INFINITY : high };
}

static bool holds_zero(struct interval a)
{
    return a.low <= 0 && a.high >= 0;
}

static struct interval verdict(bool always, bool never)
{
    return (struct interval){ always ? 1 : 0, never ? 0 : 1 };
}

struct interval interval_point(double value)
{
    return between(value, value);
}

struct interval interval_hull(struct interval a, struct interval b)
{
    return (struct interval){ a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high };
}

static struct interval corner_product(double a, double b)
{
    return interval_point(a == 0 || b == 0 ? 0 : a * b);
}

struct interval interval_product(struct interval a, struct interval b)
{
    return interval_hull(
        interval_hull(corner_product(a.low, b.low), corner_product(a.low, b.high)),
        interval_hull(corner_product(a.high, b.low), corner_product(a.high, b.high)));
}

struct interval bound_first(const struct interval *x)
{
    return x[0];
}

struct interval bound_stride(const struct interval *x)
{
    return between(x[0].low * x[2].low + x[1].low, x[0].high * x[2].low + x[1].high);
}

struct interval bound_offset(const struct interval *x)
{
    return bound_add(x);
}

struct interval bound_lt(const struct interval *x)
{
    return verdict(x[0].high < x[1].low, x[0].low >= x[1].high);
}

struct interval bound_le(const struct interval *x)
{
    return verdict(x[0].high <= x[1].low, x[0].low > x[1].high);
}

struct interval bound_eq(const struct interval *x)
{
    return verdict(false, x[0].high < x[1].low || x[1].high < x[0].low);
}

struct interval bound_ne(const struct interval *x)
{
    return verdict(x[0].high < x[1].low || x[1].high < x[0].low, false);
}

struct interval bound_not(const struct interval *x)
{
    return (struct interval){ 1 - x[0].high, 1 - x[0].low };
}

struct interval bound_select(const struct interval *x)
{
    if (x[0].low == x[0].high)
        return x[0].low != 0 ? x[1] : x[2];
    return interval_hull(x[1], x[2]);
}

struct interval bound_add(const struct interval *x)
{
    return between(x[0].low + x[1].low, x[0].high + x[1].high);
}

struct interval bound_sub(const struct interval *x)
{
    return between(x[0].low - x[1].high, x[0].high - x[1].low);
}

struct interval bound_mul(const struct interval *x)
{
    return interval_product(x[0], x[1]);
}

struct interval bound_gate(const struct interval *x)
{
    return interval_hull(bound_mul(x), interval_point(0));
}

struct interval bound_div(const struct interval *x)
{
    struct interval a = x[0];
    struct interval b = x[1];
    if (holds_zero(b))
        return a.low >= 0 && b.low >= 0 ? between(0, INFINITY) : WHOLE_LINE;
    return interval_hull(
        interval_hull(interval_point(a.low / b.low), interval_point(a.low / b.high)),
        interval_hull(interval_point(a.high / b.low), interval_point(a.high / b.high)));
}

struct interval bound_neg(const struct interval *x)
{
    return (struct interval){ -x[0].high, -x[0].low };
}

struct interval bound_pow(const struct interval *x)
{
    if (x[0].low < 0)
        return WHOLE_LINE;
    double low = fabs(x[0].low);
    struct interval at_low =
        interval_hull(interval_point(pow(low, x[1].low)), interval_point(pow(low, x[1].high)));
    struct interval at_high = interval_hull(interval_point(pow(x[0].high, x[1].low)),
                                            interval_point(pow(x[0].high, x[1].high)));
    return interval_hull(at_low, at_high);
}

struct interval bound_powi(const struct interval *x)
{
    double power = x[1].low;
    bool even = fmod(power, 2) == 0;
    struct interval base = even ? bound_abs(x) : x[0];
    if (!even && power < 0 && holds_zero(base))
        return WHOLE_LINE;
    if (power == 2)
        return interval_product(base, base);
    return interval_hull(interval_point(pow(base.low, power)),
                         interval_point(pow(base.high, power)));
}

struct interval bound_quotient(const struct interval *x)
{
    struct interval ratio = bound_div(x);
    return (struct interval){ floor(ratio.low), floor(ratio.high) };
}

struct interval bound_mod(const struct interval *x)
{
    struct interval turns = bound_quotient(x);
    if (x[1].low == x[1].high && turns.low == turns.high && isfinite(turns.low))
        return between(x[0].low - turns.low * x[1].low, x[0].high - turns.low * x[1].low);
    return interval_hull(x[1], interval_point(0));
}

struct interval bound_fmod(const struct interval *x)
{
    double most = bound_abs(&x[1]).high;
    return (struct interval){ x[0].low < 0 ? -most : 0, x[0].high > 0 ? most : 0 };
}

struct interval bound_abs(const struct interval *x)
{
    double a = fabs(x[0].low);
    double b = fabs(x[0].high);
    return (struct interval){ holds_zero(x[0]) ? 0 : fmin(a, b), fmax(a, b) };
}

struct interval bound_min(const struct interval *x)
{
    return (struct interval){ fmin(x[0].low, x[1].low), fmin(x[0].high, x[1].high) };
}

struct interval bound_max(const struct interval *x)
{
    return (struct interval){ fmax(x[0].low, x[1].low), fmax(x[0].high, x[1].high) };
}

struct interval bound_clamp(const struct interval *x)
{
    return bound_min((struct interval[]){ bound_max(x), x[2] });
}

struct interval bound_hypot(const struct interval *x)
{
    struct interval a = bound_abs(&x[0]);
    struct interval b = bound_abs(&x[1]);
    return (struct interval){ hypot(a.low, b.low), hypot(a.high, b.high) };
}
