/* A growing string. Start from {0}. Running out of memory sets `failed`: check it once, last. */
#ifndef SCREE_SUPPORT_TEXT_H
#define SCREE_SUPPORT_TEXT_H

#include "support/error.h"

#include <stdarg.h>
#include <stddef.h>

struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t count);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments);

/* Never NULL. Valid until the text changes. */
const char *text_string(const struct text *text);

/* The same, for a message: if the text has failed, that is said in place of a misleading part. */
const char *text_or_excuse(const struct text *text);
void text_free(struct text *text);

bool starts_with(const char *text, const char *start);

#endif
