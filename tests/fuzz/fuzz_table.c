/* Text tables, read as a fit's columns, as a matrix and as a network's samples. The first byte
 * chooses the reader and what it is asked for. */
#include "io/matrix.h"
#include "io/table.h"
#include "tests/fuzz/support/tensors.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { AS_MATRIX = 0, AS_SAMPLES = 1, READER_MASK = 7 };
enum { GROUP_SHIFT = 3, DECIMAL_SHIFT = 5, STRETCHED = 1 << 7 };
enum { PIECE_BYTES = 1 << 16, LEAST_REPEATED_BYTES = 24, STRETCHED_ONE_IN = 32 };

/* Repeats the second line, so that the rest lies past the rows that tell the layout, and across
 * the end of the first piece that is read. */
static void add_stretched(struct text *text, const char *bytes, size_t size)
{
    const char *first = memchr(bytes, '\n', size);
    const char *second = first ? memchr(first + 1, '\n', size - (size_t)(first + 1 - bytes)) : NULL;
    size_t head = second && second - first >= LEAST_REPEATED_BYTES ? (size_t)(second - bytes) : 0;
    text_add_bytes(text, bytes, head);
    while (head && !text->failed && text->length + (size - head) / 2 < PIECE_BYTES)
        text_add_bytes(text, first, (size_t)(second - first));
    text_add_bytes(text, bytes + head, size - head);
}

static void check_groups(const struct data_table *table)
{
    size_t end = 0;
    for (size_t i = 0; i < table->groups.count; i++) {
        REQUIRE(table->groups.items[i].end >= end && *table->groups.items[i].name);
        end = table->groups.items[i].end;
    }
    REQUIRE(end == table->rows);
}

static void check_as_columns(const char *path, unsigned choice, size_t size)
{
    static const struct column_request columns[][3] = {
        { { "x", .used = true }, { "y", .used = true } },
        { { "x", .used = true } },
        { { "t", .used = false }, { "x", .used = true }, { "y", .used = true } },
        { { "x", .number = 3, .used = true }, { "y", .number = 1, .used = true } },
        { { "x", "time (s)", .used = true }, { "θ", .used = true } },
        { { "x", .number = 2, .used = true }, { "y", .used = true }, { "z", .used = false } },
    };
    struct table_request request = { .columns = columns[(choice & READER_MASK) - AS_SAMPLES - 1],
                                     .group = (const char *[]){ NULL, "id", "1",
                                                                "3" }[choice >> GROUP_SHIFT & 3],
                                     .decimal = "\0.,"[choice >> DECIMAL_SHIFT & 3] };
    while (request.count < COUNT_OF(*columns) && request.columns[request.count].name)
        request.count++;

    struct data_table table;
    struct error error = { 0 };
    if (table_read(&table, path, &request, &error)) {
        REQUIRE(table.count == request.count && table.rows > 0);
        REQUIRE(table.rows + table.rows_left_out <= size);
        REQUIRE(table.rows_left_out == 0 || strstr(text_string(&table.notes), "left out"));
        for (size_t i = 0; i < table.count; i++)
            for (size_t row = 0; request.columns[i].used && row < table.rows; row++)
                REQUIRE(!isnan(table.columns[i].values[row]));
        if (request.group)
            check_groups(&table);
    } else {
        require_refusal(&error);
    }
    table_free(&table);
}

static void require_round_trip(const struct matrix *matrix)
{
    struct fuzz_path path = fuzz_path_of("copy.csv");
    struct matrix_writer *writer = NULL;
    struct matrix copy;
    struct error error;
    REQUIRE(matrix_writer_open(&writer, path.text, matrix->columns, NULL, &error) &&
            matrix_writer_add(writer, matrix->values, matrix->rows, &error) &&
            matrix_writer_commit(writer, &error));
    matrix_writer_free(writer);
    REQUIRE(matrix_read(&copy, path.text, &error));
    REQUIRE(copy.rows == matrix->rows && copy.columns == matrix->columns && !copy.names);
    require_same_numbers(copy.values, matrix->values, copy.rows * copy.columns);
    matrix_free(&copy);

    /* As samples, it gives every row or none. */
    struct tensor_file file;
    if (tensor_file_open(&file, path.text, &error)) {
        const struct tensor *samples = &file.tensors.items->tensor;
        REQUIRE(samples->shape[0] == matrix->rows && samples->shape[1] == matrix->columns);
        require_same_numbers(samples->data, matrix->values, samples->count);
    } else {
        REQUIRE(strstr(error.message, "'nan', is not a number") ||
                strstr(error.message, "may be a header"));
    }
    tensor_file_free(&file);
}

static void check_as_matrix(const char *path, size_t size)
{
    struct matrix matrix;
    struct error error = { 0 };
    if (matrix_read(&matrix, path, &error)) {
        REQUIRE(matrix.columns > 0 && matrix.rows * matrix.columns <= size);
        for (size_t i = 0; matrix.names && i < matrix.columns; i++)
            REQUIRE(matrix.names[i]);
        if (matrix.rows > 0)
            require_round_trip(&matrix);
    } else {
        require_refusal_of(path, &error);
    }
    matrix_free(&matrix);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 || data[1] == 0x1f) /* The IDX fuzzer has gzip. */
        return -1;
    struct text text = { 0 };
    /* A stretched table takes a hundred times as long, so few of its mutants may be stretched. */
    bool stretches = data[0] & STRETCHED && XXH3_64bits(data, size) % STRETCHED_ONE_IN == 0;
    (stretches ? add_stretched : text_add_bytes)(&text, (const char *)data + 1, size - 1);
    REQUIRE(!text.failed);
    struct tensor_file file = { 0 };
    if ((data[0] & READER_MASK) == AS_SAMPLES)
        (void)fuzz_open_tensors(&file, (const uint8_t *)text.bytes, text.length);
    else if ((data[0] & READER_MASK) == AS_MATRIX)
        check_as_matrix(fuzz_write("table.csv", text.bytes, text.length).text, text.length);
    else
        check_as_columns(fuzz_write("table.csv", text.bytes, text.length).text, data[0],
                         text.length);
    tensor_file_free(&file);
    text_free(&text);
    return 0;
}
