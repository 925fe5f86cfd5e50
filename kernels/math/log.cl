/* The natural logarithm. */

/* Gives m in [3/4, 3/2), where x = m * 2^exponent. Where log(x) is not finite, the exponent is
 * that logarithm, or m is NaN. */
INLINE vreal scree_split_exponent(vreal x, vreal *exponent)
{
#ifdef AVX512
    vreal m = AVX512(getmant)(x, 15 /* that interval, and NaN below zero */, EVERY_LANE);
    *exponent = AVX512(getexp)(x, EVERY_LANE) - AVX512(getexp)(m, EVERY_LANE);
    return m;
#else
    vmask subnormal = x < REAL_MIN;
    vbits bits = BITS_OF(subnormal ? x * (1 / REAL_EPSILON) : x);
    /* The carry into the exponent's field comes at 3/2. */
    vbits field = (bits + (BITS_OF((vreal)1) - BITS_OF((vreal)REAL(0.75)))) >> FRACTION_BITS;
    vreal bias = subnormal ? (vreal)(ROUNDER + EXPONENT_BIAS + FRACTION_BITS) : (vreal)(ROUNDER + EXPONENT_BIAS);
    vreal n = FROM_BITS(field | BITS_OF((vreal)ROUNDER)) - bias;

    n = x < INFINITY ? n : x;
    n = x == 0 ? (vreal)-INFINITY : n;
    *exponent = x < 0 ? (vreal)NAN : n;
    return FROM_BITS(bits - ((field - EXPONENT_BIAS) << FRACTION_BITS));
#endif
}

/* log(1 + f), for f in [-1/4, 1/2). */
INLINE vreal scree_log_near_one(vreal f)
{
#if REAL_BITS == 32
    return FMA(f * f, scree_log_series(f), f);
#else
    /* This is 2 atanh(s). Writing 2s as f - sf keeps the division's error out of the first term. */
    vreal s = f / (f + 2), t = s * s;
    return FMA(s, FMA(t, scree_log_series(t), -f), f);
#endif
}

INLINE vreal scree_log(vreal x)
{
    vreal exponent;
    vreal m = scree_split_exponent(x, &exponent);
    return FMA(exponent, SCREE_LN2, scree_log_near_one(m - 1));
}

INLINE vreal scree_log1p(vreal x)
{
    vreal sum = 1 + x, lost = x - (sum - 1), y = scree_log(sum);
    y = fabs(lost) > 0 ? y + lost / sum : y;
    return sum == 1 ? x : y;
}
