#include "io/matrix.h"

#include "io/csv.h"
#include "io/file.h"
#include "io/npy.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct matrix_writer {
    struct output_file *file;
    bool is_npy;
    size_t rows, columns;
    struct text pending; /* a line of CSV, or all of a .npy whose header cannot be rewritten */
};

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* What a file is, where that is not CSV text; else NULL. */
static const char *other_format(const struct text *contents)
{
    static const struct {
        const char *magic, *description;
    } formats[] = {
        { "\x1f\x8b", "compressed with gzip: unpack it first" },
        { "PK\3\4", "a zip archive, such as .npz or .xlsx: save one array as .npy or .csv" },
        { "\xff\xfe", "UTF-16 text: save it as UTF-8" },
        { "\xfe\xff", "UTF-16 text: save it as UTF-8" },
    };
    const char *bytes = text_string(contents);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strncmp(bytes, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].description;
    return strlen(bytes) < contents->length ? "neither a .npy file nor CSV text" : NULL;
}

static bool parse(struct matrix *matrix, const struct text *contents, const char *path,
                  struct error *error)
{
    if (npy_has_magic(contents))
        return npy_parse(matrix, contents, path, error);
    const char *format = other_format(contents);
    if (format)
        return fail_input(error, "%s is %s", path, format);
    if (has_extension(path, ".npy"))
        return fail_input(error, "%s does not start as a .npy file does", path);
    return csv_parse(matrix, text_string(contents), path, error);
}

bool matrix_read(struct matrix *matrix, const char *path, struct error *error)
{
    struct text contents = { 0 };
    *matrix = (struct matrix){ 0 };
    bool ok = file_read_all(&contents, path, error) && parse(matrix, &contents, path, error);
    text_free(&contents);
    if (!ok)
        matrix_free(matrix);
    return ok;
}

void matrix_free(struct matrix *matrix)
{
    if (!matrix)
        return;
    for (size_t i = 0; matrix->names && i < matrix->columns; i++)
        free(matrix->names[i]);
    free(matrix->names);
    free(matrix->values);
    *matrix = (struct matrix){ 0 };
}

static bool write_pending(struct matrix_writer *writer, struct error *error)
{
    size_t length = writer->pending.length;
    writer->pending.length = 0;
    if (writer->pending.failed)
        return fail_memory(error);
    return output_file_write(writer->file, writer->pending.bytes, length, error);
}

static bool start_file(struct matrix_writer *writer, const char *path, const char *const *names,
                       struct error *error)
{
    if (!output_file_open(&writer->file, path, error))
        return false;
    bool is_plain_file = output_file_can_rewrite(writer->file);
    if (writer->is_npy) {
        struct npy_header header = npy_header_for(0, writer->columns);
        return !is_plain_file || output_file_write(writer->file, &header, sizeof header, error);
    }
    if (is_plain_file && !has_extension(path, ".csv"))
        return fail_input(error, "cannot tell the format for %s: end its name in .npy or .csv",
                          path);
    if (names)
        csv_add_names(&writer->pending, names, writer->columns);
    return write_pending(writer, error);
}

bool matrix_writer_open(struct matrix_writer **out, const char *path, size_t columns,
                        const char *const *names, struct error *error)
{
    *out = NULL;
    if (columns == 0)
        return fail_input(error, "cannot write %s: there are no columns", path);
    struct matrix_writer *writer = ALLOCATE(struct matrix_writer, 1);
    if (!writer)
        return fail_memory(error);
    writer->is_npy = has_extension(path, ".npy");
    writer->columns = columns;
    if (!start_file(writer, path, names, error)) {
        matrix_writer_free(writer);
        return false;
    }
    *out = writer;
    return true;
}

bool matrix_writer_add(struct matrix_writer *writer, const double *values, size_t rows,
                       struct error *error)
{
    if (rows == 0)
        return true;
    writer->rows += rows;
    if (writer->is_npy) {
        size_t bytes = rows * writer->columns * sizeof *values;
        if (output_file_can_rewrite(writer->file))
            return output_file_write(writer->file, values, bytes, error);
        text_add_bytes(&writer->pending, (const char *)values, bytes);
        return !writer->pending.failed || fail_memory(error);
    }
    for (size_t row = 0; row < rows; row++) {
        csv_add_numbers(&writer->pending, values + row * writer->columns, writer->columns);
        if (!write_pending(writer, error))
            return false;
    }
    return true;
}

static bool write_npy_header(struct matrix_writer *writer, struct error *error)
{
    struct npy_header header = npy_header_for(writer->rows, writer->columns);
    if (output_file_can_rewrite(writer->file))
        return output_file_rewrite_start(writer->file, &header, sizeof header, error);
    return output_file_write(writer->file, &header, sizeof header, error);
}

bool matrix_writer_commit(struct matrix_writer *writer, struct error *error)
{
    return (!writer->is_npy || write_npy_header(writer, error)) && write_pending(writer, error) &&
           output_file_commit(writer->file, error);
}

void matrix_writer_free(struct matrix_writer *writer)
{
    if (!writer)
        return;
    output_file_free(writer->file);
    text_free(&writer->pending);
    free(writer);
}
