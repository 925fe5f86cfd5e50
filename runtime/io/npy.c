#include "io/npy.h"

#include "support/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = sizeof MAGIC - 1, LENGTH_AT = MAGIC_BYTES + 2, MAX_TYPE_NAME = 32 };

struct layout {
    char type[MAX_TYPE_NAME]; /* as the header has it: <f8 */
    struct npy_array array;
    size_t data_at;
};

/* The header is a Python dictionary literal. */
struct cursor {
    const char *at, *end;
};

static bool host_is_big_endian(void)
{
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 0;
}

static uint64_t load_unsigned(const char *bytes, size_t count, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | (unsigned char)bytes[big_endian ? i : count - 1 - i];
    return value;
}

static void skip_spaces(struct cursor *cursor)
{
    while (cursor->at < cursor->end && *cursor->at && strchr(" \t\r\n", *cursor->at))
        cursor->at++;
}

static bool take(struct cursor *cursor, const char *token)
{
    skip_spaces(cursor);
    size_t length = strlen(token);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, token, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static bool take_string(struct cursor *cursor, char string[MAX_TYPE_NAME])
{
    if (!take(cursor, "'") && !take(cursor, "\""))
        return false;
    char quote = cursor->at[-1];
    size_t length = 0;
    for (; cursor->at < cursor->end && *cursor->at != quote; cursor->at++) {
        if (length == MAX_TYPE_NAME - 1 || *cursor->at < ' ' || *cursor->at > '~')
            return false;
        string[length++] = *cursor->at;
    }
    string[length] = '\0';
    return take(cursor, quote == '"' ? "\"" : "'");
}

static bool take_size(struct cursor *cursor, size_t *size)
{
    skip_spaces(cursor);
    const char *start = cursor->at;
    for (*size = 0; cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';) {
        if (*size > (SIZE_MAX - 9) / 10)
            return false;
        *size = *size * 10 + (size_t)(*cursor->at++ - '0');
    }
    bool found = cursor->at > start;
    (void)take(cursor, "L"); /* Python 2's long integers */
    return found;
}

static bool take_shape(struct cursor *cursor, struct layout *layout)
{
    if (!take(cursor, "("))
        return false;
    layout->array.dimensions = 0;
    while (!take(cursor, ")")) {
        size_t size = 0;
        if (!take_size(cursor, &size))
            return false;
        if (layout->array.dimensions < COUNT_OF(layout->array.shape))
            layout->array.shape[layout->array.dimensions] = size;
        layout->array.dimensions++;
        if (!take(cursor, ","))
            return take(cursor, ")");
    }
    return true;
}

enum { HAS_TYPE = 1, HAS_ORDER = 2, HAS_SHAPE = 4, HAS_ALL = 7, HAS_FIELDS = 8 };

/* Returns the flag of the entry that it took, or 0. */
static unsigned take_entry(struct cursor *cursor, struct layout *layout)
{
    char key[MAX_TYPE_NAME];
    if (!take_string(cursor, key) || !take(cursor, ":"))
        return 0;
    if (strcmp(key, "descr") == 0)
        return take(cursor, "[") ? HAS_FIELDS : take_string(cursor, layout->type) ? HAS_TYPE : 0;
    if (strcmp(key, "fortran_order") == 0) {
        layout->array.fortran_order = take(cursor, "True");
        return layout->array.fortran_order || take(cursor, "False") ? HAS_ORDER : 0;
    }
    return strcmp(key, "shape") == 0 && take_shape(cursor, layout) ? HAS_SHAPE : 0;
}

static bool parse_dictionary(struct layout *layout, struct cursor cursor, const char *path,
                             struct error *error)
{
    unsigned seen = 0;
    bool ok = take(&cursor, "{");
    while (ok && seen != HAS_ALL) {
        unsigned entry = take_entry(&cursor, layout);
        if (entry == HAS_FIELDS)
            return fail_input(error, "%s holds records with named fields, not plain numbers", path);
        ok = entry != 0 && !(seen & entry);
        seen |= entry;
        ok = ok && (take(&cursor, ",") || seen == HAS_ALL);
    }
    ok = ok && take(&cursor, "}");
    skip_spaces(&cursor);
    return (ok && cursor.at == cursor.end) ||
           fail_input(error, "%s has a damaged .npy header", path);
}

static bool parse_type(struct layout *layout, const char *path, struct error *error)
{
    static const char *const known[] = { "f2", "f4", "f8", "i1", "i2", "i4",
                                         "i8", "u1", "u2", "u4", "u8", "b1" };
    char order = layout->type[0];
    const char *name = layout->type + (order && strchr("<>=|", order));
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, known[i]) == 0) {
            layout->array.kind = name[0];
            layout->array.item_bytes = (size_t)(name[1] - '0');
            layout->array.big_endian = order == '>' || (order != '<' && host_is_big_endian());
            return true;
        }
    if (name[0] == 'O')
        (void)fail_input(error, "%s holds pickled Python objects ('%s'), not numbers", path,
                         layout->type);
    else
        (void)fail_input(error,
                         "%s has the type '%s'; only floats and integers of up to 64 bits are read",
                         path, layout->type);
    error_hint(error, "save it after .astype(float)");
    return false;
}

static bool parse_header(struct layout *layout, const char *bytes, size_t size, const char *path,
                         struct error *error)
{
    if (size < MAGIC_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return fail_input(error, "%s does not start as a .npy file does", path);
    if (size < LENGTH_AT + sizeof(uint32_t))
        return fail_input(error, "%s is cut short in its header", path);
    unsigned major = (unsigned char)bytes[MAGIC_BYTES];
    unsigned minor = (unsigned char)bytes[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return fail_input(error, "%s is .npy version %u.%u; only 1.0, 2.0 and 3.0 are read", path,
                          major, minor);

    size_t length_bytes = major == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    size_t begin = LENGTH_AT + length_bytes;
    size_t length = load_unsigned(bytes + LENGTH_AT, length_bytes, false);
    if (length > size - begin)
        return fail_input(error, "%s is cut short in its header", path);
    layout->data_at = begin + length;
    struct cursor dictionary = { bytes + begin, bytes + layout->data_at };
    return parse_dictionary(layout, dictionary, path, error) && parse_type(layout, path, error);
}

static bool check_shape(const struct layout *layout, size_t held, const char *path,
                        struct error *error)
{
    size_t rows = layout->array.shape[0];
    size_t columns = layout->array.shape[1];
    if (layout->array.dimensions < 1 || layout->array.dimensions > 2)
        return fail_input(error, "%s has %zu dimensions, but 1 or 2 are needed", path,
                          layout->array.dimensions);
    if (columns == 0)
        return fail_input(error, "%s has no columns", path);
    if (rows > held / layout->array.item_bytes / columns)
        return fail_input(error, "%s is cut short: it holds %zu of %zu by %zu numbers", path,
                          held / layout->array.item_bytes, rows, columns);
    size_t extra = held - rows * columns * layout->array.item_bytes;
    if (extra > 0)
        return fail_input(error, "%s has %zu more bytes after its array", path, extra);
    return true;
}

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(1024 + fraction, exponent - 25)
                       : fraction == 0 ? INFINITY
                                       : NAN;
    return bits >> 15 ? -magnitude : magnitude;
}

static double from_float(uint64_t bits, size_t bytes)
{
    if (bytes == sizeof(double))
        return ((union {
                   uint64_t bits;
                   double value;
               }){ bits })
            .value;
    if (bytes == sizeof(float))
        return ((union {
                   uint32_t bits;
                   float value;
               }){ (uint32_t)bits })
            .value;
    return from_half(bits);
}

static double load_number(const struct npy_array *array, const char *item)
{
    uint64_t bits = load_unsigned(item, array->item_bytes, array->big_endian);
    if (array->kind == 'f')
        return from_float(bits, array->item_bytes);
    uint64_t sign = (uint64_t)1 << (8 * array->item_bytes - 1);
    if (array->kind == 'i' && (bits & sign))
        return -(double)(sign - (bits ^ sign));
    return (double)bits;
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
    size_t size = array->item_bytes;
    size_t stride = size;
    const char *item = array->bytes + first * size;
    if (array->dimensions == 2 && array->fortran_order) {
        stride *= array->shape[0];
        item = array->bytes + first * stride + row * size;
    } else if (array->dimensions == 2) {
        item += row * array->shape[1] * size;
    }

    int native = array->big_endian == host_is_big_endian() ? array->kind : '\0';
    if (native == 'f' && stride == size && size == (f64 ? sizeof(double) : sizeof(float)))
        memcpy(out, item, count * size);
    else if (native == 'f' && size == sizeof(double))
        COPY_AS(double)
    else if (native == 'f' && size == sizeof(float))
        COPY_AS(float)
    else if (native == 'u' && size == sizeof(uint16_t))
        COPY_AS(uint16_t)
    else
        for (size_t i = 0; i < count; i++, item += stride)
            store_number(out, i, f64, load_number(array, item));
}

bool npy_fits_float(const struct npy_array *array)
{
    return array->item_bytes <= (array->kind == 'f' ? sizeof(float) : sizeof(uint16_t));
}

struct npy_array npy_of_doubles(const double *values, size_t rows, size_t columns)
{
    return (struct npy_array){ .bytes = (const char *)values,
                               .kind = 'f',
                               .item_bytes = sizeof(double),
                               .big_endian = host_is_big_endian(),
                               .dimensions = rows ? 2 : 1,
                               .shape = { rows ? rows : columns, rows ? columns : 1 } };
}

bool npy_view(struct npy_array *array, const char *bytes, size_t size, const char *path,
              struct error *error)
{
    struct layout layout = { .array.shape = { 1, 1 } };
    if (!parse_header(&layout, bytes, size, path, error) ||
        !check_shape(&layout, size - layout.data_at, path, error))
        return false;
    *array = layout.array;
    array->bytes = bytes + layout.data_at;
    return true;
}

bool npy_has_magic(const struct text *contents)
{
    return contents->length >= MAGIC_BYTES && memcmp(contents->bytes, MAGIC, MAGIC_BYTES) == 0;
}

bool npy_parse(struct matrix *matrix, const struct text *contents, const char *path,
               struct error *error)
{
    struct npy_array array;
    if (!npy_view(&array, contents->bytes, contents->length, path, error))
        return false;

    size_t rows = array.shape[0];
    size_t columns = array.shape[1];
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

struct npy_header npy_header_for(size_t rows, size_t columns)
{
    enum { DICTIONARY_AT = LENGTH_AT + 2, ROOM = sizeof(struct npy_header) - DICTIONARY_AT };
    struct npy_header header = { MAGIC "\1" };
    header.bytes[LENGTH_AT] = ROOM;

    char *dictionary = header.bytes + DICTIONARY_AT;
    int length = snprintf(dictionary, ROOM,
                          "{'descr': '%cf8', 'fortran_order': False, 'shape': (%zu, %zu), }",
                          host_is_big_endian() ? '>' : '<', rows, columns);
    memset(dictionary + length, ' ', (size_t)(ROOM - length));
    dictionary[ROOM - 1] = '\n';
    return header;
}
