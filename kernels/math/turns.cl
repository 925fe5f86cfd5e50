INLINE vreal scree_sin_turns(vreal x)
{
    return sinpi(2 * x);
}

INLINE vreal scree_cos_turns(vreal x)
{
    return cospi(2 * x);
}

INLINE vreal scree_sincos_turns(vreal x, vreal *cosine)
{
    *cosine = cospi(2 * x);
    return sinpi(2 * x);
}
