#include "support/number.h"

#include "support/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Asking for "C" yields a shared object, so this is cheap. */
static locale_t enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

static void leave_c_locale(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

static struct digits format_shortest(double value, bool single)
{
    struct digits digits = { "nan" };
    if (isnan(value))
        return digits;
    locale_t previous = enter_c_locale();
    for (int count = single ? FLT_DIG : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        (void)snprintf(digits.text, sizeof digits.text, "%.*g", count, value);
        if ((single ? strtof(digits.text, NULL) : strtod(digits.text, NULL)) == value)
            break;
    }
    leave_c_locale(previous);
    return digits;
}

/* Writes backwards from `end`, and returns the start. */
static char *put_whole(char *end, uint64_t whole, int least_count)
{
    for (; whole > 0 || least_count > 0; whole /= 10, least_count--)
        *--end = (char)('0' + whole % 10);
    return end;
}

/* As %.*g, for a decimal that is already rounded to that precision. */
static struct digits spell(struct decimal decimal, bool negative, int precision)
{
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    char figures[20];
    const char *first = put_whole(figures + sizeof figures, decimal.digits, 1);
    int count = (int)(figures + sizeof figures - first);
    int power = decimal.exponent + count - 1;
    bool scientific = power < -4 || power >= precision;
    int point = scientific ? 1 : power + 1;

    struct digits digits = { "" };
    char *to = digits.text;
    if (negative)
        *to++ = '-';
    for (int i = point > 0 ? 0 : point - 1; i < count || i < point; i++) {
        if (i == point)
            *to++ = '.';
        *to++ = (char)(i >= 0 && i < count ? first[i] : '0');
    }
    if (scientific) {
        *to++ = 'e';
        *to++ = power < 0 ? '-' : '+';
        (void)put_whole(to + (abs(power) < 100 ? 2 : 3), (uint64_t)abs(power), 2);
    }
    return digits;
}

struct digits format_double(double value)
{
    for (int count = DBL_DIG; isnormal(value) && count <= DBL_DECIMAL_DIG; count++) {
        struct decimal decimal;
        double back = 0;
        if (!decimal_from_double(&decimal, fabs(value), count) ||
            !decimal_to_double(decimal, &back))
            break;
        if (back == fabs(value))
            return spell(decimal, value < 0, count);
    }
    return format_shortest(value, false);
}

struct digits format_float(double value)
{
    return format_shortest((float)value, true);
}

struct digits format_brief(double value)
{
    struct digits digits;
    locale_t previous = enter_c_locale();
    (void)snprintf(digits.text, sizeof digits.text, "%g", isnan(value) ? NAN : value);
    leave_c_locale(previous);
    return digits;
}

int format_plainly(char *out, size_t size, const char *format, va_list arguments)
{
    locale_t previous = enter_c_locale();
    int count = vsnprintf(out, size, format, arguments);
    leave_c_locale(previous);
    return count;
}

double parse_double(const char *text, const char **end)
{
    char *stop = NULL;
    locale_t previous = enter_c_locale();
    double value = strtod(text, &stop);
    leave_c_locale(previous);
    if (end)
        *end = stop;
    return value;
}

struct digits format_whole(uint64_t value)
{
    struct digits digits;
    (void)snprintf(digits.text, sizeof digits.text, "%" PRIu64, value);
    return digits;
}
