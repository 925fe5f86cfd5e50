/* What the first rows with numbers have in common, when split at one delimiter. */
#ifndef SCREE_IO_TABLE_SHAPE_H
#define SCREE_IO_TABLE_SHAPE_H

#include "io/table/scanner.h"

enum { MEASURED_ROWS = 1000 };

struct column_shape {
    size_t numbers, texts;
    size_t left, right; /* the characters that it spans, in a table of aligned spaces */
};

struct shape {
    size_t rows;
    size_t usual_count, usual_filled; /* of a row's fields */
    size_t width;                     /* the most that a row of the usual count fills */
    size_t number_bytes, texts;       /* in those rows */
    LIST(struct column_shape) columns;
    bool is_regular;    /* every row has the usual count */
    bool has_row_names; /* the first column could hold them */
    bool joins_numbers; /* a field such as `1 -2.5` shows that single spaces are delimiters */
    bool has_points, has_commas; /* as decimal marks, beyond doubt */
    bool is_aligned;
};

/* Replaces a shape, which starts from {0}. `row` is scratch, and records any failure. */
void shape_measure(struct shape *shape, struct scanner scanner, struct row *row);
void shape_free(struct shape *shape);

bool shape_is_numeric(const struct shape *shape, size_t column);

/* Finds where the `width` columns of a table of spaces lie, if they are aligned. */
void shape_find_alignment(struct shape *shape, struct scanner scanner, struct row *row,
                          size_t width);

/* Puts blank fields where an aligned row has gaps, if the column of each of its fields is clear. */
void shape_fill_gaps(const struct shape *shape, struct row *row, size_t width);

#endif
