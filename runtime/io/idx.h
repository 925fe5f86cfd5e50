/* The IDX format, which MNIST and its relatives come in. */
#ifndef SCREE_IO_IDX_H
#define SCREE_IO_IDX_H

#include "io/stored.h"
#include "support/text.h"

bool idx_has_magic(const struct text *start);

/* A file_measure. */
bool idx_measure(size_t *size, const struct text *start, const char *path, struct error *error);

/* The tensor within a file's bytes, which it borrows. `path` is for messages. */
bool idx_find_tensor(struct stored_tensor *stored, const char *bytes, size_t size, const char *path,
                     struct error *error);

#endif
