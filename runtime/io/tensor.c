#include "io/tensor.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    size_t bytes;
} elements[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_F16] = { "f16", 2 }, [ELEMENT_BF16] = { "bf16", 2 }, [ELEMENT_F32] = { "f32", 4 },
    [ELEMENT_F64] = { "f64", 8 }, [ELEMENT_BOOL] = { "bool", 1 }, [ELEMENT_U8] = { "u8", 1 },
    [ELEMENT_I8] = { "i8", 1 },   [ELEMENT_U16] = { "u16", 2 },   [ELEMENT_I16] = { "i16", 2 },
    [ELEMENT_U32] = { "u32", 4 }, [ELEMENT_I32] = { "i32", 4 },   [ELEMENT_U64] = { "u64", 8 },
    [ELEMENT_I64] = { "i64", 8 },
};

size_t element_bytes(enum element_type type)
{
    return elements[type].bytes;
}

const char *element_name(enum element_type type)
{
    return elements[type].name;
}

bool element_is_float(enum element_type type)
{
    return type <= ELEMENT_F64;
}

bool tensor_set_shape(struct tensor *tensor, size_t rank, const size_t *shape, const char *subject,
                      struct error *error)
{
    if (rank > MAX_TENSOR_RANK)
        return fail_input(error, "%s has %zu dimensions, but the most is %d", subject, rank,
                          MAX_TENSOR_RANK);
    struct tensor shaped = { tensor->type, (int)rank, .count = 1, .data = tensor->data };
    /* Sizes of 0 do not excuse the others, and it must fit in any type, so no stride overflows. */
    size_t room = PTRDIFF_MAX / sizeof(double);
    for (size_t i = 0; i < rank; i++) {
        shaped.shape[i] = shape[i];
        shaped.count *= shape[i];
        room /= shape[i] ? shape[i] : 1;
    }
    if (room == 0)
        return fail_input(error, "%s has the shape %s, which is too large", subject,
                          tensor_shape_text(&shaped).text);
    *tensor = shaped;
    return true;
}

size_t tensor_bytes(const struct tensor *tensor)
{
    return tensor->count * element_bytes(tensor->type);
}

size_t tensor_row_size(const struct tensor *tensor)
{
    size_t size = 1;
    for (int i = 1; i < tensor->rank; i++)
        size *= tensor->shape[i];
    return size;
}

struct shape_text tensor_shape_text(const struct tensor *tensor)
{
    struct shape_text out = { "[" };
    size_t length = 1;
    for (int i = 0; i < tensor->rank; i++)
        length += (size_t)snprintf(out.text + length, sizeof out.text - length, "%s%zu",
                                   i ? ", " : "", tensor->shape[i]);
    out.text[length] = ']';
    return out;
}

union single {
    uint32_t bits;
    float value;
};

union wide {
    uint64_t bits;
    double value;
};

static inline float from_bf16(uint16_t bits)
{
    return (union single){ (uint32_t)bits << 16 }.value;
}

/* No step has a subnormal float, so it is right even in a process that flushes those to zero. */
static inline float from_f16(uint16_t bits)
{
    uint32_t magnitude = bits & 0x7fffU;
    uint32_t rebias = (uint32_t)(magnitude >= 0x7c00 ? 255 - 31 : 127 - 15) << 23;
    uint32_t subnormal = (union single){ .value = (float)(int32_t)magnitude * 0x1p-24F }.bits;
    uint32_t is_subnormal = -(uint32_t)(magnitude < 0x400);
    uint32_t result = (subnormal & is_subnormal) | (((magnitude << 13) + rebias) & ~is_subnormal);
    return (union single){ result | (uint32_t)(bits & 0x8000U) << 16 }.value;
}

/* A double holds every value of every type that is finite as an f16, so this rounds only once. */
static inline uint16_t to_f16(double value)
{
    enum { DROPPED_BITS = 52 - 10 };
    uint64_t bits = (union wide){ .value = value }.bits;
    uint64_t sign = bits >> 48 & 0x8000;
    union wide magnitude = { bits & INT64_MAX };
    if (!(magnitude.value < 0x1p16))
        return (uint16_t)(sign | (magnitude.value >= 0x1p16 ? 0x7c00 : 0x7e00));
    /* The sum's last place is 2^-24, the step between subnormals. */
    if (magnitude.value < 0x1p-14)
        return (uint16_t)(sign | (union wide){ .value = magnitude.value + 0x1p28 }.bits);
    uint64_t rebiased = magnitude.bits - ((uint64_t)(1023 - 15) << 52);
    uint64_t under_half = ((uint64_t)1 << (DROPPED_BITS - 1)) - 1;
    uint64_t is_odd = rebiased >> DROPPED_BITS & 1;
    return (uint16_t)(sign | (rebiased + under_half + is_odd) >> DROPPED_BITS);
}

static inline int from_bool(uint8_t byte)
{
    return byte != 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_COPY(name, stored, decode)                                                          \
    static void name(const void *from, size_t count, enum element_type to, void *out)              \
    {                                                                                              \
        const stored *in = from;                                                                   \
        if (to == ELEMENT_F32)                                                                     \
            for (size_t i = 0; i < count; i++)                                                     \
                ((float *)out)[i] = (float)decode(in[i]);                                          \
        else if (to == ELEMENT_F64)                                                                \
            for (size_t i = 0; i < count; i++)                                                     \
                ((double *)out)[i] = (double)decode(in[i]);                                        \
        else                                                                                       \
            for (size_t i = 0; i < count; i++)                                                     \
                ((uint16_t *)out)[i] = to_f16((double)decode(in[i]));                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_COPY(copy_f16, uint16_t, from_f16)
DEFINE_COPY(copy_bf16, uint16_t, from_bf16)
DEFINE_COPY(copy_f32, float, )
DEFINE_COPY(copy_f64, double, )
DEFINE_COPY(copy_bool, uint8_t, from_bool)
DEFINE_COPY(copy_u8, uint8_t, )
DEFINE_COPY(copy_i8, int8_t, )
DEFINE_COPY(copy_u16, uint16_t, )
DEFINE_COPY(copy_i16, int16_t, )
DEFINE_COPY(copy_u32, uint32_t, )
DEFINE_COPY(copy_i32, int32_t, )
DEFINE_COPY(copy_u64, uint64_t, )
DEFINE_COPY(copy_i64, int64_t, )

void tensor_copy(const struct tensor *tensor, size_t first, size_t count, enum element_type to,
                 void *out)
{
    static void (*const copiers[])(const void *, size_t, enum element_type, void *) = {
        [ELEMENT_F16] = copy_f16, [ELEMENT_BF16] = copy_bf16, [ELEMENT_F32] = copy_f32,
        [ELEMENT_F64] = copy_f64, [ELEMENT_BOOL] = copy_bool, [ELEMENT_U8] = copy_u8,
        [ELEMENT_I8] = copy_i8,   [ELEMENT_U16] = copy_u16,   [ELEMENT_I16] = copy_i16,
        [ELEMENT_U32] = copy_u32, [ELEMENT_I32] = copy_i32,   [ELEMENT_U64] = copy_u64,
        [ELEMENT_I64] = copy_i64,
    };
    if (count == 0)
        return;
    const char *from = (const char *)tensor->data + first * element_bytes(tensor->type);
    if (to == tensor->type)
        memcpy(out, from, count * element_bytes(to));
    else
        copiers[tensor->type](from, count, to, out);
}

struct tensor tensor_piece(const struct tensor *tensor, size_t first, size_t most)
{
    size_t count = tensor->count - first < most ? tensor->count - first : most;
    const char *data = tensor->data;
    return (struct tensor){
        tensor->type, 1, { count }, count, data ? data + first * element_bytes(tensor->type) : NULL
    };
}
