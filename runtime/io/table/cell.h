/* What one field of a table holds. */
#ifndef SCREE_IO_TABLE_CELL_H
#define SCREE_IO_TABLE_CELL_H

#include "support/text.h"

#include <string.h>

/* UTF-8, without the blanks and quotes round it; a quote inside is still doubled. */
struct field {
    const char *begin, *end;
    bool quoted;
};

enum cell_kind { CELL_BLANK, CELL_MISSING, CELL_NAN, CELL_NUMBER, CELL_TOO_LARGE, CELL_TEXT };

struct cell {
    double value;
    enum cell_kind kind;
    char mark;     /* the decimal mark that its spelling implies, or 0 */
    bool doubtful; /* such as 1,234: read as a fraction, though the mark could group digits */
    bool grouped;  /* by points or commas, beyond doubt */
};

struct cell cell_read(struct field field);
void cell_read_into(struct cell *cell, const struct field *field); /* faster, for want of a copy */
bool field_is_number(struct field field);

/* Text that is not a missing value, and does not start as a number does. */
bool field_is_name(struct field field);

/* The place from 1 of the field among `words`, in any case; or 0. They are lower-case ASCII. */
size_t field_find(struct field field, const char *const *words, size_t count);

/* Whether a name is more than ASCII, and short enough for its Unicode form to be worth changing:
 * the time to order a letter's accents grows as their square. */
bool needs_normalising(const char *name);

/* Replaces what `text` held. */
void field_copy(struct text *text, struct field field);

/* The start of a field, on one line, for a message. */
struct excerpt {
    char text[48];
};
struct excerpt field_excerpt(struct field field);

/* The bytes in the blank at `at`, or 0. Byte-order marks and Ctrl-Z count as blanks. */
size_t blank_length(const char *at);
struct field field_trimmed(struct field field);

#define EACH_BYTE 0x0101010101010101U

/* With the first in the low byte. */
static inline uint64_t load_eight_bytes(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

#endif
