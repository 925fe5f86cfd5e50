/* Writes tensors piece by piece: the header first, and then the elements in row-major order. */
#ifndef SCREE_IO_TENSOR_WRITER_H
#define SCREE_IO_TENSOR_WRITER_H

#include "io/tensor.h"

struct tensor_writer;

/* One tensor of the type and shape of `layout`, whose data is not read. `path` ends in .npy, .csv
 * or .safetensors, or is a device or pipe, which gets CSV: a line for each first index. */
bool tensor_writer_open(struct tensor_writer **out, const char *path, const struct tensor *layout,
                        struct error *error);

/* Safetensors, whatever the path's end. The tensors' data is not read, and nothing is borrowed. */
bool tensor_writer_open_named(struct tensor_writer **out, const char *path,
                              const struct named_tensor *tensors, size_t count,
                              const struct metadata_entry *metadata, size_t metadata_count,
                              struct error *error);

/* The next whole elements, in their declared type. The tensors follow one another as declared. */
bool tensor_writer_add(struct tensor_writer *writer, const void *elements, size_t bytes,
                       struct error *error);

/* Fails if any element is missing. Freeing a writer without a commit discards what it wrote. */
bool tensor_writer_commit(struct tensor_writer *writer, struct error *error);
void tensor_writer_free(struct tensor_writer *writer);

#endif
