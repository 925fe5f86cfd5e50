#include "io/matrix.h"

#include "io/csv.h"
#include "io/file.h"
#include "io/limits.h"
#include "io/npy.h"
#include "io/table/reader.h"
#include "support/memory.h"

#include <stdlib.h>

struct matrix_writer {
    struct output_file *file;
    bool is_npy;
    size_t rows, columns;
    struct text pending; /* a line of CSV, or all of a .npy whose header cannot be rewritten */
};

/* Takes the table's numbers and titles. */
static bool take_table(struct matrix *matrix, struct data_table *table, struct error *error)
{
    matrix->rows = table->rows;
    matrix->columns = table->count;
    matrix->values = table->all;
    table->all = NULL;
    if (!table->columns[0].title)
        return true;
    matrix->names = ALLOCATE(char *, table->count);
    if (!matrix->names)
        return fail_memory(error);
    for (size_t c = 0; c < table->count; c++) {
        matrix->names[c] = table->columns[c].title;
        table->columns[c].title = NULL;
    }
    return true;
}

bool matrix_read(struct matrix *matrix, const char *path, struct error *error)
{
    return matrix_read_watched(matrix, path, (struct stream_watch){ 0 }, error);
}

bool matrix_read_watched(struct matrix *matrix, const char *path, struct stream_watch watch,
                         struct error *error)
{
    struct input input;
    struct data_table table = { 0 };
    *matrix = (struct matrix){ 0 };
    bool ok = input_open(&input, path, error);
    input.stream.watch = watch;
    ok = ok && (input.is_npy ? input_read_npy(&input, matrix, error)
                             : read_text_table(&table, &input, NULL, error) &&
                                   take_table(matrix, &table, error));
    input_close(&input);
    table_free(&table);
    if (!ok)
        matrix_free(matrix);
    return ok || fail_reading(path, error);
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

static struct npy_header header_so_far(const struct matrix_writer *writer)
{
    return npy_header_for(&(struct tensor){
        .type = ELEMENT_F64, .rank = 2, .shape = { writer->rows, writer->columns } });
}

static bool start_file(struct matrix_writer *writer, const char *path, const char *const *names,
                       const char *label_title, struct error *error)
{
    if (!output_file_open(&writer->file, path, error))
        return false;
    bool is_plain_file = output_file_can_rewrite(writer->file);
    if (writer->is_npy) {
        struct npy_header header = header_so_far(writer);
        return !is_plain_file || output_file_write(writer->file, &header, sizeof header, error);
    }
    if (is_plain_file && !has_extension(path, ".csv"))
        return fail_input(error, "cannot tell the format for %s: end its name in .npy or .csv",
                          path);
    if (names && label_title)
        csv_add_label(&writer->pending, label_title);
    if (names)
        csv_add_names(&writer->pending, names, writer->columns);
    return write_pending(writer, error);
}

bool matrix_writer_open(struct matrix_writer **out, const char *path, size_t columns,
                        const char *const *names, struct error *error)
{
    return matrix_writer_open_labelled(out, path, columns, names, NULL, error);
}

bool matrix_writer_open_labelled(struct matrix_writer **out, const char *path, size_t columns,
                                 const char *const *names, const char *label_title,
                                 struct error *error)
{
    *out = NULL;
    if (columns == 0)
        return fail_input(error, "cannot write %s: there are no columns", path);
    struct matrix_writer *writer = ALLOCATE(struct matrix_writer, 1);
    if (!writer)
        return fail_memory(error);
    writer->is_npy = has_extension(path, ".npy");
    writer->columns = columns;
    if (!start_file(writer, path, names, label_title, error)) {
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

bool matrix_writer_add_labelled(struct matrix_writer *writer, const char *label, const double *row,
                                struct error *error)
{
    if (!writer->is_npy)
        csv_add_label(&writer->pending, label);
    return matrix_writer_add(writer, row, 1, error);
}

static bool write_npy_header(struct matrix_writer *writer, struct error *error)
{
    struct npy_header header = header_so_far(writer);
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
