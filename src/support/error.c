#include "support/error.h"

#include "support/number.h"

#include <stdarg.h>

void error_set(struct error *error, enum error_kind kind, struct span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)format_plainly(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->span = span;
    error->hint[0] = '\0';
}

void error_hint(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)format_plainly(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
}
