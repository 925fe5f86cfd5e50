#include "io/safetensors.h"

#include "io/json.h"
#include "io/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define METADATA "__metadata__"
enum { LENGTH_BYTES = 8, ALIGNMENT = 8 };

static const char *const type_names[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_F16] = "F16",   [ELEMENT_BF16] = "BF16", [ELEMENT_F32] = "F32", [ELEMENT_F64] = "F64",
    [ELEMENT_BOOL] = "BOOL", [ELEMENT_U8] = "U8",     [ELEMENT_I8] = "I8",   [ELEMENT_U16] = "U16",
    [ELEMENT_I16] = "I16",   [ELEMENT_U32] = "U32",   [ELEMENT_I32] = "I32", [ELEMENT_U64] = "U64",
    [ELEMENT_I64] = "I64",
};

bool safetensors_has_magic(const struct text *start)
{
    return start->length > LENGTH_BYTES && start->bytes[LENGTH_BYTES] == '{' &&
           load_unsigned(start->bytes, LENGTH_BYTES, false) <= UINT32_MAX;
}

/* Whether it is a list of sizes. The first `room` of them are kept. */
static bool read_sizes(size_t *sizes, size_t room, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        json_int_t size = json_integer_value(item);
        if (!json_is_integer(item) || size < 0 || (json_int_t)(size_t)size != size)
            return false;
        if (i < room)
            sizes[i] = (size_t)size;
    }
    return json_is_array(list);
}

static bool read_layout(struct tensor *tensor, const json_t *entry, const char *subject,
                        struct error *error)
{
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    const json_t *sizes = json_object_get(entry, "shape");
    size_t shape[MAX_TENSOR_RANK] = { 0 };
    if (!type || !read_sizes(shape, COUNT_OF(shape), sizes))
        return fail_input(error, "%s has no valid %s", subject, type ? "shape" : "dtype");
    for (tensor->type = 0; tensor->type < ELEMENT_TYPE_COUNT; tensor->type++)
        if (strcmp(type, type_names[tensor->type]) == 0)
            return tensor_set_shape(tensor, json_array_size(sizes), shape, subject, error);
    (void)fail_input(error, "%s has the type '%.32s', which scree does not read", subject, type);
    error_hint(error, "save it as F32, F16 or BF16");
    return false;
}

/* `range` counts bytes from the end of the header. */
static bool read_entry(struct tensor *tensor, size_t range[2], const char *name,
                       const json_t *entry, const char *path, struct error *error)
{
    char subject[sizeof error->message / 2];
    (void)snprintf(subject, sizeof subject, "tensor '%.200s' in %s", name, path);
    if (!read_layout(tensor, entry, subject, error))
        return false;
    const json_t *offsets = json_object_get(entry, "data_offsets");
    if (!read_sizes(range, 2, offsets) || json_array_size(offsets) != 2 || range[1] < range[0])
        return fail_input(error, "%s has no valid data_offsets", subject);
    return range[1] - range[0] == tensor_bytes(tensor) ||
           fail_input(error, "%s has %zu bytes, but %s %s takes %zu", subject, range[1] - range[0],
                      element_name(tensor->type), tensor_shape_text(tensor).text,
                      tensor_bytes(tensor));
}

static bool add_tensor(struct tensor_file *file, const char *name, const json_t *entry,
                       size_t data_at, struct error *error)
{
    struct stored_tensor stored = { .name = name };
    size_t range[2] = { 0 };
    if (!read_entry(&stored.tensor, range, name, entry, file->path, error))
        return false;
    if (range[1] > file->view.size - data_at)
        return fail_input(error, "%s is cut short: tensor '%.200s' ends at byte %zu of %zu",
                          file->path, name, data_at + range[1], file->view.size);
    stored.bytes = file->view.bytes + data_at + range[0];
    return LIST_PUSH(&file->tensors, stored) || fail_memory(error);
}

static bool add_metadata(struct tensor_file *file, json_t *object, struct error *error)
{
    if (!json_is_object(object) && !json_is_null(object))
        return fail_input(error, "%s has metadata that is not a JSON object", file->path);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        struct metadata_entry entry = { json_object_iter_key(at),
                                        json_string_value(json_object_iter_value(at)) };
        if (!entry.value)
            return fail_input(error, "%s has metadata, '%.200s', that is not a string", file->path,
                              entry.key);
        if (!LIST_PUSH(&file->metadata, entry))
            return fail_memory(error);
    }
    return true;
}

/* An empty tensor comes before a full one that starts at the same byte. */
static int compare_places(const void *left, const void *right)
{
    const struct stored_tensor *a = left;
    const struct stored_tensor *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? -1 : 1;
    if (a->tensor.count != b->tensor.count)
        return a->tensor.count < b->tensor.count ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Each byte after the header belongs to just one tensor. */
static bool check_places(struct tensor_file *file, size_t data_at, struct error *error)
{
    struct stored_tensor *tensors = file->tensors.items;
    if (file->tensors.count > 1)
        qsort(tensors, file->tensors.count, sizeof *tensors, compare_places);
    size_t end = data_at;
    for (size_t i = 0; i < file->tensors.count; i++) {
        size_t begin = (size_t)(tensors[i].bytes - file->view.bytes);
        if (i > 0 && begin < end)
            return fail_input(error, "%s has tensors that overlap: '%.200s' and '%.200s'",
                              file->path, tensors[i - 1].name, tensors[i].name);
        if (begin > end)
            return fail_input(error, "%s has a gap of %zu bytes before tensor '%.200s'", file->path,
                              begin - end, tensors[i].name);
        end += tensor_bytes(&tensors[i].tensor);
    }
    return end == file->view.size || fail_input(error, "%s has %zu more bytes after its tensors",
                                                file->path, file->view.size - end);
}

static bool find_data(size_t *data_at, const char *bytes, size_t size, const char *path,
                      struct error *error)
{
    size_t length = size < LENGTH_BYTES ? 0 : load_unsigned(bytes, LENGTH_BYTES, false);
    *data_at = LENGTH_BYTES + length;
    return length <= MAX_SAFETENSORS_HEADER_BYTES ||
           fail_input(error, "%s has a header of %zu bytes, but the most is %d", path, length,
                      MAX_SAFETENSORS_HEADER_BYTES);
}

/* Once parsed, a value takes up to 100 times its room in the file, so they are counted first. */
static size_t count_values(const char *json, size_t length)
{
    size_t count = 0;
    bool in_string = false;
    for (size_t i = 0; i < length; i++) {
        if (in_string && json[i] == '\\')
            i++;
        else if (json[i] == '"')
            in_string = !in_string;
        else if (!in_string)
            count += json[i] == ',' || json[i] == '[' || json[i] == '{';
    }
    return count;
}

/* Free the header even after a failure. */
static bool load_header(json_t **header, const char *bytes, size_t data_at, const char *path,
                        struct error *error)
{
    const char *json = bytes + LENGTH_BYTES;
    size_t length = data_at - LENGTH_BYTES;
    if (count_values(json, length) > MAX_SAFETENSORS_VALUES)
        return fail_input(error, "%s has a header of more than %d values", path,
                          MAX_SAFETENSORS_VALUES);
    json_error_t cause;
    if (!read_json(header, json, length, JSON_REJECT_DUPLICATES, &cause))
        return fail_memory(error);
    if (!*header)
        return fail_input(error, "%s has a damaged header, at byte %d: %s", path,
                          LENGTH_BYTES + cause.position, cause.text);
    size_t tensors = json_object_size(*header) - (json_object_get(*header, METADATA) != NULL);
    return tensors <= MAX_FILE_TENSORS ||
           fail_input(error, "%s has %zu tensors, but the most is %d", path, tensors,
                      MAX_FILE_TENSORS);
}

bool safetensors_measure(size_t *size, const struct text *start, const char *path,
                         struct error *error)
{
    if (!find_data(size, start->bytes, start->length, path, error))
        return false;
    if (*size > start->length)
        return true;
    json_t *header = NULL;
    bool ok = load_header(&header, start->bytes, *size, path, error);
    size_t end = 0;
    for (void *at = json_object_iter(header); ok && at; at = json_object_iter_next(header, at)) {
        const char *key = json_object_iter_key(at);
        struct tensor tensor = { 0 };
        size_t range[2] = { 0 };
        ok = strcmp(key, METADATA) == 0 ||
             read_entry(&tensor, range, key, json_object_iter_value(at), path, error);
        end = range[1] > end ? range[1] : end;
    }
    json_decref(header);
    *size += end;
    return ok;
}

bool safetensors_parse(struct tensor_file *file, struct error *error)
{
    const struct file_view *view = &file->view;
    size_t data_at = 0;
    if (!find_data(&data_at, view->bytes, view->size, file->path, error))
        return false;
    if (data_at > view->size)
        return fail_input(error, "%s is cut short in its header", file->path);
    if (!load_header(&file->header, view->bytes, data_at, file->path, error))
        return false;
    json_t *header = file->header;
    for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (strcmp(key, METADATA) == 0 ? !add_metadata(file, value, error)
                                       : !add_tensor(file, key, value, data_at, error))
            return false;
    }
    return check_places(file, data_at, error);
}

void safetensors_free_header(struct tensor_file *file)
{
    json_decref(file->header);
    file->header = NULL;
}

/* Takes `value`, which is NULL if it could not be made. */
static bool put(json_t *object, const char *key, json_t *value, const char *path,
                struct error *error)
{
    if (json_object_get(object, key)) {
        json_decref(value);
        return fail_input(error, "cannot write %s: the name '%.200s' is taken", path, key);
    }
    return json_object_set_new_nocheck(object, key, value) == 0 || fail_memory(error);
}

static bool check_text(const char *text, const char *key, const char *path, struct error *error)
{
    json_error_t cause;
    json_t *string = json_pack_ex(&cause, 0, "s", text);
    bool is_valid = string != NULL;
    json_decref(string);
    if (!is_valid && json_error_code(&cause) == json_error_invalid_utf8)
        return fail_input(error, "cannot write %s: '%.200s' is not UTF-8", path, key);
    return is_valid || fail_memory(error);
}

static bool put_metadata(json_t *header, const struct metadata_entry *entries, size_t count,
                         const char *path, struct error *error)
{
    json_t *object = json_object();
    bool ok = put(header, METADATA, object, path, error);
    for (const struct metadata_entry *entry = entries; ok && count > 0; entry++, count--)
        ok = check_text(entry->key, entry->key, path, error) &&
             check_text(entry->value, entry->key, path, error) &&
             put(object, entry->key, json_string(entry->value), path, error);
    return ok;
}

/* NULL if memory ran out. */
static json_t *make_entry(const struct tensor *tensor, size_t begin)
{
    size_t end = begin + tensor_bytes(tensor);
    json_t *entry = json_pack("{s:s, s:[], s:[I, I]}", "dtype", type_names[tensor->type], "shape",
                              "data_offsets", (json_int_t)begin, (json_int_t)end);
    json_t *shape = json_object_get(entry, "shape");
    for (int i = 0; i < tensor->rank; i++)
        if (json_array_append_new(shape, json_integer((json_int_t)tensor->shape[i])) != 0) {
            json_decref(entry);
            return NULL;
        }
    return entry;
}

static bool put_tensors(json_t *header, const struct named_tensor *tensors, size_t count,
                        const char *path, struct error *error)
{
    size_t begin = 0;
    for (size_t i = 0; i < count; i++) {
        size_t bytes = tensor_bytes(&tensors[i].tensor);
        if (bytes > PTRDIFF_MAX - begin)
            return fail_input(error, "cannot write %s: the tensors are too large", path);
        if (!check_text(tensors[i].name, tensors[i].name, path, error) ||
            !put(header, tensors[i].name, make_entry(&tensors[i].tensor, begin), path, error))
            return false;
        begin += bytes;
    }
    return true;
}

static bool add_json(struct text *text, const json_t *header, const char *path, struct error *error)
{
    char *json = spell_json(header, JSON_COMPACT);
    if (!json)
        return fail_memory(error);
    size_t padding = -strlen(json) % ALIGNMENT;
    uint64_t length = strlen(json) + padding;
    text_add_bytes(text, (const char *)&length, LENGTH_BYTES);
    text_printf(text, "%s%*s", json, (int)padding, "");
    free(json);
    if (length > MAX_SAFETENSORS_HEADER_BYTES)
        return fail_input(error, "cannot write %s: its header would be over %d bytes", path,
                          MAX_SAFETENSORS_HEADER_BYTES);
    return !text->failed || fail_memory(error);
}

bool safetensors_add_header(struct text *text, const struct named_tensor *tensors, size_t count,
                            const struct metadata_entry *metadata, size_t metadata_count,
                            const char *path, struct error *error)
{
    if (HOST_IS_BIG_ENDIAN)
        return fail_system(error, "cannot write %s on a big-endian machine", path);
    if (count > MAX_FILE_TENSORS)
        return fail_input(error, "cannot write %s: it would have %zu tensors, but the most is %d",
                          path, count, MAX_FILE_TENSORS);
    json_t *header = json_object();
    bool ok = (header || fail_memory(error)) &&
              put_metadata(header, metadata, metadata_count, path, error) &&
              put_tensors(header, tensors, count, path, error) &&
              add_json(text, header, path, error);
    json_decref(header);
    return ok;
}
