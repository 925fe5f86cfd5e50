/* The sine, cosine and tangent of radians. */

/* Up to the limit, three pieces of pi leave full relative precision even beside a zero. That
 * takes FMA; without it, every argument is past the limit. */
#define REDUCTION_LIMIT (HAS_FMA ? BY_PRECISION(0x1p17f, 0x1p40) : -1)

/* Replaces the lanes of y where x is past the limit. Each goes to the driver alone, since PoCL's
 * vector sine is wrong in a small lane beside a huge one. Out of line, to keep call sites small. */
static __attribute__((noinline, cold)) vreal scree_mend_far_lanes(vreal x, vreal y, int want_cosine)
{
    union {
        vreal all;
        real lane[LANES];
    } angle = { x }, result = { y };
#pragma unroll 1
    for (int i = 0; i < LANES; i++)
        if (fabs(angle.lane[i]) > REDUCTION_LIMIT)
            result.lane[i] = want_cosine ? cos(angle.lane[i]) : sin(angle.lane[i]);
    return result.all;
}

/* x - count * fraction * pi, where `fraction` is a power of two. The first step is exact. */
INLINE vreal scree_subtract_pi(vreal x, vreal count, real fraction)
{
    x = FMA(count, -fraction * SCREE_PI_HIGH, x);
    x = FMA(count, -fraction * SCREE_PI_MIDDLE, x);
    return FMA(count, -fraction * SCREE_PI_LOW, x);
}

/* r (1 + t p). Adding 0 makes a zero product positive, so that -0 gives -0. */
INLINE vreal scree_finish_sine(vreal r, vreal t, vreal p)
{
    return FMA(r, FMA(t, p, 0), r);
}

/* (-1)^half_turns sin(r), for |r| <= pi/2. */
INLINE vreal scree_sin_after(vreal r, vbits half_turns)
{
    vreal t = r * r;
    return scree_finish_sine(scree_negate_if_odd(r, half_turns), t, scree_wide_sin_series(t));
}

INLINE vreal scree_sin(vreal x)
{
    vreal rounded = FMA(x, SCREE_INVERSE_PI, ROUNDER);
    vreal y = scree_sin_after(scree_subtract_pi(x, rounded - ROUNDER, 1), BITS_OF(rounded));
    if (ANY(fabs(x) > REDUCTION_LIMIT))
        y = scree_mend_far_lanes(x, y, 0);
    return y;
}

INLINE vreal scree_cos(vreal x)
{
    vreal rounded = FMA(x, SCREE_INVERSE_PI, REAL(0.5)) + ROUNDER;
    vreal r = scree_subtract_pi(x, (rounded - ROUNDER) - REAL(0.5), 1);
    vreal y = scree_sin_after(r, BITS_OF(rounded));
    if (ANY(fabs(x) > REDUCTION_LIMIT))
        y = scree_mend_far_lanes(x, y, 1);
    return y;
}

INLINE vreal scree_sincos(vreal x, vreal *cosine)
{
    vreal rounded = FMA(x, 2 * SCREE_INVERSE_PI, ROUNDER);
    vreal r = scree_subtract_pi(x, rounded - ROUNDER, REAL(0.5)), t = r * r;
    vreal sin_r = scree_finish_sine(r, t, scree_narrow_sin_series(t));
    vreal cos_r = FMA(t, scree_narrow_cos_series(t), 1);

    vbits quarters = BITS_OF(rounded);
    vmask even = (quarters & 1) == 0;
    vreal s = scree_negate_if_odd(even ? sin_r : cos_r, quarters >> 1);
    vreal c = scree_negate_if_odd(even ? cos_r : -sin_r, quarters >> 1);
    if (ANY(fabs(x) > REDUCTION_LIMIT)) {
        s = scree_mend_far_lanes(x, s, 0);
        c = scree_mend_far_lanes(x, c, 1);
    }
    *cosine = c;
    return s;
}

INLINE vreal scree_tan(vreal x)
{
    vreal cosine, sine = scree_sincos(x, &cosine);
    return sine / cosine;
}
