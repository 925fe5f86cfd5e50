/* Source text, decoded once, and diagnostics that point into it. */
#ifndef SCREE_SYNTAX_SOURCE_H
#define SCREE_SYNTAX_SOURCE_H

#include "support/error.h"
#include "support/text.h"

#include <stddef.h>

struct source {
    char *name;
    char *text; /* UTF-8 that ends in NUL, with no byte-order mark, and only \n between lines */
    uint32_t length;
};

/* Both count from 1, and a column counts characters. {0, 0} is no place. */
struct location {
    uint32_t line, column;
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* Takes UTF-8 or UTF-16. Even on failure, `source` serves source_render, and must be freed. */
bool source_decode(struct source *source, const char *name, const void *bytes, size_t length,
                   struct error *error);
void source_free(struct source *source);

/* Where a span begins. */
struct location source_locate(const struct source *source, struct span span);

/* Appends `file:line:column: error: message`, the line with the span underlined, and the hint,
 * each ending in a newline. With no place it begins `file: error:`; with a NULL source, `error:`.
 */
void source_render(const struct source *source, const struct error *error, enum severity severity,
                   struct text *out);

#endif
