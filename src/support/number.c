#include "support/number.h"

#include <float.h>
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

struct digits format_double(double value)
{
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
    (void)snprintf(digits.text, sizeof digits.text, "%g", value);
    leave_c_locale(previous);
    return digits;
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
