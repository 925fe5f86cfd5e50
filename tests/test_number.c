#include "io/table/cell.h"
#include "support/number.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 200000 };

static uint64_t draw(void)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* Any finite double, one of everyday size, or one of few digits. */
static double draw_double(int trial)
{
    uint64_t bits = draw();
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    if (trial % 3 == 0 && isfinite(value))
        return value;
    if (trial % 3 == 1)
        return ldexp((double)(bits >> 11), (int)(draw() % 100) - 90);
    return (double)(bits % 100000) * pow(10, (double)(draw() % 40) - 20);
}

static void check_reading(const char *text)
{
    double expected = strtod(text, NULL);
    struct cell cell = cell_read((struct field){ text, text + strlen(text), false });
    if (cell.value != expected || !signbit(cell.value) != !signbit(expected))
        ck_abort_msg("%s: got %a, want %a", text, cell.value, expected);
}

static void check_writing(double value)
{
    char expected[32];
    for (int count = 15; count <= 17; count++) {
        (void)snprintf(expected, sizeof expected, "%.*g", count, value);
        if (strtod(expected, NULL) == value)
            break;
    }
    if (strcmp(format_double(value).text, expected) != 0)
        ck_abort_msg("got %s, want %s", format_double(value).text, expected);
}

START_TEST(reading_agrees_with_strtod)
{
    char text[128];
    for (int i = 0; i < TRIALS; i++) {
        double value = draw_double(i);
        (void)snprintf(text, sizeof text, "%.*g", (int)(draw() % 24) + 1, value);
        check_reading(text);
        (void)snprintf(text, sizeof text, "%llue%d", (unsigned long long)(draw() >> draw() % 64),
                       (int)(draw() % 720) - 370);
        check_reading(text);
        /* Rounding is hardest half way between two doubles. */
        long double middle = ((long double)value + nextafter(value, 0)) / 2;
        (void)snprintf(text, sizeof text, "%.*Le", (int)(draw() % 12) + 16, middle);
        check_reading(text);
    }
    check_reading("9007199254740993");
    check_reading("9007199254740993.00000000000000000000000000001");
    check_reading("-0.000000000000000000000000000000");
    check_reading("1e-99999999999999");
}
END_TEST

START_TEST(writing_agrees_with_printf)
{
    for (int i = 0; i < TRIALS; i++)
        check_writing(draw_double(i));
    for (int power = -1074; power <= 1023; power++) {
        const double edges[] = { ldexp(1, power), pow(10, power % 309) };
        for (int k = 0; k < 2; k++) {
            check_writing(edges[k]);
            check_writing(nextafter(edges[k], 0));
            check_writing(-nextafter(edges[k], INFINITY));
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reading_agrees_with_strtod);
    tcase_add_test(tests, writing_agrees_with_printf);
}
