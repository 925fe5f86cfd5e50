#include "support/text.h"

#include "support/memory.h"
#include "support/number.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(struct text *text, size_t count)
{
    if (!text->failed && !reserve(&text->bytes, &text->capacity, text->length + count + 1, 1))
        text->failed = true;
    return !text->failed;
}

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
    if (!make_room(text, count))
        return;
    memcpy(text->bytes + text->length, bytes, count);
    text->length += count;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    int count = format_plainly(brief, sizeof brief, format, arguments);

    if (count < 0) {
        text->failed = true;
    } else if ((size_t)count < sizeof brief) {
        text_add_bytes(text, brief, (size_t)count);
    } else if (make_room(text, (size_t)count)) {
        (void)format_plainly(text->bytes + text->length, (size_t)count + 1, format, again);
        text->length += (size_t)count;
    }
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

const char *text_or_excuse(const struct text *text)
{
    return text->failed ? "(out of memory)" : text_string(text);
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){ 0 };
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
