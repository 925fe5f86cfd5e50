/* Chosen columns of a table, in whatever form it was saved. Messages name the file and the place.
 */
#ifndef SCREE_IO_TABLE_H
#define SCREE_IO_TABLE_H

#include "support/memory.h"
#include "support/text.h"

/* Without a header, a column that has no `number` is found by its place among the requests. */
struct column_request {
    const char *name;   /* the user's name for it; also its header, unless one of these is given */
    const char *header; /* or NULL */
    uint32_t number;    /* counted from 1; or 0 */
    bool used;          /* an unused one only keeps its place, and need not be there */
};

struct table_request {
    const struct column_request *columns;
    size_t count;
    const char *group; /* the header or number of a column that names each row's group; or NULL */
    char decimal;      /* '.' or ','; 0 to tell from the file */

    /* May be NULL. It is told the rows of text so far, and returns false to make the read fail. */
    bool (*progress)(void *context, size_t rows);
    void *context;
};

struct table_column {
    double *values; /* finite or infinite, but never NaN; NULL if the column is unused */
    char *title;    /* its header as the file spells it, in UTF-8; or NULL */
};

struct table_group {
    char *name;
    size_t end; /* its rows follow those of the group before, up to here; it may have none */
};

struct data_table {
    struct table_column *columns; /* one for each request */
    size_t count, rows;
    double
        *all; /* where no columns were requested: every number, row-major, and none in `columns` */
    size_t rows_left_out; /* for a blank or NaN */

    LIST(struct table_group) groups; /* in order of first appearance; each keeps its rows' order */
    char *group_title;

    struct text notes; /* whole lines for the user, such as how many rows were left out */
};

/* `path` holds text or a .npy array, and may be a pipe. Free the table even after a failure. */
bool table_read(struct data_table *table, const char *path, const struct table_request *request,
                struct error *error);
void table_free(struct data_table *table);

#endif
