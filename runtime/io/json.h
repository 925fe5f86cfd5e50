/* Jansson, made safe from a want of memory. Left to itself it then drops a character from what it
 * reads or writes, or blames the text. */
#ifndef SCREE_IO_JSON_H
#define SCREE_IO_JSON_H

#include "support/text.h"

#include <jansson.h>

/* False if memory ran out. Otherwise *out is NULL for a text that is not JSON, and `cause` says
 * why.
 */
bool read_json(json_t **out, const char *bytes, size_t count, size_t flags, json_error_t *cause);

/* The caller frees it. NULL if memory ran out. */
char *spell_json(const json_t *value, size_t flags);

#endif
