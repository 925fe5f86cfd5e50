/* The tensors in a .npy, IDX, safetensors or text file, gzipped or not. The contents tell which. */
#ifndef SCREE_IO_TENSOR_FILE_H
#define SCREE_IO_TENSOR_FILE_H

#include "io/file.h"
#include "io/stored.h"
#include "io/stream.h"
#include "support/memory.h"

enum tensor_format { FORMAT_NPY, FORMAT_IDX, FORMAT_SAFETENSORS, FORMAT_TEXT };

struct tensor_file {
    char *path;
    enum tensor_format format;
    LIST(struct stored_tensor) tensors; /* in the order of their bytes */
    LIST(struct metadata_entry) metadata;

    struct file_view view;
    struct json_t *header; /* of safetensors; it owns the names and the metadata */
};

/* `path` may be a pipe. A text table is one f64 matrix. Free the file even after a failure. */
bool tensor_file_open(struct tensor_file *file, const char *path, struct error *error);
bool tensor_file_open_watched(struct tensor_file *file, const char *path, struct stream_watch watch,
                              struct error *error);
void tensor_file_free(struct tensor_file *file);

/* By its start. A pipe is left unread, and is not one. */
bool detect_safetensors_file(bool *is_so, const char *path, struct error *error);

/* Each is NULL if there is none. */
struct stored_tensor *tensor_file_find(const struct tensor_file *file, const char *name);
const char *tensor_file_metadata(const struct tensor_file *file, const char *key);

/* A view that lives as long as the file. With `name` NULL, the file must have just one tensor. */
bool tensor_file_load(struct tensor *out, struct tensor_file *file, const char *name,
                      struct error *error);

/* Gives back the memory of a run of elements if they are mapped. They can still be read. */
void tensor_file_drop_pages(const struct tensor_file *file, const struct tensor *tensor,
                            size_t first, size_t count);

#endif
