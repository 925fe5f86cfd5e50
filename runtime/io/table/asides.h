/* The rows of a table that are not data: titles, units, repeated headers, totals and footers. */
#ifndef SCREE_IO_TABLE_ASIDES_H
#define SCREE_IO_TABLE_ASIDES_H

#include "io/table/layout.h"

struct skipped {
    size_t count, line;
    struct excerpt excerpt; /* of the first */
};

/* The last rows so far, if they are totals, and the size of the table without them. */
struct summary {
    struct skipped skipped;
    unsigned words; /* that have headed any row */
    size_t rows, rows_left_out, groups;
};

/* Start from {0}, but for the first three. */
struct asides {
    const char *path;
    const struct layout *layout;
    bool is_strict; /* nobody sees the notes, so only what cannot be data is skipped */

    size_t unit_rows_left;
    struct skipped titles, units, commented, quoted, footer;
    struct summary summary;
    struct error footer_error; /* what is wrong, should more data follow */
    struct skipped reordered;  /* a commented header that the rows to come may follow */
};

/* `above` is at the start of the text; `row` is scratch. */
bool asides_begin(struct asides *asides, struct scanner above, struct row *row,
                  struct error *error);

/* Each is true if the row is an aside. The second is for a row that `error` says is not data. */
bool asides_take_units(struct asides *asides, const struct row *row);
bool asides_take_stray(struct asides *asides, const struct row *row, const struct data_table *table,
                       struct error *error);

/* A comment may be the header of a joined file. This fails only for want of memory. */
bool asides_see_comment(struct asides *asides, const struct row *row, const struct wishes *wishes,
                        struct error *error);

/* Whether the row could be a remark under the table, rather than a slip in it. */
bool asides_could_be_footer(const struct asides *asides, const struct row *row);

/* Comes before the row is added to the table. Fails if what seemed a footer was not, or if a
 * comment has put the columns in another order. */
bool asides_see_data(struct asides *asides, const struct row *row, const struct data_table *table,
                     struct error *error);

/* For a row of several lines: two ditto marks make a quoted field of the rows between them. */
void asides_see_long_row(struct asides *asides, const struct row *row);

/* Takes any totals off the end of the table, and writes the notes. */
void asides_finish(const struct asides *asides, struct data_table *table);

void skip_row(struct skipped *skipped, const struct row *row);

#endif
