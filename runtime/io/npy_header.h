/* The header of NumPy's .npy format. */
#ifndef SCREE_IO_NPY_HEADER_H
#define SCREE_IO_NPY_HEADER_H

#include "io/stored.h"
#include "support/text.h"

bool npy_has_magic(const struct text *start);

/* A file_measure. */
bool npy_measure(size_t *size, const struct text *start, const char *path, struct error *error);

/* The tensor within a file's bytes, which it borrows. `path` is for messages. */
bool npy_find_tensor(struct stored_tensor *stored, const char *bytes, size_t size, const char *path,
                     struct error *error);

/* For row-major elements, not bf16, in the host's byte order. Every shape takes the same room. */
struct npy_header {
    char bytes[128];
};
struct npy_header npy_header_for(const struct tensor *layout);

#endif
