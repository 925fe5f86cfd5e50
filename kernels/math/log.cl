INLINE vreal scree_log(vreal x)
{
    return log(x);
}

