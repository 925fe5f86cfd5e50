#include "io/table/title.h"

#include "io/table/cell.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Drops case, and differences of Unicode form. NULL if memory ran out. */
static char *normalise(const char *text)
{
    uint8_t *mapped = NULL;
    if (needs_normalising(text) &&
        utf8proc_map((const uint8_t *)text, 0, &mapped,
                     UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                         UTF8PROC_CASEFOLD | UTF8PROC_IGNORE) == UTF8PROC_ERROR_NOMEM)
        return NULL;
    char *lower = mapped ? (char *)mapped : strdup(text);
    for (char *at = lower; at && *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return lower;
}

/* Also drops blanks, underscores and hyphens; a hyphen at either end is a sign, and stays. */
static char *fold(const char *text)
{
    char *folded = normalise(text);
    if (!folded)
        return NULL;
    size_t length = strlen(folded);
    char *to = folded;
    for (size_t i = 0; i < length; i++)
        if (!strchr(i > 0 && i + 1 < length ? " \t\n_-" : " \t\n_", folded[i]))
            *to++ = folded[i];
    *to = '\0';
    return folded;
}

/* The length before a trailing (unit) or [unit], or 0. */
static size_t length_without_unit(const char *text)
{
    size_t length = strlen(text);
    if (length == 0 || !strchr(")]", text[length - 1]))
        return 0;
    for (int depth = 0; length-- > 0;) {
        depth += (strchr(")]", text[length]) != NULL) - (strchr("([", text[length]) != NULL);
        if (depth == 0)
            return (size_t)(field_trimmed((struct field){ text, text + length, false }).end - text);
    }
    return 0;
}

bool title_create(struct title *title, const char *text)
{
    size_t bare_length = length_without_unit(text);
    *title = (struct title){ .text = strdup(text), .folded = fold(text) };
    title->bare = bare_length ? strndup(text, bare_length) : NULL;
    title->bare_folded = title->bare ? fold(title->bare) : NULL;
    return title->text && title->folded && (!bare_length || title->bare_folded);
}

void title_free(struct title *title)
{
    free(title->text);
    free(title->folded);
    free(title->bare);
    free(title->bare_folded);
}

bool header_add(struct header *header, const char *text)
{
    return LIST_PUSH(&header->titles, (struct title){ 0 }) &&
           title_create(&header->titles.items[header->titles.count - 1], text);
}

void header_free(struct header *header)
{
    for (size_t i = 0; i < header->titles.count; i++)
        title_free(&header->titles.items[i]);
    free(header->titles.items);
    *header = (struct header){ 0 };
}

enum likeness title_compare(const struct title *wanted, const struct title *title)
{
    if (!wanted->text)
        return UNLIKE;
    if (strcmp(wanted->text, title->text) == 0)
        return EXACT;
    if (*wanted->folded && strcmp(wanted->folded, title->folded) == 0)
        return FOLDED;
    if (title->bare && strcmp(wanted->text, title->bare) == 0)
        return WITHOUT_UNIT;
    return title->bare && strcmp(wanted->folded, title->bare_folded) == 0 ? FOLDED_WITHOUT_UNIT
                                                                          : UNLIKE;
}
