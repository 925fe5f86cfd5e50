INLINE vreal scree_sin(vreal x)
{
    return sin(x);
}

INLINE vreal scree_cos(vreal x)
{
    return cos(x);
}

INLINE vreal scree_sincos(vreal x, vreal *cosine)
{
    *cosine = cos(x);
    return sin(x);
}
