/* Numbers to and from text, with `.` as the decimal point whatever the caller's locale. */
#ifndef SCREE_SUPPORT_NUMBER_H
#define SCREE_SUPPORT_NUMBER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct digits {
    char text[32];
};

/* Few digits that read back as exactly `value`, or as it rounds to a float; or inf, -inf, nan. */
struct digits format_double(double value);
struct digits format_float(double value);

/* Six digits, as %g gives in the C locale. */
struct digits format_brief(double value);

struct digits format_whole(uint64_t value);

/* As vsnprintf. */
int format_plainly(char *out, size_t size, const char *format, va_list arguments);

/* As strtod. */
double parse_double(const char *text, const char **end);

#endif
