#include "io/tensor_file.h"

#include "io/idx.h"
#include "io/limits.h"
#include "io/npy_header.h"
#include "io/safetensors.h"
#include "io/table/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ARRANGED_AT_ONCE = 1 << 21, MAX_NAMES_SHOWN = 8, LEAST_NUMBERED_COLUMNS = 4 };

/* Safetensors comes first, since its start is a length, which may look like any magic. */
static enum tensor_format find_format(const struct text *start)
{
    if (safetensors_has_magic(start))
        return FORMAT_SAFETENSORS;
    if (npy_has_magic(start))
        return FORMAT_NPY;
    return idx_has_magic(start) ? FORMAT_IDX : FORMAT_TEXT;
}

bool detect_safetensors_file(bool *is_so, const char *path, struct error *error)
{
    struct stat status;
    *is_so = false;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct input input;
    bool ok = input_start(&input, path, error);
    *is_so = ok && safetensors_has_magic(&input.raw);
    input_close(&input);
    return ok;
}

static bool read_binary(struct tensor_file *file, struct input *input, struct error *error)
{
    static file_measure *const measures[] = { [FORMAT_NPY] = npy_measure,
                                              [FORMAT_IDX] = idx_measure,
                                              [FORMAT_SAFETENSORS] = safetensors_measure };
    if (input->stream.inflater || !file_view_map(&file->view, file->path, false)) {
        if (!stream_read_rest(&input->stream, &input->raw, measures[file->format], error))
            return false;
        file->view = (struct file_view){ input->raw.bytes, input->raw.length, input->raw };
        input->raw = (struct text){ 0 };
    }
    if (file->format == FORMAT_SAFETENSORS)
        return safetensors_parse(file, error);
    struct stored_tensor stored;
    return (file->format == FORMAT_NPY ? npy_find_tensor : idx_find_tensor)(
               &stored, file->view.bytes, file->view.size, file->path, error) &&
           (LIST_PUSH(&file->tensors, stored) || fail_memory(error));
}

/* 0, 1, 2, ..., unless the next row goes on counting. */
static bool starts_with_column_numbers(const struct data_table *table)
{
    if (table->columns[0].title || table->count < LEAST_NUMBERED_COLUMNS || table->rows < 2)
        return false;
    for (size_t c = 0; c < table->count; c++)
        if (table->all[c] != (double)c)
            return false;
    return table->all[table->count] != (double)table->count;
}

/* By default pandas and R write labels round a table, which would pass for its numbers. */
static bool check_unlabelled(const struct data_table *table, const char *path, struct error *error)
{
    if (table->count > 1 && table->columns[0].title && !*table->columns[0].title) {
        (void)fail_input(error, "%s has a first column with no name, which may number the rows",
                         path);
        error_hint(error, "leave it out (index=False in pandas), or name it if it is data");
        return false;
    }
    if (starts_with_column_numbers(table)) {
        (void)fail_input(error, "%s starts with the row 0, 1, 2, ..., which may be a header", path);
        error_hint(error, "leave it out (header=False in pandas), or put names above it if it is "
                          "data");
        return false;
    }
    return true;
}

static bool check_could_be_text(struct input *input, struct error *error)
{
    if (!input_begin_table(input, error))
        return false;
    if (has_extension(input->path, ".safetensors"))
        return fail_input(error, "%s does not start as a safetensors file does", input->path);
    if (!input->utf16.is_open && strlen(input->raw.bytes) < input->raw.length)
        return fail_input(error, "%s is not a .npy, IDX, safetensors or CSV file", input->path);
    return true;
}

static bool read_text(struct tensor_file *file, struct input *input, struct error *error)
{
    struct data_table table = { 0 };
    struct stored_tensor stored = { .name = "", .tensor.type = ELEMENT_F64 };
    bool ok = check_could_be_text(input, error) && read_text_samples(&table, input, error) &&
              check_unlabelled(&table, file->path, error) &&
              tensor_set_shape(&stored.tensor, 2, (size_t[]){ table.rows, table.count }, file->path,
                               error);
    stored.tensor.data = stored.copy = table.all;
    ok = ok && (LIST_PUSH(&file->tensors, stored) || fail_memory(error));
    if (ok)
        table.all = NULL;
    table_free(&table);
    return ok;
}

bool tensor_file_open(struct tensor_file *file, const char *path, struct error *error)
{
    return tensor_file_open_watched(file, path, (struct stream_watch){ 0 }, error);
}

bool tensor_file_open_watched(struct tensor_file *file, const char *path, struct stream_watch watch,
                              struct error *error)
{
    *file = (struct tensor_file){ .path = strdup(path) };
    if (!file->path)
        return fail_memory(error);
    struct input input;
    bool ok = input_start(&input, path, error);
    if (ok) {
        input.stream.watch = watch;
        file->format = find_format(&input.raw);
        ok = file->format == FORMAT_TEXT ? read_text(file, &input, error)
                                         : read_binary(file, &input, error);
    }
    input_close(&input);
    return ok || fail_reading(path, error);
}

void tensor_file_free(struct tensor_file *file)
{
    for (size_t i = 0; i < file->tensors.count; i++)
        free(file->tensors.items[i].copy);
    free(file->tensors.items);
    free(file->metadata.items);
    safetensors_free_header(file);
    file_view_free(&file->view);
    free(file->path);
    *file = (struct tensor_file){ 0 };
}

struct stored_tensor *tensor_file_find(const struct tensor_file *file, const char *name)
{
    for (size_t i = 0; i < file->tensors.count; i++)
        if (strcmp(file->tensors.items[i].name, name) == 0)
            return &file->tensors.items[i];
    return NULL;
}

const char *tensor_file_metadata(const struct tensor_file *file, const char *key)
{
    for (size_t i = 0; i < file->metadata.count; i++)
        if (strcmp(file->metadata.items[i].key, key) == 0)
            return file->metadata.items[i].value;
    return NULL;
}

static bool fail_name(const struct tensor_file *file, const char *name, struct error *error)
{
    size_t count = file->tensors.count;
    if (name)
        (void)fail_input(error, "%s has no tensor named '%s'", file->path, name);
    else
        (void)fail_input(error, "%s holds %zu tensors, but one is needed", file->path, count);
    struct text names = { 0 };
    for (size_t i = 0; i < count && i < MAX_NAMES_SHOWN; i++)
        text_printf(&names, "%s'%.48s'", i ? ", " : "", file->tensors.items[i].name);
    if (file->format != FORMAT_SAFETENSORS)
        error_hint(error, "only a safetensors file has names");
    else if (count > 0)
        error_hint(error, "it has %s%s", text_or_excuse(&names),
                   count > MAX_NAMES_SHOWN ? ", ..." : "");
    text_free(&names);
    return false;
}

/* Piece by piece, so that a mapped file and its copy are never both in memory. */
static bool make_copy(const struct tensor_file *file, struct stored_tensor *stored,
                      struct error *error)
{
    size_t size = element_bytes(stored->tensor.type);
    size_t count = stored->tensor.count;
    if (!check_can_hold(count * size + file->view.copy.length, file->path, error))
        return false;
    stored->copy = allocate_to_fill(count, size);
    if (!stored->copy)
        return fail_memory(error);
    for (size_t first = 0; first < count; first += ARRANGED_AT_ONCE) {
        size_t piece = count - first < ARRANGED_AT_ONCE ? count - first : ARRANGED_AT_ONCE;
        stored_arrange(stored, first, piece, stored->copy);
        file_view_drop_pages(&file->view, stored->bytes + first * size, piece * size);
    }
    return true;
}

/* Where the bytes of a lone tensor now are, having moved over its header; or NULL if they stay. */
static void *take_in_place(struct tensor_file *file, struct stored_tensor *stored)
{
    if (!file->view.copy.bytes || file->tensors.count > 1 || stored->fortran_order)
        return NULL;
    void *bytes = memmove(file->view.copy.bytes, stored->bytes, tensor_bytes(&stored->tensor));
    file->view = (struct file_view){ 0 };
    return bytes;
}

static bool load(struct tensor_file *file, struct stored_tensor *stored, struct error *error)
{
    if (stored_is_ready(stored)) {
        stored->tensor.data = stored->bytes;
        return true;
    }
    stored->copy = take_in_place(file, stored);
    if (!stored->copy && !make_copy(file, stored, error))
        return false;
    if (stored->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(stored->copy, stored->tensor.count, element_bytes(stored->tensor.type));
    if (file->tensors.count == 1)
        file_view_free(&file->view);
    stored->bytes = NULL;
    stored->tensor.data = stored->copy;
    return true;
}

bool tensor_file_load(struct tensor *out, struct tensor_file *file, const char *name,
                      struct error *error)
{
    struct stored_tensor *stored = name ? tensor_file_find(file, name) : file->tensors.items;
    if (name ? !stored : file->tensors.count != 1)
        return fail_name(file, name, error);
    if (!stored->tensor.data && !load(file, stored, error))
        return fail_reading(file->path, error);
    *out = stored->tensor;
    return true;
}

void tensor_file_drop_pages(const struct tensor_file *file, const struct tensor *tensor,
                            size_t first, size_t count)
{
    size_t size = element_bytes(tensor->type);
    if (count > 0)
        file_view_drop_pages(&file->view, (const char *)tensor->data + first * size, count * size);
}
