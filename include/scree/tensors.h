/* A part of scree.h: arrays, and their files. */
#ifndef SCREE_TENSORS_H
#define SCREE_TENSORS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tensors: arrays of up to 8 dimensions in the host's memory ---- */

typedef struct scree_tensor scree_tensor;

typedef enum scree_type {
    SCREE_F16 = 0,
    SCREE_BF16 = 1,
    SCREE_F32 = 2,
    SCREE_F64 = 3,
    SCREE_BOOL = 4, /* a byte */
    SCREE_U8 = 5,
    SCREE_I8 = 6,
    SCREE_U16 = 7,
    SCREE_I16 = 8,
    SCREE_U32 = 9,
    SCREE_I32 = 10,
    SCREE_U64 = 11,
    SCREE_I64 = 12
} scree_type;

/* Such as "f32". NULL for a value that is no type. */
SCREE_API const char *scree_type_name(scree_type type);

typedef struct scree_tensor_info {
    const char *name; /* in a safetensors file; otherwise "" */
    scree_type type;
    size_t element_bytes, count;
    size_t rank;
    const size_t *shape, *strides; /* strides count elements */

    /* The same as a batch of images. Ranks 1, 2 and 3 are N, NC and NHW; past 4, these are 0. */
    size_t nchw_shape[4], nchw_strides[4];
} scree_tensor_info;

/* Zeros. Here and below, `shape` may be NULL at rank 0. */
SCREE_API scree_status scree_tensor_create(scree_tensor **out, scree_type type, size_t rank,
                                           const size_t *shape, scree_error **error);

/* Borrows `data`, which is aligned for its type, has no gaps, and must outlive the tensor. It may
 * be NULL if there are no elements. */
SCREE_API scree_status scree_tensor_wrap(scree_tensor **out, scree_type type, size_t rank,
                                         const size_t *shape, const void *data,
                                         scree_error **error);

/* From .npy, IDX, safetensors or a text table, gzipped or not. `name` may be NULL if the file has
 * one tensor. The file may be mapped, so it must not be changed in place while the tensor lives.
 * An interrupted call succeeds, with no tensor. Options: the progress callback. */
SCREE_API scree_status scree_tensor_read(scree_tensor **out, const char *path, const char *name,
                                         const scree_options *options, scree_error **error);

/* A copy in f16, f32 or f64, rounded to the nearest. */
SCREE_API scree_status scree_tensor_convert(scree_tensor **out, const scree_tensor *tensor,
                                            scree_type type, scree_error **error);

/* Keeps the elements and their order. A failure leaves the tensor as it was. */
SCREE_API scree_status scree_tensor_reshape(scree_tensor *tensor, size_t rank, const size_t *shape,
                                            scree_error **error);

/* `path` ends in .npy, .csv or .safetensors. An interrupted call succeeds, and writes no file.
 * Options: the progress callback. */
SCREE_API scree_status scree_tensor_write(const scree_tensor *tensor, const char *path,
                                          const scree_options *options, scree_error **error);

SCREE_API const scree_tensor_info *scree_tensor_describe(const scree_tensor *tensor);
SCREE_API const void *scree_tensor_data(const scree_tensor *tensor);

/* NULL for a tensor that was wrapped or read. */
SCREE_API void *scree_tensor_writable_data(scree_tensor *tensor);
SCREE_API void scree_tensor_free(scree_tensor *tensor);

/* ---- Listings: what a file of tensors holds ---- */

typedef struct scree_listing scree_listing;

/* An interrupted call succeeds, with no listing. Options: the progress callback. */
SCREE_API scree_status scree_listing_read(scree_listing **out, const char *path,
                                          const scree_options *options, scree_error **error);

/* npy, idx, safetensors or text. */
SCREE_API const char *scree_listing_format(const scree_listing *listing);

/* With the strides that it has in the file. NULL past the last. */
SCREE_API const scree_tensor_info *scree_listing_tensor(const scree_listing *listing, size_t index);

/* Of the metadata. NULL past the last. */
SCREE_API const char *scree_listing_key(const scree_listing *listing, size_t index);
SCREE_API const char *scree_listing_value(const scree_listing *listing, size_t index);
SCREE_API void scree_listing_free(scree_listing *listing);

#ifdef __cplusplus
}
#endif

#endif
