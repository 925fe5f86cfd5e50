/* In f64, PoCL 3's vector pow and fmod go wrong in one lane when another holds a special value.
 * These call the scalar function for each lane. */

#if LANES > 1 && REAL_BITS == 64
#define BY_LANE(name, function)                                                                    \
    static vreal name(vreal a, vreal b)                                                            \
    {                                                                                              \
        union {                                                                                    \
            vreal all;                                                                             \
            real lane[LANES];                                                                      \
        } x = { a }, y = { b };                                                                    \
        for (int i = 0; i < LANES; i++)                                                            \
            x.lane[i] = function(x.lane[i], y.lane[i]);                                            \
        return x.all;                                                                              \
    }
#else
#define BY_LANE(name, function)                                                                    \
    INLINE vreal name(vreal a, vreal b)                                                            \
    {                                                                                              \
        return function(a, b);                                                                     \
    }
#endif

BY_LANE(scree_pow, pow)
BY_LANE(scree_fmod, fmod)
