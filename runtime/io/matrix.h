/* Matrices of doubles in .npy and .csv files. Messages name the file, and the place in it. */
#ifndef SCREE_IO_MATRIX_H
#define SCREE_IO_MATRIX_H

#include "io/stream.h"
#include "support/error.h"

#include <stddef.h>

struct matrix {
    size_t rows, columns; /* there may be no rows */
    double *values;       /* row-major */
    char **names;         /* a name a column, or NULL where the file has no header */
    bool is_vector;       /* a 1-D .npy array, which is read as one column */
};

/* The contents tell the format, so `path` may be a pipe. A failure leaves `matrix` empty. */
bool matrix_read(struct matrix *matrix, const char *path, struct error *error);
bool matrix_read_watched(struct matrix *matrix, const char *path, struct stream_watch watch,
                         struct error *error);
void matrix_free(struct matrix *matrix);

struct matrix_writer;

/* `path` ends in .npy or .csv, or is a device or pipe, which gets CSV. `names` may be NULL. */
bool matrix_writer_open(struct matrix_writer **out, const char *path, size_t columns,
                        const char *const *names, struct error *error);
bool matrix_writer_add(struct matrix_writer *writer, const double *values, size_t rows,
                       struct error *error);

/* The same, with text before the `columns` numbers of each row. A .npy gets only the numbers. */
bool matrix_writer_open_labelled(struct matrix_writer **out, const char *path, size_t columns,
                                 const char *const *names, const char *label_title,
                                 struct error *error);
bool matrix_writer_add_labelled(struct matrix_writer *writer, const char *label, const double *row,
                                struct error *error);

/* Puts the file in place. Freeing a writer without a commit discards what it wrote. */
bool matrix_writer_commit(struct matrix_writer *writer, struct error *error);
void matrix_writer_free(struct matrix_writer *writer);

#endif
