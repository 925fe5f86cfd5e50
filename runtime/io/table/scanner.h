/* Splits lines into rows of fields. */
#ifndef SCREE_IO_TABLE_SCANNER_H
#define SCREE_IO_TABLE_SCANNER_H

#include "io/table/cell.h"
#include "support/memory.h"

/* Besides real delimiters: any run of blanks, and any run but a single space. */
enum { BLANKS = ' ', WIDE_BLANKS = '\v' };

struct scanner {
    const char *at, *end; /* whole lines; a zero byte comes at or after the end */
    size_t line;          /* of `at`, from 1 */
    bool has_more;        /* lines follow `end`, and could close a quote */
    char delimiter;
    size_t width; /* the fields that a row should have, or 0: it tells `Run # 2` from a comment */
};

/* Start from {0}, and free `fields.items`. Running out of memory sets `failed`. */
struct row {
    LIST(struct field) fields;
    size_t filled; /* the count without blank fields at the end; never 0 */
    const char *begin, *end;
    size_t line;
    const char *comment; /* what follows the marker, if the row starts with one; else NULL */
    bool follows_gap;    /* an empty row */
    bool failed;

    /* The first lines, since these were set to 0, that had no field or several blank ones. */
    size_t empty_line, blank_fields_line;
};

/* Passes empty rows. False if no whole row is left. A row that is too wide keeps only the first
 * MAX_ROW_FIELDS + 1 of its fields. */
bool scan_row(struct scanner *scanner, struct row *row);

static inline bool is_spaced(char delimiter)
{
    return delimiter == BLANKS || delimiter == WIDE_BLANKS;
}

/* Joins words that blanks split, as in `New York` or `t (s)`, if that leaves `width` fields. */
void row_join_words(struct row *row, size_t width);

size_t row_count_numbers(const struct row *row);
struct excerpt row_excerpt(const struct row *row);

/* Both count from 1, and the column is in characters. */
struct place {
    size_t line, column;
};
struct place row_place(const struct row *row, const char *at);

#endif
