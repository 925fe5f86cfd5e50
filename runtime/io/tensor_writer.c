#include "io/tensor_writer.h"

#include "io/npy_header.h"
#include "io/safetensors.h"
#include "support/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LONE_TENSOR_NAME "tensor"
enum { MOST_PENDING_BYTES = 1 << 16 };

struct tensor_writer {
    struct output_file *file;
    size_t bytes_left;
    struct text pending;

    bool is_csv;
    enum element_type type;
    size_t column, columns;
    char path[];
};

static bool write_pending(struct tensor_writer *writer, struct error *error)
{
    size_t length = writer->pending.length;
    writer->pending.length = 0;
    if (writer->pending.failed)
        return fail_memory(error);
    return output_file_write(writer->file, writer->pending.bytes, length, error);
}

static bool create_writer(struct tensor_writer **out, const char *path, struct error *error)
{
    size_t path_size = strlen(path) + 1;
    *out = allocate(1, sizeof **out + path_size);
    if (!*out)
        return fail_memory(error);
    memcpy((*out)->path, path, path_size);
    return output_file_open(&(*out)->file, path, error);
}

static bool keep_if(bool ok, struct tensor_writer **out)
{
    if (!ok) {
        tensor_writer_free(*out);
        *out = NULL;
    }
    return ok;
}

static bool start_npy(struct tensor_writer *writer, const struct tensor *layout,
                      struct error *error)
{
    if (layout->type == ELEMENT_BF16)
        return fail_input(error, "cannot write %s: .npy has no bf16, so convert to f32 first",
                          writer->path);
    struct npy_header header = npy_header_for(layout);
    return output_file_write(writer->file, &header, sizeof header, error);
}

static bool start_csv(struct tensor_writer *writer, const struct tensor *layout,
                      struct error *error)
{
    if (output_file_can_rewrite(writer->file) && !has_extension(writer->path, ".csv"))
        return fail_input(
            error, "cannot tell the format for %s: end its name in .npy, .csv or .safetensors",
            writer->path);
    writer->is_csv = true;
    writer->type = layout->type;
    writer->columns = tensor_row_size(layout);
    return writer->columns > 0 ||
           fail_input(error, "cannot write %s: there are no columns", writer->path);
}

bool tensor_writer_open(struct tensor_writer **out, const char *path, const struct tensor *layout,
                        struct error *error)
{
    if (has_extension(path, ".safetensors"))
        return tensor_writer_open_named(
            out, path, &(struct named_tensor){ LONE_TENSOR_NAME, *layout }, 1, NULL, 0, error);
    bool ok = create_writer(out, path, error) &&
              (has_extension(path, ".npy") ? start_npy : start_csv)(*out, layout, error);
    if (ok)
        (*out)->bytes_left = tensor_bytes(layout);
    return keep_if(ok, out);
}

bool tensor_writer_open_named(struct tensor_writer **out, const char *path,
                              const struct named_tensor *tensors, size_t count,
                              const struct metadata_entry *metadata, size_t metadata_count,
                              struct error *error)
{
    bool ok = create_writer(out, path, error) &&
              safetensors_add_header(&(*out)->pending, tensors, count, metadata, metadata_count,
                                     path, error) &&
              write_pending(*out, error);
    for (size_t i = 0; ok && i < count; i++)
        (*out)->bytes_left += tensor_bytes(&tensors[i].tensor);
    return keep_if(ok, out);
}

/* With no more digits than its type needs. A double cannot hold every integer of 64 bits. */
static void add_number(struct text *text, const struct tensor *tensor, size_t index)
{
    double value = 0;
    tensor_copy(tensor, index, 1, ELEMENT_F64, &value);
    if (tensor->type == ELEMENT_I64)
        text_printf(text, "%" PRId64, ((const int64_t *)tensor->data)[index]);
    else if (tensor->type == ELEMENT_U64)
        text_printf(text, "%" PRIu64, ((const uint64_t *)tensor->data)[index]);
    else if (!element_is_float(tensor->type))
        text_printf(text, "%" PRId64, (int64_t)value);
    else
        text_add(text, (tensor->type == ELEMENT_F64 ? format_double : format_float)(value).text);
}

static bool add_csv(struct tensor_writer *writer, const void *elements, size_t bytes,
                    struct error *error)
{
    struct tensor piece = { .type = writer->type, .data = elements };
    for (size_t i = 0; i < bytes / element_bytes(writer->type); i++) {
        add_number(&writer->pending, &piece, i);
        writer->column = (writer->column + 1) % writer->columns;
        text_add(&writer->pending, writer->column ? "," : "\n");
        if (writer->pending.length >= MOST_PENDING_BYTES && !write_pending(writer, error))
            return false;
    }
    return write_pending(writer, error);
}

bool tensor_writer_add(struct tensor_writer *writer, const void *elements, size_t bytes,
                       struct error *error)
{
    if (bytes > writer->bytes_left)
        return fail_system(error, "cannot write %s: there are more elements than were declared",
                           writer->path);
    if (writer->is_csv ? !add_csv(writer, elements, bytes, error)
                       : !output_file_write(writer->file, elements, bytes, error))
        return false;
    writer->bytes_left -= bytes;
    return true;
}

bool tensor_writer_commit(struct tensor_writer *writer, struct error *error)
{
    if (writer->bytes_left > 0)
        return fail_system(error, "cannot write %s: its last %zu bytes are missing", writer->path,
                           writer->bytes_left);
    return output_file_commit(writer->file, error);
}

void tensor_writer_free(struct tensor_writer *writer)
{
    if (!writer)
        return;
    output_file_free(writer->file);
    text_free(&writer->pending);
    free(writer);
}
