/* Reads the rows of a text table, keeping only the numbers asked for. */
#ifndef SCREE_IO_TABLE_READER_H
#define SCREE_IO_TABLE_READER_H

#include "io/table.h"
#include "io/table/input.h"

/* With no request, it reads every column and keeps NaN; since nobody then sees the notes, a blank
 * or a stray row is an error. `table` starts from {0}; free it even after a failure. */
bool read_text_table(struct data_table *table, struct input *input,
                     const struct table_request *request, struct error *error);

/* The same with no request, for rows that pair with another file's by their place. So a NaN, or an
 * empty row that may stand for missing numbers, is an error too. */
bool read_text_samples(struct data_table *table, struct input *input, struct error *error);

/* `unit` is "line" or "row", and `first` counts them from 1. Fails if no row is left. */
bool report_rows_left_out(struct data_table *table, const char *path, const char *unit,
                          size_t first, struct error *error);

#endif
