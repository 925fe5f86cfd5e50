#include "io/table/reader.h"

#include "io/limits.h"
#include "io/table/asides.h"
#include "io/table/groups.h"
#include "io/table/marks.h"

#include <stdlib.h>
#include <string.h>

#define MEND_SAMPLE "fill it in, or remove the row, and its partner in any paired file"

enum { LEAST_SAMPLE_LINES = 8, MOST_SAMPLE_LINES = 2 * MEASURED_ROWS };
enum { USUAL_SAMPLE_BYTES = 1 << 19, MOST_SAMPLE_BYTES = 1 << 23 };

struct reader {
    struct data_table *table;
    struct input *input;
    bool is_strict, has_samples;
    struct wishes wishes;
    struct layout layout;
    struct asides asides;
    struct marks marks;
    struct grouper grouper;

    struct row row;
    struct cell *cells; /* of the row; one for each request */
    struct text scratch;
    size_t needed_fields, capacity, first_left_out;

    struct error *error;
};

/* Only remarks may be left off the end of a row. */
static size_t count_needed_fields(const struct layout *layout, const struct wishes *wishes)
{
    size_t count = layout->width;
    while (count > 0 && !layout->is_misfit && !shape_is_numeric(&layout->shape, count - 1))
        count--;
    for (size_t i = 0; i < wishes->count; i++)
        if (wishes->items[i].request.used && wishes->items[i].column >= count)
            count = wishes->items[i].column + 1;
    return count;
}

/* An extra field may be half of a number. */
static bool has_right_width(const struct reader *reader)
{
    const struct layout *layout = &reader->layout;
    const struct row *row = &reader->row;
    size_t count = row->fields.count;
    if (count < reader->needed_fields)
        return false;
    if (count <= layout->width || row->filled < layout->width)
        return true;
    return row->filled == layout->width &&
           (count <= layout->shape.usual_count || layout->shape.usual_filled == layout->width ||
            !field_is_number(row->fields.items[row->filled - 1]));
}

static bool fail_width(const struct reader *reader, struct error *error)
{
    const struct row *row = &reader->row;
    size_t count = row->fields.count;
    size_t width = reader->layout.width;
    struct place place = row_place(row, count > width ? row->fields.items[width].begin : row->end);
    (void)fail_input(error, "%s:%zu:%zu: this row has %zu field%s, but the %s has %zu",
                     reader->input->path, place.line, place.column, count, count == 1 ? "" : "s",
                     reader->layout.header.titles.count ? "header" : "table", width);
    if (count > width && reader->layout.body.delimiter == ',')
        error_hint(error,
                   "put quotes round any field that holds a comma, or separate fields with `;`");
    else if (is_spaced(reader->layout.body.delimiter))
        error_hint(error, "write NA for a missing value, and put quotes round text with spaces");
    return false;
}

static bool fail_cell(const struct reader *reader, size_t column, enum cell_kind kind,
                      struct error *error)
{
    struct field field = reader->row.fields.items[column];
    struct place place = row_place(&reader->row, field.begin - field.quoted);
    const char *path = reader->input->path;
    if (kind == CELL_BLANK)
        return fail_input(error, "%s:%zu:%zu: field %zu is empty", path, place.line, place.column,
                          column + 1);
    (void)fail_input(error, "%s:%zu:%zu: field %zu, '%s', is %s", path, place.line, place.column,
                     column + 1, field_excerpt(field).text,
                     kind == CELL_TOO_LARGE ? "too large for a double" : "not a number");
    if (kind == CELL_NAN)
        error_hint(error, MEND_SAMPLE);
    else if (reader->table->rows == 0 && reader->layout.header.titles.count == 0)
        error_hint(error, "a header must have a name, and no unquoted number");
    else if (!reader->is_strict && kind == CELL_TEXT)
        error_hint(error, "to leave the row out, make the field blank or NA");
    return false;
}

/* Fails if the row is not data. */
static bool read_cells(struct reader *reader, struct error *error)
{
    if (reader->row.fields.count != reader->layout.width && !has_right_width(reader))
        return fail_width(reader, error);
    for (size_t i = 0; i < reader->table->count; i++) {
        const struct wish *wish = &reader->wishes.items[i];
        if (!wish->request.used)
            continue;
        cell_read_into(&reader->cells[i], &reader->row.fields.items[wish->column]);
        enum cell_kind kind = reader->cells[i].kind;
        if (kind != CELL_NUMBER && (kind != CELL_NAN || reader->has_samples) &&
            (reader->is_strict || (kind != CELL_BLANK && kind != CELL_MISSING)))
            return fail_cell(reader, wish->column, kind, error);
    }
    return true;
}

static bool reserve_rows(struct reader *reader, size_t *grown)
{
    struct data_table *table = reader->table;
    if (reader->is_strict)
        return reserve(&table->all, grown, *grown + 1, table->count * sizeof(double));
    for (size_t i = 0; i < table->count; i++) {
        size_t capacity = reader->capacity;
        if (!reader->wishes.items[i].request.used)
            continue;
        if (!reserve(&table->columns[i].values, &capacity, capacity + 1, sizeof(double)))
            return false;
        *grown = capacity;
    }
    return true;
}

static bool make_room(struct reader *reader)
{
    size_t row_bytes = 0;
    for (size_t i = 0; i < reader->wishes.count; i++)
        row_bytes += reader->wishes.items[i].request.used ? sizeof(double) : 0;
    size_t grown = reader->capacity;
    if (!check_can_hold((reader->table->rows + 1) * row_bytes, reader->input->path, reader->error))
        return false;
    if (!reserve_rows(reader, &grown))
        return fail_memory(reader->error);
    size_t most = row_bytes ? most_held_bytes() / row_bytes : grown;
    reader->capacity = grown < most ? grown : most;
    return true;
}

static bool keep_cells(struct reader *reader)
{
    struct data_table *table = reader->table;
    if (table->rows >= reader->capacity && !make_room(reader))
        return false;
    for (size_t i = 0; i < table->count; i++) {
        const struct cell *cell = &reader->cells[i];
        if (table->all)
            table->all[table->rows * table->count + i] = cell->value;
        else if (table->columns[i].values)
            table->columns[i].values[table->rows] = cell->value;
        if (cell->doubtful &&
            !marks_remember(&reader->marks, cell->mark, table->rows * table->count + i))
            return fail_memory(reader->error);
    }
    table->rows++;
    return true;
}

static bool add_row(struct reader *reader)
{
    const struct row *row = &reader->row;
    bool is_whole = true;
    for (size_t i = 0; i < reader->table->count; i++) {
        const struct wish *wish = &reader->wishes.items[i];
        const struct cell *cell = &reader->cells[i];
        is_whole =
            is_whole && (cell->kind == CELL_NUMBER || !wish->request.used || reader->is_strict);
        if (cell->mark && !marks_weigh(&reader->marks, cell, row, wish->column, reader->error))
            return false;
    }
    if (reader->wishes.group) {
        struct text *name = &reader->scratch;
        field_copy(name, row->fields.items[reader->wishes.group->column]);
        is_whole = is_whole && name->length > 0;
        if (name->failed || (name->length > 0 &&
                             !grouper_add(&reader->grouper, reader->table, name->bytes, is_whole)))
            return fail_memory(reader->error);
    }
    if (!is_whole && reader->table->rows_left_out++ == 0)
        reader->first_left_out = row->line;
    return !is_whole || keep_cells(reader);
}

/* `#3,1.5,2` is data if #3 is its group or all rows are like it; else it is skipped aloud. */
static bool comment_is_data(struct reader *reader)
{
    const struct row *row = &reader->row;
    struct error ignored;
    if (blank_length(row->comment) || row_count_numbers(row) == 0 || !read_cells(reader, &ignored))
        return false;
    if (reader->layout.shape.rows == 0 ||
        (reader->wishes.group && reader->wishes.group->column == 0))
        return true;
    skip_row(&reader->asides.commented, row);
    return false;
}

/* An empty line is how a spreadsheet saves a missing cell in a table of one column. */
static bool check_no_gap(const struct reader *reader)
{
    const struct row *row = &reader->row;
    size_t line =
        reader->layout.width == 1 && row->empty_line ? row->empty_line : row->blank_fields_line;
    if (!reader->has_samples || line == 0)
        return true;
    (void)fail_input(reader->error, "%s:%zu:1: this row is empty", reader->input->path, line);
    error_hint(reader->error, MEND_SAMPLE);
    return false;
}

static bool fail_too_wide(const struct reader *reader, size_t line)
{
    (void)fail_input(reader->error, "%s:%zu:1: this row has more than %d fields",
                     reader->input->path, line, MAX_ROW_FIELDS);
    error_hint(reader->error, "save the numbers as .npy");
    return false;
}

static bool take_row(struct reader *reader)
{
    struct row *row = &reader->row;
    const struct layout *layout = &reader->layout;
    if (row->fields.count > MAX_ROW_FIELDS)
        return fail_too_wide(reader, row->line);
    if (layout->body.delimiter == BLANKS && !row->comment)
        row_join_words(row, layout->width);
    if (row->comment && !comment_is_data(reader))
        return reader->table->rows + reader->table->rows_left_out == 0 ||
               asides_see_comment(&reader->asides, row, &reader->wishes, reader->error);
    if (asides_take_units(&reader->asides, row))
        return true;
    if (row->fields.count < layout->width && !asides_could_be_footer(&reader->asides, row))
        shape_fill_gaps(&layout->shape, row, layout->width);
    if (row->failed)
        return fail_memory(reader->error);
    if (!read_cells(reader, reader->error))
        return asides_take_stray(&reader->asides, row, reader->table, reader->error);
    return check_no_gap(reader) &&
           asides_see_data(&reader->asides, row, reader->table, reader->error) && add_row(reader);
}

static struct scanner scan_lines(struct scanner scanner, const struct input *input)
{
    scanner.at = text_string(&input->lines);
    scanner.end = scanner.at + input->lines.length;
    scanner.has_more = !input->ended;
    return scanner;
}

static bool read_body(struct reader *reader, const struct table_request *request)
{
    struct input *input = reader->input;
    reader->row.empty_line = reader->row.blank_fields_line = 0;
    for (struct scanner scanner = reader->layout.body;; scanner = scan_lines(scanner, input)) {
        while (scan_row(&scanner, &reader->row)) {
            if (scanner.line > reader->row.line + 1)
                asides_see_long_row(&reader->asides, &reader->row);
            if (!take_row(reader))
                return false;
        }
        if (reader->row.failed)
            return fail_memory(reader->error);
        if (!scanner.has_more)
            return true;
        if (request && request->progress &&
            !request->progress(request->context, reader->table->rows))
            return fail_system(reader->error, "the reading of %s was interrupted", input->path);
        if (!input_advance(input, (size_t)(scanner.at - input->lines.bytes), reader->error))
            return false;
    }
}

/* Comments do not count, since there may be thousands above the table. */
static bool read_sample(struct input *input, struct scanner *sample, struct error *error)
{
    const struct text *text = &input->lines;
    size_t length = 0;
    for (size_t lines = 0;
         lines < MOST_SAMPLE_LINES &&
         length < (lines < LEAST_SAMPLE_LINES ? MOST_SAMPLE_BYTES : USUAL_SAMPLE_BYTES);) {
        if (length == text->length && !input_advance(input, 0, error))
            return false;
        if (length == text->length)
            break;
        lines += !strchr("#%/\n", text->bytes[length]);
        length += strcspn(text->bytes + length, "\n") + 1;
    }
    *sample = scan_lines((struct scanner){ .line = 1 }, input);
    sample->end = sample->at + length;
    sample->has_more = sample->has_more || length < text->length;
    return true;
}

static bool wish_for_every_column(struct wishes *wishes, size_t width)
{
    wishes->items = ALLOCATE(struct wish, width);
    for (; wishes->items && wishes->count < width; wishes->count++)
        wishes->items[wishes->count].request =
            (struct column_request){ .number = (uint32_t)wishes->count + 1, .used = true };
    return wishes->items != NULL;
}

static bool read_head(struct reader *reader, const struct table_request *request)
{
    struct layout *layout = &reader->layout;
    const char *path = reader->input->path;
    struct error *error = reader->error;
    struct scanner start;
    if (!read_sample(reader->input, &start, error))
        return false;
    if ((request && !wishes_create(&reader->wishes, request)) ||
        !layout_find(layout, &start, &reader->wishes, reader->marks.given))
        return fail_memory(error);
    if (layout->width == 0)
        return fail_input(
            error, scan_row(&start, &reader->row) ? "%s has no rows of numbers" : "%s is empty",
            path);
    if (layout->width > MAX_ROW_FIELDS)
        return fail_too_wide(reader, layout->body.line - (layout->header.titles.count > 0));
    if (!request && !wish_for_every_column(&reader->wishes, layout->width))
        return fail_memory(error);
    if (layout->adds_row_names)
        text_printf(&reader->table->notes,
                    "%s: the header is one field short, so took the first column for row names\n",
                    path);
    reader->marks.saw_only_commas = layout->shape.has_commas && !layout->shape.has_points;
    reader->cells = ALLOCATE(struct cell, reader->wishes.count);
    if (!(reader->cells || fail_memory(error)) ||
        !asides_begin(&reader->asides, start, &reader->row, error) ||
        !choose_columns(reader->table, &reader->wishes, &layout->header, layout->width, path,
                        error))
        return false;
    reader->needed_fields = count_needed_fields(layout, &reader->wishes);
    return true;
}

bool report_rows_left_out(struct data_table *table, const char *path, const char *unit,
                          size_t first, struct error *error)
{
    size_t all = table->rows + table->rows_left_out;
    if (all == 0)
        return fail_input(error, "%s has no rows of data", path);
    if (table->rows == 0)
        return fail_input(
            error,
            "%s has no rows left: each has a blank or NaN in a used column (the first is %s %zu)",
            path, unit, first);
    if (table->rows_left_out > 0)
        text_printf(
            &table->notes,
            "%s: left out %zu of %zu rows with a blank or NaN in a used column (%s%s %zu)\n", path,
            table->rows_left_out, all, table->rows_left_out > 1 ? "the first is " : "", unit,
            first);
    return !table->notes.failed || fail_memory(error);
}

static bool read_table(struct data_table *table, struct input *input,
                       const struct table_request *request, bool has_samples, struct error *error)
{
    struct reader reader = { .table = table,
                             .input = input,
                             .is_strict = !request,
                             .has_samples = has_samples,
                             .error = error };
    reader.asides =
        (struct asides){ .path = input->path, .layout = &reader.layout, .is_strict = !request };
    reader.marks = (struct marks){ .path = input->path, .has_flag = request != NULL };
    if (request)
        reader.marks.given = request->decimal;
    bool ok = read_head(&reader, request) && (request || make_room(&reader)) &&
              read_body(&reader, request) && marks_settle(&reader.marks, table, error);
    if (ok && request) {
        asides_finish(&reader.asides, table);
        ok = report_rows_left_out(table, input->path, "line", reader.first_left_out, error) &&
             (grouper_sort(&reader.grouper, table) || fail_memory(error));
    }
    wishes_free(&reader.wishes);
    layout_free(&reader.layout);
    marks_free(&reader.marks);
    grouper_free(&reader.grouper);
    free(reader.row.fields.items);
    free(reader.cells);
    text_free(&reader.scratch);
    return ok;
}

bool read_text_table(struct data_table *table, struct input *input,
                     const struct table_request *request, struct error *error)
{
    return read_table(table, input, request, false, error);
}

bool read_text_samples(struct data_table *table, struct input *input, struct error *error)
{
    return read_table(table, input, NULL, true, error);
}
