/* What must hold of any file of tensors. */
#ifndef SCREE_TESTS_FUZZ_TENSORS_H
#define SCREE_TESTS_FUZZ_TENSORS_H

#include "io/tensor_file.h"
#include "tests/fuzz/support/files.h"

/* Opens the bytes and loads every tensor, or returns false on a proper refusal. Gzipped, they must
 * give the same; so must what scree writes of them. Free the file either way. */
bool fuzz_open_tensors(struct tensor_file *file, const uint8_t *data, size_t size);

/* Free them. */
double *fuzz_numbers_of(const struct tensor *tensor);

#endif
