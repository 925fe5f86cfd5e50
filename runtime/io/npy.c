#include "io/npy.h"

#include "io/limits.h"
#include "support/memory.h"

#include <string.h>

static double load_number(const struct npy_array *array, const char *item)
{
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } element;
    size_t size = element_bytes(array->type);
    memcpy(&element, item, size);
    if (array->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(&element, 1, size);
    double number = 0;
    tensor_copy(&(struct tensor){ .type = array->type, .data = &element }, 0, 1, ELEMENT_F64,
                &number);
    return number;
}

/* With a constant size and order, each load is one instruction. */
#define COPY_AS(type)                                                                              \
    for (size_t i = 0; i < count; i++, item += stride) {                                           \
        type number;                                                                               \
        memcpy(&number, item, sizeof number);                                                      \
        store_number(out, i, f64, (double)number);                                                 \
    }

static inline void store_number(void *out, size_t i, bool f64, double number)
{
    if (f64)
        ((double *)out)[i] = number;
    else
        ((float *)out)[i] = (float)number;
}

void npy_copy(const struct npy_array *array, size_t row, size_t first, size_t count, bool f64,
              void *out)
{
    size_t size = element_bytes(array->type);
    size_t stride = size;
    const char *item = array->bytes + first * size;
    if (array->dimensions == 2 && array->fortran_order) {
        stride *= array->shape[0];
        item = array->bytes + first * stride + row * size;
    } else if (array->dimensions == 2) {
        item += row * array->shape[1] * size;
    }

    enum element_type to = f64 ? ELEMENT_F64 : ELEMENT_F32;
    bool is_native = size == 1 || array->big_endian == HOST_IS_BIG_ENDIAN;
    if (is_native && stride == size && (uintptr_t)item % size == 0)
        tensor_copy(&(struct tensor){ .type = array->type, .data = item }, 0, count, to, out);
    else if (is_native && array->type == ELEMENT_F64)
        COPY_AS(double)
    else if (is_native && array->type == ELEMENT_F32)
        COPY_AS(float)
    else if (is_native && array->type == ELEMENT_U16)
        COPY_AS(uint16_t)
    else
        for (size_t i = 0; i < count; i++, item += stride)
            store_number(out, i, f64, load_number(array, item));
}

bool npy_fits_float(const struct npy_array *array)
{
    return array->type == ELEMENT_F32 || element_bytes(array->type) <= sizeof(uint16_t);
}

struct npy_array npy_of_doubles(const double *values, size_t rows, size_t columns)
{
    return (struct npy_array){ .bytes = (const char *)values,
                               .type = ELEMENT_F64,
                               .big_endian = HOST_IS_BIG_ENDIAN,
                               .dimensions = rows ? 2 : 1,
                               .shape = { rows ? rows : columns, rows ? columns : 1 } };
}

bool npy_view(struct npy_array *array, const char *bytes, size_t size, const char *path,
              struct error *error)
{
    struct stored_tensor stored;
    if (!npy_find_tensor(&stored, bytes, size, path, error))
        return false;
    const struct tensor *tensor = &stored.tensor;
    if (tensor->rank < 1 || tensor->rank > 2)
        return fail_input(error, "%s has %d dimensions, but 1 or 2 are needed", path, tensor->rank);
    *array = (struct npy_array){ .bytes = stored.bytes,
                                 .type = tensor->type,
                                 .big_endian = stored.big_endian,
                                 .fortran_order = stored.fortran_order,
                                 .dimensions = (size_t)tensor->rank,
                                 .shape = { tensor->shape[0], tensor_row_size(tensor) } };
    return array->shape[1] > 0 || fail_input(error, "%s has no columns", path);
}

bool npy_open(struct file_view *view, const char *path, struct error *error)
{
    *view = (struct file_view){ 0 };
    if (file_view_map(view, path, true) &&
        npy_has_magic(&(struct text){ (char *)view->bytes, view->size }))
        return true;
    file_view_free(view);
    struct stream stream;
    bool ok = stream_open(&stream, path, error) && stream_read_piece(&stream, &view->copy, error) &&
              stream_read_rest(&stream, &view->copy, npy_measure, error);
    stream_close(&stream);
    view->bytes = view->copy.bytes;
    view->size = view->copy.length;
    return ok || fail_reading(path, error);
}

bool npy_parse(struct matrix *matrix, const struct text *contents, const char *path,
               struct error *error)
{
    struct npy_array array;
    if (!npy_view(&array, contents->bytes, contents->length, path, error))
        return false;

    size_t rows = array.shape[0];
    size_t columns = array.shape[1];
    if (!check_can_hold(rows * columns * sizeof(double), path, error))
        return false;
    *matrix = (struct matrix){ .rows = rows,
                               .columns = columns,
                               .values = ALLOCATE(double, rows *columns),
                               .is_vector = array.dimensions == 1 };
    if (!matrix->values)
        return fail_memory(error);
    array.dimensions = 2;
    for (size_t row = 0; row < rows; row++)
        npy_copy(&array, row, 0, columns, true, matrix->values + row * columns);
    return true;
}
