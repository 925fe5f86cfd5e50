/* Types and macros for code that is written once for any LANES and REAL_BITS.
 * A true scalar is 1 and a true lane is -1, so combine masks with && || ! and choose with ?: . */

#define INLINE static inline __attribute__((always_inline))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL_NAME double
#define BITS_NAME long
#define REAL(literal) literal
#define REAL_EPSILON DBL_EPSILON
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#else
#define REAL_NAME float
#define BITS_NAME int
#define REAL(literal) JOIN(literal, f)
#define REAL_EPSILON FLT_EPSILON
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#endif

#if LANES == 1
#define WIDE(name) name
#define MASK_NAME int
#else
#define WIDE(name) JOIN(name, LANES)
#define MASK_NAME BITS_NAME
#endif

typedef REAL_NAME real;
typedef WIDE(REAL_NAME) vreal;
typedef WIDE(MASK_NAME) vmask;
typedef WIDE(uint) vuint;

#if LANES == 1
#define LANE_NUMBERS 0u
#elif LANES == 2
#define LANE_NUMBERS ((vuint)(0, 1))
#elif LANES == 4
#define LANE_NUMBERS ((vuint)(0, 1, 2, 3))
#elif LANES == 8
#define LANE_NUMBERS ((vuint)(0, 1, 2, 3, 4, 5, 6, 7))
#else
#define LANE_NUMBERS ((vuint)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#endif

#define TO_VREAL(x) JOIN(convert_, WIDE(REAL_NAME))(x)
#define TO_VMASK(x) JOIN(convert_, WIDE(MASK_NAME))(x)

#if HAS_FMA
#define FMA(a, b, c) fma((vreal)(a), (vreal)(b), (vreal)(c))
#else
#define FMA(a, b, c) ((vreal)(a) * (vreal)(b) + (vreal)(c))
#endif

/* Clang's own builtins, where it is compiling for a CPU and has them. */
#if defined(__has_builtin) && (defined(__SSE4_1__) || defined(__aarch64__))
#define HAS_CPU_BUILTIN(name) __has_builtin(name)
#else
#define HAS_CPU_BUILTIN(name) 0
#endif

#if LANES == 1
#define ANY(mask) ((mask) != 0)
#elif HAS_CPU_BUILTIN(__builtin_reduce_or)
/* One test of the mask, where PoCL's any() branches on each pair of lanes. */
#define ANY(mask) (__builtin_reduce_or(mask) < 0)
#else
#define ANY(mask) any(mask)
#endif
