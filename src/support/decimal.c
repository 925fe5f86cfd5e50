#include "support/decimal.h"

#include <float.h>
#include <math.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

enum { STEP = 28, LEAST_POWER = -12 * STEP, GREATEST_POWER = 13 * STEP - 1 };

/* bits * 2^exponent, with the top bit set. Each one made here is cut short, never rounded up, and
 * so falls short by less than one part in 2^63. */
struct binary {
    uint64_t bits;
    int exponent;
};

static struct binary normalised(uint64_t bits, int exponent)
{
    int shift = __builtin_clzll(bits);
    return (struct binary){ bits << shift, exponent - shift };
}

static struct binary product(struct binary a, struct binary b)
{
    uint128 whole = (uint128)a.bits * b.bits;
    uint64_t high = (uint64_t)(whole >> 64);
    uint64_t spare = ~high >> 63;
    return (struct binary){ high << spare | ((uint64_t)whole >> 63 & spare),
                            a.exponent + b.exponent + 64 - (int)spare };
}

/* Cut short three times: less than 6 units too low. */
static struct binary times_power_of_ten(struct binary value, int power)
{
    /* 10^LEAST_POWER, and onwards by STEP. */
    static const struct binary coarse[] = {
        { 0xe3e27a444d8d98b7, -1180 }, { 0xe61acf033d1a45df, -1087 }, { 0xe858ad248f5c22c9, -994 },
        { 0xea9c227723ee8bcb, -901 },  { 0xece53cec4a314ebd, -808 },  { 0xef340a98172aace4, -715 },
        { 0xf18899b1bc3f8ca1, -622 },  { 0xf3e2f893dec3f126, -529 },  { 0xf64335bcf065d37d, -436 },
        { 0xf8a95fcf88747d94, -343 },  { 0xfb158592be068d2e, -250 },  { 0xfd87b5f28300ca0d, -157 },
        { 0x8000000000000000, -63 },   { 0x813f3978f8940984, 30 },    { 0x82818f1281ed449f, 123 },
        { 0x83c7088e1aab65db, 216 },   { 0x850fadc09923329e, 309 },   { 0x865b86925b9bc5c2, 402 },
        { 0x87aa9aff79042286, 495 },   { 0x88fcf317f22241e2, 588 },   { 0x8a5296ffe33cc92f, 681 },
        { 0x8bab8eefb6409c1a, 774 },   { 0x8d07e33455637eb2, 867 },   { 0x8e679c2f5e44ff8f, 960 },
        { 0x8fcac257558ee4e6, 1053 },
    };
    static const uint64_t powers_of_five[STEP] = {
        1U,
        5U,
        25U,
        125U,
        625U,
        3125U,
        15625U,
        78125U,
        390625U,
        1953125U,
        9765625U,
        48828125U,
        244140625U,
        1220703125U,
        6103515625U,
        30517578125U,
        152587890625U,
        762939453125U,
        3814697265625U,
        19073486328125U,
        95367431640625U,
        476837158203125U,
        2384185791015625U,
        11920928955078125U,
        59604644775390625U,
        298023223876953125U,
        1490116119384765625U,
        7450580596923828125U,
    };
    unsigned index = (unsigned)(power - LEAST_POWER);
    struct binary fine = normalised(powers_of_five[index % STEP], (int)(index % STEP));
    return product(value, product(coarse[index / STEP], fine));
}

bool decimal_to_double(struct decimal decimal, double *value)
{
    /* Digits dropped after the 19th are worth up to 19 more units. */
    enum { SPARE_BITS = 64 - DBL_MANT_DIG, HALF = 1 << (SPARE_BITS - 1), SHORTFALL = 26 };
    *value = 0;
    if (decimal.digits == 0)
        return true;
    if (decimal.exponent < LEAST_POWER || decimal.exponent > GREATEST_POWER)
        return false;
    struct binary near = times_power_of_ten(normalised(decimal.digits, 0), decimal.exponent);
    uint64_t rest = near.bits % (1U << SPARE_BITS);
    int exponent = near.exponent + 64;
    if (HALF - rest <= SHORTFALL || exponent < DBL_MIN_EXP || exponent >= DBL_MAX_EXP)
        return false;
    /* The leading bit, and any carry from rounding, add to the exponent's field. */
    uint64_t bits = ((uint64_t)(exponent - DBL_MIN_EXP) << (DBL_MANT_DIG - 1)) +
                    (near.bits >> SPARE_BITS) + (rest > HALF);
    memcpy(value, &bits, sizeof bits);
    return true;
}

bool decimal_from_double(struct decimal *decimal, double value, int count)
{
    enum { FRACTION_BITS = 6, SHORTFALL = 6 };
    const double log10_of_2 = 0.30102999566398120;
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    struct binary exact = normalised((uint64_t)(fraction * 0x1p53), exponent - DBL_MANT_DIG);

    /* This brings the value between 1e16 and 2e17. */
    int power = 16 - (int)floor((exponent - 1) * log10_of_2);
    struct binary near = times_power_of_ten(exact, power);
    uint64_t scaled = near.bits >> (-near.exponent - FRACTION_BITS);
    int dropped = 17 - count + (scaled >> FRACTION_BITS >= 100000000000000000U);
    uint64_t unit = 1U << FRACTION_BITS;
    for (int i = 0; i < dropped; i++)
        unit *= 10;
    uint64_t rest = scaled % unit;
    *decimal = (struct decimal){ scaled / unit + (rest > unit / 2), dropped - power };
    return unit / 2 - rest > SHORTFALL;
}
