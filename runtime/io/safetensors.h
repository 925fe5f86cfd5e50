/* The safetensors format: a length, a JSON header of that length, and the tensors' bytes. */
#ifndef SCREE_IO_SAFETENSORS_H
#define SCREE_IO_SAFETENSORS_H

#include "io/tensor_file.h"

bool safetensors_has_magic(const struct text *start);

/* A file_measure. */
bool safetensors_measure(size_t *size, const struct text *start, const char *path,
                         struct error *error);

/* Lists the tensors and the metadata in the file's view. */
bool safetensors_parse(struct tensor_file *file, struct error *error);
void safetensors_free_header(struct tensor_file *file);

/* Appends all that comes before the tensors' bytes. `path` is for messages. */
bool safetensors_add_header(struct text *text, const struct named_tensor *tensors, size_t count,
                            const struct metadata_entry *metadata, size_t metadata_count,
                            const char *path, struct error *error);

#endif
