/* NumPy's .npy format. */
#ifndef SCREE_IO_NPY_H
#define SCREE_IO_NPY_H

#include "io/matrix.h"
#include "support/text.h"

bool npy_has_magic(const struct text *contents);

/* `contents` has the magic; `path` is for messages. Free the matrix even after a failure. */
bool npy_parse(struct matrix *matrix, const struct text *contents, const char *path,
               struct error *error);

/* For row-major doubles in the host's byte order. Every shape takes the same room. */
struct npy_header {
    char bytes[128];
};
struct npy_header npy_header_for(size_t rows, size_t columns);

#endif
