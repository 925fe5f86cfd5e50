/* Random numbers that depend on a counter alone. */
#ifndef SCREE_SUPPORT_SCRAMBLE_H
#define SCREE_SUPPORT_SCRAMBLE_H

#include <math.h>
#include <stdint.h>

/* Well-mixed bits, with SplitMix64's constants. */
static inline uint64_t scramble(uint64_t counter)
{
    uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* In [0, 1). */
static inline double scrambled_fraction(uint64_t counter)
{
    return (double)(scramble(counter) >> 11) * 0x1p-53;
}

/* Nearly normal, with a deviation of 1. */
static inline double scrambled_jitter(uint64_t counter)
{
    uint64_t bits = scramble(counter);
    return ((double)(bits >> 32) - (double)(bits & UINT32_MAX)) * 0x1p-32 * sqrt(6);
}

/* With an evenly spread logarithm. */
static inline double scrambled_size(uint64_t counter, double least, double greatest)
{
    return least * pow(greatest / least, scrambled_fraction(counter));
}

#endif
