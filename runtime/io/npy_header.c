#include "io/npy_header.h"

#include "io/limits.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = sizeof MAGIC - 1, LENGTH_AT = MAGIC_BYTES + 2, MAX_TYPE_NAME = 32 };

static const char *const type_names[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_F16] = "f2", [ELEMENT_F32] = "f4", [ELEMENT_F64] = "f8", [ELEMENT_BOOL] = "b1",
    [ELEMENT_U8] = "u1",  [ELEMENT_I8] = "i1",  [ELEMENT_U16] = "u2", [ELEMENT_I16] = "i2",
    [ELEMENT_U32] = "u4", [ELEMENT_I32] = "i4", [ELEMENT_U64] = "u8", [ELEMENT_I64] = "i8",
};

struct layout {
    char type[MAX_TYPE_NAME]; /* as the header has it: <f8 */
    size_t rank, shape[MAX_TENSOR_RANK];
    struct stored_tensor stored;
    size_t dictionary_at, data_at;
};

/* The header is a Python dictionary literal. */
struct cursor {
    const char *at, *end;
};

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
    layout->rank = 0;
    while (!take(cursor, ")")) {
        size_t size = 0;
        if (!take_size(cursor, &size))
            return false;
        if (layout->rank < COUNT_OF(layout->shape))
            layout->shape[layout->rank] = size;
        layout->rank++;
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
        layout->stored.fortran_order = take(cursor, "True");
        return layout->stored.fortran_order || take(cursor, "False") ? HAS_ORDER : 0;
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
    char order = layout->type[0];
    const char *name = layout->type + (order && strchr("<>=|", order));
    for (enum element_type type = 0; type < ELEMENT_TYPE_COUNT; type++)
        if (type_names[type] && strcmp(name, type_names[type]) == 0) {
            layout->stored.tensor.type = type;
            layout->stored.big_endian =
                order == '<' || order == '>' ? order == '>' : HOST_IS_BIG_ENDIAN;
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

static bool parse_length(struct layout *layout, const char *bytes, size_t size, const char *path,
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
    size_t length = load_unsigned(bytes + LENGTH_AT, length_bytes, false);
    if (length > MAX_NPY_HEADER_BYTES)
        return fail_input(error, "%s has a header of %zu bytes, but the most is %d", path, length,
                          MAX_NPY_HEADER_BYTES);
    layout->dictionary_at = LENGTH_AT + length_bytes;
    layout->data_at = layout->dictionary_at + length;
    return true;
}

static bool parse_header(struct layout *layout, const char *bytes, const char *path,
                         struct error *error)
{
    struct cursor dictionary = { bytes + layout->dictionary_at, bytes + layout->data_at };
    return parse_dictionary(layout, dictionary, path, error) && parse_type(layout, path, error) &&
           tensor_set_shape(&layout->stored.tensor, layout->rank, layout->shape, path, error);
}

bool npy_has_magic(const struct text *start)
{
    return start->length >= MAGIC_BYTES && memcmp(start->bytes, MAGIC, MAGIC_BYTES) == 0;
}

bool npy_measure(size_t *size, const struct text *start, const char *path, struct error *error)
{
    struct layout layout = { 0 };
    if (!parse_length(&layout, start->bytes, start->length, path, error) ||
        (layout.data_at <= start->length && !parse_header(&layout, start->bytes, path, error)))
        return false;
    *size = layout.data_at + tensor_bytes(&layout.stored.tensor);
    return true;
}

bool npy_find_tensor(struct stored_tensor *stored, const char *bytes, size_t size, const char *path,
                     struct error *error)
{
    struct layout layout = { .stored.name = "" };
    if (!parse_length(&layout, bytes, size, path, error))
        return false;
    if (layout.data_at > size)
        return fail_input(error, "%s is cut short in its header", path);
    if (!parse_header(&layout, bytes, path, error))
        return false;
    *stored = layout.stored;
    stored->bytes = bytes + layout.data_at;
    return check_extent(&stored->tensor, size - layout.data_at, path, error);
}

/* A shape's product is limited, and so are its digits: it always fits. */
struct npy_header npy_header_for(const struct tensor *layout)
{
    enum { DICTIONARY_AT = LENGTH_AT + 2, ROOM = sizeof(struct npy_header) - DICTIONARY_AT };
    struct npy_header header = { MAGIC "\1" };
    header.bytes[LENGTH_AT] = ROOM;

    char *dictionary = header.bytes + DICTIONARY_AT;
    struct shape_text shape = tensor_shape_text(layout);
    int length = snprintf(
        dictionary, ROOM, "{'descr': '%c%.2s', 'fortran_order': False, 'shape': (%.*s%s), }",
        HOST_IS_BIG_ENDIAN ? '>' : '<', type_names[layout->type],
        (int)(strlen(shape.text) - strlen("[]")), shape.text + 1, layout->rank == 1 ? "," : "");
    memset(dictionary + length, ' ', (size_t)(ROOM - length));
    dictionary[ROOM - 1] = '\n';
    return header;
}
