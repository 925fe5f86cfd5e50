#include "io/stored.h"

#include <string.h>

uint64_t load_unsigned(const char *bytes, size_t count, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | (unsigned char)bytes[big_endian ? i : count - 1 - i];
    return value;
}

void swap_bytes(void *elements, size_t count, size_t size)
{
    for (char *element = elements; count > 0; count--, element += size)
        for (size_t i = 0; i < size / 2; i++) {
            char byte = element[i];
            element[i] = element[size - 1 - i];
            element[size - 1 - i] = byte;
        }
}

bool check_extent(const struct tensor *tensor, size_t held, const char *path, struct error *error)
{
    size_t bytes = tensor_bytes(tensor);
    if (held < bytes)
        return fail_input(error, "%s is cut short: it holds %zu of the %zu numbers of its shape %s",
                          path, held / element_bytes(tensor->type), tensor->count,
                          tensor_shape_text(tensor).text);
    if (held > bytes)
        return fail_input(error, "%s has %zu more bytes after its array", path, held - bytes);
    return true;
}

void stored_strides(const struct stored_tensor *stored, size_t strides[MAX_TENSOR_RANK])
{
    const struct tensor *tensor = &stored->tensor;
    size_t stride = 1;
    for (int i = 0; i < tensor->rank; i++) {
        int axis = stored->fortran_order ? i : tensor->rank - 1 - i;
        strides[axis] = stride;
        stride *= tensor->shape[axis] ? tensor->shape[axis] : 1;
    }
}

static bool is_transposed(const struct stored_tensor *stored)
{
    return stored->fortran_order && stored->tensor.rank > 1;
}

bool stored_is_ready(const struct stored_tensor *stored)
{
    size_t size = element_bytes(stored->tensor.type);
    return !is_transposed(stored) && (uintptr_t)stored->bytes % size == 0 &&
           (size == 1 || stored->big_endian == HOST_IS_BIG_ENDIAN);
}

void stored_arrange(const struct stored_tensor *stored, size_t first, size_t count, void *all)
{
    const struct tensor *tensor = &stored->tensor;
    size_t size = element_bytes(tensor->type);
    if (!is_transposed(stored)) {
        memcpy((char *)all + first * size, stored->bytes + first * size, count * size);
        return;
    }
    size_t strides[MAX_TENSOR_RANK] = { 0 };
    stored_strides(&(struct stored_tensor){ .tensor = *tensor }, strides);
    /* The file has runs along the first axis. */
    for (size_t at = first, end = first + count; at < end;) {
        size_t place = 0;
        size_t rest = at;
        for (int axis = 0; axis < tensor->rank; rest /= tensor->shape[axis++])
            place += rest % tensor->shape[axis] * strides[axis];
        size_t run_end = at - at % tensor->shape[0] + tensor->shape[0];
        for (; at < run_end && at < end; at++, place += strides[0])
            memcpy((char *)all + place * size, stored->bytes + at * size, size);
    }
}
