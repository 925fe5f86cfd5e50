/* The steps that the routines share. Where a target has an instruction for a step, the portable
 * form beside it gives the same answer. */

#if REAL_BITS == 64
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define BY_PRECISION(f32, f64) f64
#else
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define BY_PRECISION(f32, f64) f32
#endif

typedef WIDE(JOIN(u, BITS_NAME)) vbits;
#define BITS_OF(x) JOIN(as_, WIDE(JOIN(u, BITS_NAME)))(x)
#define FROM_BITS(bits) JOIN(as_, WIDE(REAL_NAME))(bits)

/* Adding this to a small number rounds it to a whole one, which the sum's lowest bits hold. */
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

#if LANES * REAL_BITS == 512 && defined(__AVX512DQ__) && HAS_CPU_BUILTIN(__builtin_ia32_rangeps512_mask)
#define AVX512(name) JOIN(__builtin_ia32_##name, BY_PRECISION(ps512_mask, pd512_mask))
/* The last arguments of each: no lane is masked, and the rounding mode is the current one. */
#define EVERY_LANE (vreal)0, BY_PRECISION(0xffff, 0xff), 4
#endif

/* PoCL's own rint, floor and ceil take 12 to 25 instructions. */
#if HAS_CPU_BUILTIN(__builtin_elementwise_roundeven)
#define ROUNDING(function, builtin) __builtin_elementwise_##builtin
#else
#define ROUNDING(function, builtin) function
#endif

INLINE vreal scree_rint(vreal x)
{
    return ROUNDING(rint, roundeven)(x);
}

INLINE vreal scree_floor(vreal x)
{
    return ROUNDING(floor, floor)(x);
}

INLINE vreal scree_ceil(vreal x)
{
    return ROUNDING(ceil, ceil)(x);
}

/* These two keep a NaN. */
INLINE vreal scree_at_most(vreal x, real limit)
{
    return x > limit ? (vreal)limit : x;
}

INLINE vreal scree_at_least(vreal x, real limit)
{
    return x < limit ? (vreal)limit : x;
}

INLINE vreal scree_negate_if_odd(vreal x, vbits count)
{
    return FROM_BITS(BITS_OF(x) ^ (count << (REAL_BITS - 1)));
}
