/* Which column of a file answers each request. */
#ifndef SCREE_IO_TABLE_COLUMNS_H
#define SCREE_IO_TABLE_COLUMNS_H

#include "io/table.h"
#include "io/table/title.h"

#define NO_COLUMN SIZE_MAX

struct wish {
    struct column_request request;
    struct title title; /* empty if it asks for a number */
    size_t column;      /* the answer */
};

/* One for each request, and then one for the group. */
struct wishes {
    struct wish *items;
    size_t count;
    struct wish *group; /* or NULL */
    size_t named;       /* how many are used and ask for a header */
    size_t least_width; /* of a table that could answer them */
};

/* Free them even after a failure, which is for want of memory. */
bool wishes_create(struct wishes *wishes, const struct table_request *request);
void wishes_free(struct wishes *wishes);

/* How many of the named ones this header could answer. */
size_t wishes_count_matches(const struct wishes *wishes, const struct header *header);

/* `header` has `width` titles, or none. Gives `table` its columns and titles, but no rows. */
bool choose_columns(struct data_table *table, struct wishes *wishes, const struct header *header,
                    size_t width, const char *path, struct error *error);

#endif
