#include "io/tensor.h"
#include "support/memory.h"
#include "tests/support/suite.h"

#include <math.h>

enum { HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

static void convert(enum element_type from, const void *element, enum element_type to, void *out)
{
    tensor_copy(&(struct tensor){ .type = from, .count = 1, .data = element }, 0, 1, to, out);
}

/* By the format's definition. Infinity's bits give 2^16, where rounding places it. */
static double value_of_half(int bits)
{
    return bits < 1024 ? ldexp(bits, -24) : ldexp(1024 + bits % 1024, bits / 1024 - 25);
}

static bool rounds_to(double value, int expected)
{
    uint16_t positive = 0;
    uint16_t negative = 0;
    convert(ELEMENT_F64, &value, ELEMENT_F16, &positive);
    convert(ELEMENT_F64, &(double){ -value }, ELEMENT_F16, &negative);
    return positive == expected && negative == (expected | HALF_SIGN);
}

START_TEST(every_half_widens_exactly)
{
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        int magnitude = bits % HALF_SIGN;
        double expected = magnitude < HALF_INFINITY ? value_of_half(magnitude) : INFINITY;
        double wide = 0;
        float narrow = 0;
        convert(ELEMENT_F16, &(uint16_t){ (uint16_t)bits }, ELEMENT_F64, &wide);
        convert(ELEMENT_F16, &(uint16_t){ (uint16_t)bits }, ELEMENT_F32, &narrow);
        if (magnitude > HALF_INFINITY ? !isnan(wide) || !isnan(narrow)
                                      : fabs(wide) != expected || narrow != wide ||
                                            (signbit(wide) != 0) != (bits >= HALF_SIGN))
            ck_abort_msg("%#x became %a and %a", bits, wide, narrow);
    }
}
END_TEST

/* Rounding through a float would take a midpoint's neighbours for ties. */
START_TEST(every_midpoint_rounds_to_even_and_its_neighbours_away)
{
    for (int bits = 0; bits < HALF_INFINITY; bits++) {
        double middle = (value_of_half(bits) + value_of_half(bits + 1)) / 2;
        if (!rounds_to(value_of_half(bits), bits) || !rounds_to(middle, bits + bits % 2) ||
            !rounds_to(nextafter(middle, 0), bits) ||
            !rounds_to(nextafter(middle, INFINITY), bits + 1))
            ck_abort_msg("wrong near %#x", bits);
    }
    ck_assert(rounds_to(0x1p-1074, 0) && rounds_to(0x1p16, HALF_INFINITY));
    ck_assert(rounds_to(1e300, HALF_INFINITY) && rounds_to(INFINITY, HALF_INFINITY));
    uint16_t half = 0;
    convert(ELEMENT_F32, &(float){ NAN }, ELEMENT_F16, &half);
    ck_assert_int_gt(half % HALF_SIGN, HALF_INFINITY);
}
END_TEST

static const struct {
    const void *element;
    double value;
    enum element_type type;
    uint16_t half;
} samples[] = {
    { &(const uint16_t){ 0xc020 }, -2.5, ELEMENT_BF16, 0xc100 },
    { &(const float){ 0.1F }, 0.1F, ELEMENT_F32, 0x2e66 },
    { &(const double){ 0.1 }, 0.1, ELEMENT_F64, 0x2e66 },
    { &(const uint8_t){ 255 }, 1, ELEMENT_BOOL, 0x3c00 },
    { &(const uint8_t){ 255 }, 255, ELEMENT_U8, 0x5bf8 },
    { &(const int8_t){ -128 }, -128, ELEMENT_I8, 0xd800 },
    { &(const uint16_t){ 65519 }, 65519, ELEMENT_U16, 0x7bff },
    { &(const int16_t){ -2049 }, -2049, ELEMENT_I16, 0xe800 },
    { &(const uint32_t){ UINT32_MAX }, UINT32_MAX, ELEMENT_U32, 0x7c00 },
    { &(const int32_t){ INT32_MIN }, INT32_MIN, ELEMENT_I32, 0xfc00 },
    { &(const uint64_t){ UINT64_MAX }, 0x1p64, ELEMENT_U64, 0x7c00 },
    { &(const int64_t){ -3 }, -3, ELEMENT_I64, 0xc200 },
};

START_TEST(each_type_converts_to_each_float)
{
    double wide = 0;
    float narrow = 0;
    uint16_t half = 0;
    convert(samples[_i].type, samples[_i].element, ELEMENT_F64, &wide);
    convert(samples[_i].type, samples[_i].element, ELEMENT_F32, &narrow);
    convert(samples[_i].type, samples[_i].element, ELEMENT_F16, &half);
    ck_assert(wide == samples[_i].value && narrow == (float)samples[_i].value);
    ck_assert_uint_eq(half, samples[_i].half);
}
END_TEST

START_TEST(only_the_run_is_copied)
{
    struct tensor tensor = { .type = ELEMENT_I16, .count = 4, .data = (int16_t[]){ 1, 2, 3, 4 } };
    float out[3] = { 0 };
    tensor_copy(&tensor, 1, 2, ELEMENT_F32, out);
    ck_assert(out[0] == 2 && out[1] == 3 && out[2] == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_half_widens_exactly);
    tcase_add_test(tests, every_midpoint_rounds_to_even_and_its_neighbours_away);
    tcase_add_loop_test(tests, each_type_converts_to_each_float, 0, COUNT_OF(samples));
    tcase_add_test(tests, only_the_run_is_copied);
}
