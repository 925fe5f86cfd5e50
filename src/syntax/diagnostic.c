/* Shows an error at its place in the source. */
#include "syntax/source.h"

#include <string.h>
#include <utf8proc.h>

/* How many bytes of a long line are shown around the start of the span. */
#define WINDOW_BEFORE 60
#define WINDOW_WIDTH 120
#define INDENT "    "
#define ELLIPSIS "..."

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

struct location source_locate(const struct source *source, struct span span)
{
    if (!source || !source->text || span.end == 0 || span.begin > source->length)
        return (struct location){ 0, 0 };
    struct location location = { 1, 1 };
    for (uint32_t k = 0; k < span.begin; k++) {
        if (source->text[k] == '\n')
            location = (struct location){ location.line + 1, 1 };
        else if (!continues_character(source->text[k]))
            location.column++;
    }
    return location;
}

static struct span line_around(const struct source *source, uint32_t at)
{
    struct span line = { at, at + (uint32_t)strcspn(source->text + at, "\n") };
    while (line.begin > 0 && source->text[line.begin - 1] != '\n')
        line.begin--;
    return line;
}

static struct span window_of(const struct source *source, struct span line, uint32_t at)
{
    struct span window = line;
    if (line.end - line.begin <= WINDOW_WIDTH)
        return window;
    if (at - line.begin > WINDOW_BEFORE)
        window.begin = at - WINDOW_BEFORE;
    if (line.end - window.begin > WINDOW_WIDTH)
        window.end = window.begin + WINDOW_WIDTH;
    while (window.begin > line.begin && continues_character(source->text[window.begin]))
        window.begin--;
    while (continues_character(source->text[window.end]))
        window.end++;
    return window;
}

/* Copies one character, with a space for any that would steer the terminal. Gives its width. */
static int show_character(const struct source *source, uint32_t *at, struct text *out)
{
    const char *bytes = source->text + *at;
    int32_t character = 0;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)bytes, -1, &character);
    *at += size > 0 ? (uint32_t)size : 1;
    if (size <= 0 || utf8proc_category(character) == UTF8PROC_CATEGORY_CC ||
        utf8proc_category(character) == UTF8PROC_CATEGORY_CF) {
        text_add(out, " ");
        return 1;
    }
    text_add_bytes(out, bytes, (size_t)size);
    return utf8proc_charwidth(character);
}

static void show_place(const struct source *source, struct span span, struct text *out)
{
    struct span line = line_around(source, span.begin);
    struct span window = window_of(source, line, span.begin);
    const char *lead = window.begin > line.begin ? INDENT ELLIPSIS : INDENT;
    int before = (int)strlen(lead);
    int under = 0;

    text_add(out, lead);
    for (uint32_t at = window.begin; at < window.end;) {
        uint32_t begin = at;
        int width = show_character(source, &at, out);
        if (begin < span.begin)
            before += width;
        else if (begin < span.end)
            under += width;
    }
    text_printf(out, "%s\n%*s^", window.end < line.end ? ELLIPSIS : "", before, "");
    for (int k = 1; k < under; k++)
        text_add(out, "~");
    text_add(out, "\n");
}

void source_render(const struct source *source, const struct error *error, enum severity severity,
                   struct text *out)
{
    static const char *const labels[] = {
        [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_NOTE] = "note"
    };
    struct location location = source_locate(source, error->span);
    if (source && source->name) {
        text_add(out, source->name);
        if (location.line)
            text_printf(out, ":%u:%u", location.line, location.column);
        text_add(out, ": ");
    }
    text_printf(out, "%s: %s\n", labels[severity], error->message);
    if (source && location.line)
        show_place(source, error->span, out);
    if (error->hint[0])
        text_printf(out, "hint: %s\n", error->hint);
}
