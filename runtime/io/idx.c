#include "io/idx.h"

#include <limits.h>

/* Two zero bytes, the type and the rank come first, and then each size. All is big-endian. */
enum { TYPE_AT = 2, RANK_AT = 3, SIZES_AT = 4, SIZE_BYTES = 4 };

/* ELEMENT_TYPE_COUNT if the bytes do not start as IDX does. */
static enum element_type find_type(const char *bytes, size_t size)
{
    switch (size > TYPE_AT && bytes[0] == 0 && bytes[1] == 0 ? bytes[TYPE_AT] : 0) {
    case 0x08:
        return ELEMENT_U8;
    case 0x09:
        return ELEMENT_I8;
    case 0x0b:
        return ELEMENT_I16;
    case 0x0c:
        return ELEMENT_I32;
    case 0x0d:
        return ELEMENT_F32;
    case 0x0e:
        return ELEMENT_F64;
    default:
        return ELEMENT_TYPE_COUNT;
    }
}

bool idx_has_magic(const struct text *start)
{
    return find_type(start->bytes, start->length) != ELEMENT_TYPE_COUNT;
}

static bool parse_header(struct stored_tensor *stored, const char *bytes, size_t size,
                         const char *path, struct error *error)
{
    enum element_type type = find_type(bytes, size);
    if (type == ELEMENT_TYPE_COUNT)
        return fail_input(error, "%s does not start as an IDX file does", path);
    size_t rank = size > RANK_AT ? (unsigned char)bytes[RANK_AT] : 0;
    size_t data_at = SIZES_AT + rank * SIZE_BYTES;
    if (size < data_at)
        return fail_input(error, "%s is cut short in its header", path);

    size_t shape[UCHAR_MAX] = { 0 };
    for (size_t i = 0; i < rank; i++)
        shape[i] = load_unsigned(bytes + SIZES_AT + i * SIZE_BYTES, SIZE_BYTES, true);
    *stored = (struct stored_tensor){
        .name = "", .tensor.type = type, .bytes = bytes + data_at, .big_endian = true
    };
    return tensor_set_shape(&stored->tensor, rank, shape, path, error);
}

bool idx_measure(size_t *size, const struct text *start, const char *path, struct error *error)
{
    struct stored_tensor stored;
    if (!parse_header(&stored, start->bytes, start->length, path, error))
        return false;
    *size = (size_t)(stored.bytes - start->bytes) + tensor_bytes(&stored.tensor);
    return true;
}

bool idx_find_tensor(struct stored_tensor *stored, const char *bytes, size_t size, const char *path,
                     struct error *error)
{
    return parse_header(stored, bytes, size, path, error) &&
           check_extent(&stored->tensor, size - (size_t)(stored->bytes - bytes), path, error);
}
