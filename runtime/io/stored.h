/* A tensor as a file stores it. */
#ifndef SCREE_IO_STORED_H
#define SCREE_IO_STORED_H

#include "io/tensor.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct stored_tensor {
    const char *name;     /* "" unless the format has names */
    struct tensor tensor; /* its `data` is NULL until it is loaded */

    const char *bytes;
    bool big_endian, fortran_order;
    void *copy; /* of bytes that could not serve as they were */
};

uint64_t load_unsigned(const char *bytes, size_t count, bool big_endian);
void swap_bytes(void *elements, size_t count, size_t size);

/* Fails unless the `held` bytes after a header are just those of the tensor. */
bool check_extent(const struct tensor *tensor, size_t held, const char *path, struct error *error);

/* In elements. */
void stored_strides(const struct stored_tensor *stored, size_t strides[MAX_TENSOR_RANK]);

/* Whether the bytes, as they are, could be the data of a struct tensor. */
bool stored_is_ready(const struct stored_tensor *stored);

/* Copies a run of the elements, counted as the file has them, to their row-major places in `all`.
 * Their bytes stay in the file's order. */
void stored_arrange(const struct stored_tensor *stored, size_t first, size_t count, void *all);

#endif
