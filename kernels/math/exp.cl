/* The exponential, and the two functions that are made from exp(x) - 1. */

/* exp(x) rounds to 0 below the first, and overflows above the second. */
#define EXP_LOWEST BY_PRECISION(-104.0f, -746.0)
#define EXP_HIGHEST BY_PRECISION(89.0f, 710.0)
/* Beyond this, exp(-x) is lost beside 1. */
#define EXP_NEGLIGIBLE BY_PRECISION(20.0f, 40.0)

/* Gives r, where x = n log(2) + r. `*rounded` is n + ROUNDER. */
INLINE vreal scree_reduce_by_ln2(vreal x, vreal *rounded)
{
    *rounded = FMA(x, SCREE_INVERSE_LN2, ROUNDER);
    vreal n = *rounded - ROUNDER;
    return FMA(n, -SCREE_LN2_LOW, FMA(n, -SCREE_LN2_HIGH, x));
}

/* 2^n, for a normal result. Only the lowest bits of n count. */
INLINE vreal scree_power_of_two(vbits n)
{
    return FROM_BITS((n + EXPONENT_BIAS) << FRACTION_BITS);
}

INLINE vreal scree_exp(vreal x)
{
    vreal rounded;
    vreal r = scree_reduce_by_ln2(scree_at_most(scree_at_least(x, EXP_LOWEST), EXP_HIGHEST), &rounded);
    vreal y = FMA(r, scree_exp_series(r), 1);
#ifdef AVX512
    return AVX512(scalef)(y, rounded - ROUNDER, EVERY_LANE);
#else
    /* In two halves, since 2^n itself may be out of range. */
    vbits n = BITS_OF(rounded), part = n >> 1;
    return y * scree_power_of_two(part) * scree_power_of_two(n - part);
#endif
}

/* (exp(x) - 1) * 2^-halvings, where x is small enough for 2^(n - halvings) to be normal. */
INLINE vreal scree_scaled_expm1(vreal x, int halvings)
{
    vreal rounded;
    vreal r = scree_reduce_by_ln2(x, &rounded);
    vreal scale = scree_power_of_two(BITS_OF(rounded) - halvings);
    return FMA(scale, FMA(r * r, scree_expm1_series(r), r), scale - (real)1 / (1 << halvings));
}

INLINE vreal scree_expm1(vreal x)
{
    vreal bounded = scree_at_most(scree_at_least(x, -EXP_NEGLIGIBLE), EXP_HIGHEST);
    vreal y = 2 * scree_scaled_expm1(bounded, 1);
    /* Halving would lose a subnormal's last bit. */
    return fabs(x) < REAL_EPSILON / 4 ? x : y;
}

INLINE vreal scree_tanh(vreal x)
{
    vreal t = scree_scaled_expm1(scree_at_most(2 * fabs(x), EXP_NEGLIGIBLE), 0);
    /* A device's f32 division need not be correctly rounded, and could pass 1. */
    return copysign(scree_at_most(t / (t + 2), 1), x);
}
