/* The sine and cosine of 2 pi x. Taking whole turns from x is exact, so no x is too large.
 * On NVIDIA, rint is one instruction on a pipe of its own, where adding ROUNDER would be two. */

/* The fits keep the peak at 1 only under fused rounding. */
INLINE vreal scree_within_one(vreal y)
{
    return HAS_FMA ? y : scree_at_most(scree_at_least(y, -1), 1);
}

/* The parabola u = r (1 - 2|r|) has the sine's zeros, signs and symmetries. So nothing needs
 * reflecting, and a short series in |u| does the rest. */
INLINE vreal scree_sin_turns(vreal x)
{
    vreal r = x - scree_rint(x), size = fabs(r);
    vreal u = HAS_FMA ? FMA(-r, size + size, r) : r * (1 - (size + size));
    return scree_within_one(u * scree_sin_turns_series(fabs(u)));
}

INLINE vreal scree_cos_turns(vreal x)
{
    vreal r = REAL(0.25) - fabs(x - scree_rint(x));
    return scree_within_one(r * scree_cos_turns_series(r * r));
}

INLINE vreal scree_sincos_turns(vreal x, vreal *cosine)
{
    *cosine = scree_cos_turns(x);
    return scree_sin_turns(x);
}
