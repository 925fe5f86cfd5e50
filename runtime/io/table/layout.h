/* Finds a table's delimiter, header and first row from the start of its text. */
#ifndef SCREE_IO_TABLE_LAYOUT_H
#define SCREE_IO_TABLE_LAYOUT_H

#include "io/table/columns.h"
#include "io/table/shape.h"

struct layout {
    struct scanner body;  /* at the row after the header, or else at the first row of data */
    struct header header; /* a title for each column, or none */
    size_t width;         /* 0 if there is no table */
    struct shape shape;   /* of the body */
    bool adds_row_names;  /* the header was one field short, as R writes it */
    size_t matches;       /* wishes that the header answers */
    bool is_misfit;       /* the header is not as wide as the rows */
};

/* `start` holds the first lines, and its delimiter is ignored. With no wishes, a comment just above
 * the data can be the header. Free the layout even after a failure, which is for want of memory. */
bool layout_find(struct layout *layout, struct scanner *start, const struct wishes *wishes,
                 char decimal);
void layout_free(struct layout *layout);

/* Splits a comment in the body as a header; `header` stays empty unless it has a word for each
 * column. Free it even after a failure, which is for want of memory. */
bool layout_read_comment(const struct layout *layout, const struct row *row, struct header *header);

#endif
