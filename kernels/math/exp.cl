INLINE vreal scree_exp(vreal x)
{
    return exp(x);
}

