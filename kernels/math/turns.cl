/* The sine and cosine of 2 pi x. Taking whole turns from x is exact, so no x is too large. */

/* For |r| <= 1/4. */
INLINE vreal scree_sin_within_quarter(vreal r)
{
    vreal y = r * scree_sin_turns_series(r * r);
#if !HAS_FMA
    /* The fit keeps the peak at 1 only under fused rounding. */
    y = scree_at_most(scree_at_least(y, -1), 1);
#endif
    return y;
}

/* Clamps to [-1/4, 1/4]. A NaN may give anything. */
INLINE vreal scree_clamp_to_quarter(vreal r)
{
#if defined(AVX512)
    return AVX512(range)(r, (vreal)REAL(0.25), 2 /* the lesser magnitude, r's sign */, EVERY_LANE);
#elif NVIDIA_CAPABILITY >= 86 && LANES == 1 && REAL_BITS == 32
    float clamped;
    __asm__("min.xorsign.abs.f32 %0, %1, %2;" : "=f"(clamped) : "f"(r), "f"(0.25f));
    return clamped;
#elif LANES == 1 && !defined(__SSE2__)
    return fmin(fmax(r, REAL(-0.25)), REAL(0.25));
#else
    return scree_at_most(scree_at_least(r, REAL(-0.25)), REAL(0.25));
#endif
}

INLINE vreal scree_sin_turns(vreal x)
{
    vreal r = x - scree_rint(x);
    /* Reflects what lies beyond a quarter turn. */
    return scree_sin_within_quarter(FMA(2, scree_clamp_to_quarter(r), -r));
}

INLINE vreal scree_cos_turns(vreal x)
{
    return scree_sin_within_quarter(REAL(0.25) - fabs(x - scree_rint(x)));
}

INLINE vreal scree_sincos_turns(vreal x, vreal *cosine)
{
    *cosine = scree_cos_turns(x);
    return scree_sin_turns(x);
}
