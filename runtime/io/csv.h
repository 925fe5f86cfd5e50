/* Comma-separated numbers, under an optional row of names. */
#ifndef SCREE_IO_CSV_H
#define SCREE_IO_CSV_H

#include "io/matrix.h"
#include "support/text.h"

/* `contents` has no zero byte; `path` is for messages. Free the matrix even after a failure. */
bool csv_parse(struct matrix *matrix, const char *contents, const char *path, struct error *error);

/* Each adds one line. */
void csv_add_names(struct text *text, const char *const *names, size_t count);
void csv_add_numbers(struct text *text, const double *numbers, size_t count);

#endif
