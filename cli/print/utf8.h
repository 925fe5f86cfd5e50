/* Reading text that may not be UTF-8. */
#ifndef SCREE_CLI_PRINT_UTF8_H
#define SCREE_CLI_PRINT_UTF8_H

#include <stddef.h>

/* The length of the well-formed UTF-8 character at `text`, or 0. */
size_t character_length(const unsigned char *text);

#endif
