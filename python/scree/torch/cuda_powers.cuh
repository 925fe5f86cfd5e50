/* This comes before an emitted loss. An exponent that is a param is the same in every thread, and
 * is often small and whole, as in a focal loss. Multiplying is then many times as fast as pow. */

__device__ inline float unfused_product(float a, float b) { return __fmul_rn(a, b); }
__device__ inline double unfused_product(double a, double b) { return __dmul_rn(a, b); }

template <class R> __device__ inline R power(R base, R exponent)
{
    if (exponent != 1 && exponent != 2 && exponent != 3)
        return pow(base, exponent);
    return unfused_product(base * (exponent == 3 ? base : 1), exponent == 1 ? 1 : base);
}

#define pow power
#define powf power
