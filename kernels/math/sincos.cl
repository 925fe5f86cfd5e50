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

/* Gives sin(r) and cos(r), where x = r + quarters * pi/2 and |r| <= pi/4. */
INLINE vreal scree_reduced_sincos(vreal x, vreal *cos_r, vbits *quarters)
{
    vreal rounded = FMA(x, 2 * SCREE_INVERSE_PI, ROUNDER), count = rounded - ROUNDER;
    vreal r = FMA(count, -SCREE_PI_HIGH / 2, x); /* exact */
    r = FMA(count, -SCREE_PI_MIDDLE / 2, r);
    r = FMA(count, -SCREE_PI_LOW / 2, r);
    vreal t = r * r;
    *quarters = BITS_OF(rounded);
    *cos_r = FMA(t, scree_cos_series(t), 1);
    /* Adding 0 makes a zero product positive, so that -0 gives -0. */
    return FMA(r, FMA(t, scree_sin_series(t), 0), r);
}

/* sin(r + quarters * pi/2). */
INLINE vreal scree_add_quarters(vreal sin_r, vreal cos_r, vbits quarters)
{
    return scree_negate_if_odd((quarters & 1) == 0 ? sin_r : cos_r, quarters >> 1);
}

INLINE vreal scree_sin_or_cos(vreal x, int want_cosine)
{
    vbits quarters;
    vreal cos_r, sin_r = scree_reduced_sincos(x, &cos_r, &quarters);
    vreal y = scree_add_quarters(sin_r, cos_r, quarters + want_cosine);
    if (ANY(fabs(x) > REDUCTION_LIMIT))
        y = scree_mend_far_lanes(x, y, want_cosine);
    return y;
}

INLINE vreal scree_sin(vreal x)
{
    return scree_sin_or_cos(x, 0);
}

INLINE vreal scree_cos(vreal x)
{
    return scree_sin_or_cos(x, 1);
}

INLINE vreal scree_sincos(vreal x, vreal *cosine)
{
    vbits quarters;
    vreal cos_r, sin_r = scree_reduced_sincos(x, &cos_r, &quarters);
    vreal s = scree_add_quarters(sin_r, cos_r, quarters);
    vreal c = scree_add_quarters(cos_r, -sin_r, quarters);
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
