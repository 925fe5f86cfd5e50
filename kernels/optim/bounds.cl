/* Clamping. A NaN may come out as a bound: the momentum stays NaN, and marks a dead start. */

INLINE vreal keep_within(vreal x, real lower, real upper)
{
#if LANES == 1
    return fmin(fmax(x, lower), upper);
#else
    return AT_MOST(AT_LEAST(x, lower), upper);
#endif
}

/* Within [-limit, limit], which some devices do in one instruction. */
INLINE vreal keep_centred(vreal x, real limit)
{
#if LANES * REAL_BITS == 512 && defined(__AVX512DQ__) && HAS_CPU_BUILTIN(__builtin_ia32_rangeps512_mask)
    /* 2 picks the lesser magnitude with x's sign; 4 is the current rounding mode. */
#if REAL_BITS == 64
    return __builtin_ia32_rangepd512_mask(x, (vreal)limit, 2, x, 0xff, 4);
#else
    return __builtin_ia32_rangeps512_mask(x, (vreal)limit, 2, x, 0xffff, 4);
#endif
#elif NVIDIA_CAPABILITY >= 86 && LANES == 1 && REAL_BITS == 32
    float kept;
    __asm__("min.xorsign.abs.f32 %0, %1, %2;" : "=f"(kept) : "f"(x), "f"(limit));
    return kept;
#else
    return keep_within(x, -limit, limit);
#endif
}
