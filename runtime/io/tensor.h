/* Arrays of any rank in the host's memory. */
#ifndef SCREE_IO_TENSOR_H
#define SCREE_IO_TENSOR_H

#include "support/error.h"

#include <stddef.h>

#define MAX_TENSOR_RANK 8

enum element_type {
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_BOOL,
    ELEMENT_U8,
    ELEMENT_I8,
    ELEMENT_U16,
    ELEMENT_I16,
    ELEMENT_U32,
    ELEMENT_I32,
    ELEMENT_U64,
    ELEMENT_I64,
    ELEMENT_TYPE_COUNT
};

/* A view, which owns nothing: row-major, with no gaps, aligned, and in the host's byte order. */
struct tensor {
    enum element_type type;
    int rank;
    size_t shape[MAX_TENSOR_RANK];
    size_t count; /* of elements */
    const void *data;
};

struct named_tensor {
    const char *name;
    struct tensor tensor;
};

struct metadata_entry {
    const char *key, *value;
};

size_t element_bytes(enum element_type type);
const char *element_name(enum element_type type); /* such as "f32" */
bool element_is_float(enum element_type type);

/* Sets the rank, shape and count. Fails on too many dimensions or bytes; `subject` is for that. */
bool tensor_set_shape(struct tensor *tensor, size_t rank, const size_t *shape, const char *subject,
                      struct error *error);
size_t tensor_bytes(const struct tensor *tensor);

/* The elements for each first index; 1 for a scalar. */
size_t tensor_row_size(const struct tensor *tensor);

/* A vector of at most `most` elements, from element `first` on. */
struct tensor tensor_piece(const struct tensor *tensor, size_t first, size_t most);

/* Such as "[256, 784]". */
struct shape_text {
    char text[MAX_TENSOR_RANK * 22 + 1];
};
struct shape_text tensor_shape_text(const struct tensor *tensor);

/* Converts `count` elements, from element `first` on, to f16, f32 or f64. */
void tensor_copy(const struct tensor *tensor, size_t first, size_t count, enum element_type to,
                 void *out);

#endif
