/* Vectors and matrices in NumPy's .npy format, read where they lie. */
#ifndef SCREE_IO_NPY_H
#define SCREE_IO_NPY_H

#include "io/file.h"
#include "io/matrix.h"
#include "io/npy_header.h"

/* Numbers as a file stores them. */
struct npy_array {
    const char *bytes;
    enum element_type type;
    bool big_endian, fortran_order;
    size_t dimensions, shape[2]; /* a vector's second is 1 */
};

/* Maps the file, or reads it if it is gzipped or a pipe. Free the view even after a failure. */
bool npy_open(struct file_view *view, const char *path, struct error *error);

/* The array within a file's bytes, which it borrows. `path` is for messages. */
bool npy_view(struct npy_array *array, const char *bytes, size_t size, const char *path,
              struct error *error);

/* A vector of `columns` numbers, where `rows` is 0. */
struct npy_array npy_of_doubles(const double *values, size_t rows, size_t columns);

/* A run from one row of a matrix, or from a vector, as doubles or floats. */
void npy_copy(const struct npy_array *array, size_t row, size_t first, size_t count, bool f64,
              void *out);

/* Whether a float holds every number of its type. */
bool npy_fits_float(const struct npy_array *array);

/* `contents` has the magic; `path` is for messages. Free the matrix even after a failure. */
bool npy_parse(struct matrix *matrix, const struct text *contents, const char *path,
               struct error *error);

#endif
