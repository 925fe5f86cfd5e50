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

size_t element_bytes(enum element_type type);
const char *element_name(enum element_type type); /* such as "f32" */

/* Converts `count` elements, from element `first` on, to f16, f32 or f64. */
void tensor_copy(const struct tensor *tensor, size_t first, size_t count, enum element_type to,
                 void *out);

#endif
