/* The names in a header, and how well one matches a name that is asked for. */
#ifndef SCREE_IO_TABLE_TITLE_H
#define SCREE_IO_TABLE_TITLE_H

#include "support/memory.h"

/* A header, or what a request calls it, in each form that is compared. */
struct title {
    char *text, *folded;
    char *bare, *bare_folded; /* without a trailing unit; NULL if it has none */
};

/* Free it even after a failure, which is for want of memory. */
bool title_create(struct title *title, const char *text);
void title_free(struct title *title);

enum likeness { UNLIKE, FOLDED_WITHOUT_UNIT, WITHOUT_UNIT, FOLDED, EXACT };

enum likeness title_compare(const struct title *wanted, const struct title *title);

/* Start from {0}. */
struct header {
    LIST(struct title) titles;
};

bool header_add(struct header *header, const char *text);
void header_free(struct header *header);

#endif
