/* The names in printed text: the user's, and fresh ones that clash with none of them. */
#ifndef SCREE_CODEGEN_DIFF_NAMES_H
#define SCREE_CODEGEN_DIFF_NAMES_H

#include "codegen/diff/cases.h"
#include "support/arena.h"

/* A set of indices is a mask: the free slots first, and then the loops by depth. */
typedef uint64_t index_set;
#define INDEX_BIT_COUNT 64

/* Start from {0}. Running out of memory sets `failed`, and gives "" for any text. */
struct names {
    struct arena arena;
    const char **slots; /* a hash set */
    size_t slot_count, taken_count;
    const char *indices[INDEX_BIT_COUNT];
    bool failed;
};

/* Text that lasts as long as the names do. */
const char *names_text(struct names *names, const char *format, ...) PRINTF_LIKE(2);

/* Takes `wanted`, which must outlive the names, adding underscores until it is fresh. */
const char *names_claim(struct names *names, const char *wanted);

/* Takes the next fresh name of the series t1, t2, ..., which `counter` is at. */
const char *names_claim_numbered(struct names *names, const char *prefix, unsigned *counter);

/* The same name for the same bit, each time. */
const char *names_index(struct names *names, int bit);

/* These hold even where a user's name hides a built-in one. A number may read as -3*pi/4. */
const char *names_function(struct names *names, const char *name);
const char *names_number(struct names *names, double value);

void names_free(struct names *names);

#endif
