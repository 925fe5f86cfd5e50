INLINE vreal scree_tanh(vreal x)
{
    return tanh(x);
}

