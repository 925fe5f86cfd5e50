#include "io/table/reader.h"

#include "io/table/groups.h"
#include "io/table/layout.h"
#include "io/table/marks.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SAMPLE_LINES = 8, MOST_SAMPLE_LINES = 2 * SURVEYED_ROWS };
enum { USUAL_SAMPLE_BYTES = 1 << 19, MOST_SAMPLE_BYTES = 1 << 23, MAX_UNIT_ROWS = 3 };

/* Rows that were not data. */
struct skipped {
    size_t count, line;
    struct excerpt excerpt; /* of the first */
};

/* The last rows so far, if they are totals, and the size of the table without them. */
struct summary {
    struct skipped skipped;
    unsigned words; /* that have headed any row */
    size_t rows, rows_left_out, groups;
};

struct reader {
    struct data_table *table;
    struct input *input;
    bool is_strict;
    struct wishes wishes;
    struct layout layout;
    struct marks marks;
    struct grouper grouper;

    struct row row;
    struct cell *cells; /* of the row; one for each request */
    struct text scratch;
    size_t capacity, first_left_out;

    size_t unit_rows_left;
    struct skipped titles, units, commented, footer;
    struct summary summary;
    struct error footer_error; /* what is wrong, should more data follow */
    struct error *error;
};

static void skip(struct skipped *skipped, const struct row *row)
{
    if (skipped->count++ == 0) {
        skipped->line = row->line;
        skipped->excerpt = row_excerpt(row);
    }
}

static void report_skipped(struct reader *reader, const struct skipped *skipped, const char *what)
{
    struct text *notes = &reader->table->notes;
    if (skipped->count == 1)
        text_printf(notes, "%s: skipped line %zu, '%s', as %s\n", reader->input->path,
                    skipped->line, skipped->excerpt.text, what);
    if (skipped->count > 1)
        text_printf(notes, "%s: skipped %zu rows as %s (the first is line %zu, '%s')\n",
                    reader->input->path, skipped->count, what, skipped->line,
                    skipped->excerpt.text);
}

static bool is_used(const struct reader *reader, size_t column)
{
    for (size_t i = 0; i < reader->wishes.count; i++)
        if (reader->wishes.items[i].request.used && reader->wishes.items[i].column == column)
            return true;
    return false;
}

/* Only remarks may be left off the end of a row; an extra field may be half of a number. */
static bool has_right_width(const struct reader *reader)
{
    const struct layout *layout = &reader->layout;
    const struct row *row = &reader->row;
    size_t count = row->fields.count;
    for (size_t c = count; c < layout->width; c++)
        if (layout->is_misfit || survey_is_numeric(&layout->survey, c) || is_used(reader, c))
            return false;
    if (count <= layout->width || row->filled < layout->width)
        return true;
    return row->filled == layout->width &&
           (count <= layout->survey.usual_count || layout->survey.usual_filled == layout->width ||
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
    if (reader->table->rows == 0 && reader->layout.header.titles.count == 0)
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
        if (kind != CELL_NUMBER && kind != CELL_NAN &&
            (reader->is_strict || (kind != CELL_BLANK && kind != CELL_MISSING)))
            return fail_cell(reader, wish->column, kind, error);
    }
    return true;
}

static bool make_room(struct reader *reader)
{
    size_t grown = reader->capacity;
    for (size_t i = 0; i < reader->table->count; i++) {
        size_t capacity = reader->capacity;
        if (!reader->wishes.items[i].request.used)
            continue;
        if (!reserve(&reader->table->columns[i].values, &capacity, capacity + 1, sizeof(double)))
            return false;
        grown = capacity;
    }
    reader->capacity = grown;
    return true;
}

static bool keep_cells(struct reader *reader)
{
    struct data_table *table = reader->table;
    if (table->rows >= reader->capacity && !make_room(reader))
        return false;
    for (size_t i = 0; i < table->count; i++) {
        const struct cell *cell = &reader->cells[i];
        if (table->columns[i].values)
            table->columns[i].values[table->rows] = cell->value;
        if (cell->doubtful &&
            !marks_remember(&reader->marks, cell->mark, table->rows * table->count + i))
            return false;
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
    return !is_whole || keep_cells(reader) || fail_memory(reader->error);
}

static bool repeats_header(struct reader *reader)
{
    const struct layout *layout = &reader->layout;
    const struct row *row = &reader->row;
    size_t shift = layout->adds_row_names;
    if (row->filled + shift > layout->header.titles.count ||
        row->fields.count + shift < layout->width)
        return false;
    for (size_t i = 0; i + shift < layout->width; i++) {
        field_copy(&reader->scratch, row->fields.items[i]);
        if (strcmp(text_string(&reader->scratch), layout->header.titles.items[i + shift].text) != 0)
            return false;
    }
    return true;
}

/* Such as `s,1/s`, `-,-` or a ruled line; but `NA,NA`, `2kg,3kg` and `Oslo,-,-` are data. */
static bool holds_units(const struct reader *reader)
{
    bool only_dashes = true;
    bool any_unit = false;
    for (size_t c = 0; c < reader->row.filled; c++) {
        struct field field = reader->row.fields.items[c];
        enum cell_kind kind = cell_read(field).kind;
        bool is_unit = field_is_name(field) || starts_with(field.begin, "1/") ||
                       starts_with(field.begin, "10^");
        if (!is_unit && kind != CELL_BLANK && kind != CELL_MISSING)
            return false;
        only_dashes = only_dashes && (kind == CELL_BLANK || *field.begin == '-');
        any_unit = any_unit || (is_unit && survey_is_numeric(&reader->layout.survey, c));
    }
    return any_unit || only_dashes;
}

/* A different bit for each word that heads a summary row; or 0. */
static unsigned summary_bit(struct field field)
{
    static const char *const words[] = { "total", "totals", "total:", "grand total",
                                         "sum",   "mean",   "average" };
    return *field.begin < 'A' ? 0 : 1U << field_find(field, words, COUNT_OF(words)) >> 1;
}

/* `Total,10,20` reads as data. Only the end of the file shows that it is not. */
static void watch_for_summary(struct reader *reader)
{
    struct summary *summary = &reader->summary;
    unsigned bit = summary_bit(reader->row.fields.items[0]);
    if (!bit || summary->words & bit || reader->table->rows == 0) {
        summary->skipped.count = 0;
    } else {
        if (summary->skipped.count == 0) {
            summary->rows = reader->table->rows;
            summary->rows_left_out = reader->table->rows_left_out;
            summary->groups = reader->table->groups.count;
        }
        skip(&summary->skipped, &reader->row);
    }
    summary->words |= bit;
}

static void drop_summary(struct data_table *table, const struct summary *summary)
{
    if (summary->skipped.count == 0)
        return;
    table->rows = summary->rows;
    table->rows_left_out = summary->rows_left_out;
    while (table->groups.count > summary->groups)
        free(table->groups.items[--table->groups.count].name);
}

/* Whether a row that is not data could be a remark under the table, rather than a slip in it. */
static bool could_be_footer(const struct reader *reader)
{
    const struct row *row = &reader->row;
    const struct field *first = row->fields.items;
    while (first->begin == first->end && first + 1 < row->fields.items + row->filled)
        first++;
    if (reader->is_strict || !field_is_name(*first))
        return false;
    if (row_count_numbers(row) == 0 || summary_bit(*first) || reader->footer.count > 0)
        return true;
    return survey_is_numeric(&reader->layout.survey, 0) &&
           (row->follows_gap || row->fields.count != reader->layout.width);
}

/* `#3,1.5,2` is a row of the group #3; with no such group, it is skipped aloud. */
static bool comment_is_data(struct reader *reader)
{
    const struct row *row = &reader->row;
    struct error ignored;
    if (blank_length(row->comment) || row_count_numbers(row) == 0 || !read_cells(reader, &ignored))
        return false;
    if (reader->wishes.group && reader->wishes.group->column == 0)
        return true;
    skip(&reader->commented, row);
    return false;
}

static bool take_row(struct reader *reader)
{
    struct row *row = &reader->row;
    const struct layout *layout = &reader->layout;
    if (layout->body.delimiter == BLANKS && !row->comment)
        row_join_words(row, layout->width);
    if (row->comment && !comment_is_data(reader))
        return true;
    if (reader->unit_rows_left > 0 && !repeats_header(reader) && holds_units(reader)) {
        reader->unit_rows_left--;
        skip(&reader->units, row);
        return true;
    }
    if (row->fields.count < layout->width && !could_be_footer(reader))
        survey_fill_gaps(&layout->survey, row, layout->width);

    if (read_cells(reader, reader->error)) {
        reader->unit_rows_left = 0;
        watch_for_summary(reader);
        if (reader->footer.count == 0)
            return add_row(reader);
    } else if (repeats_header(reader)) {
        /* Files were joined, and any text since the last row was this one's title. */
        if (reader->titles.count == 0)
            reader->titles = reader->footer;
        else
            reader->titles.count += reader->footer.count;
        reader->footer.count = 0;
        reader->unit_rows_left = reader->is_strict ? 0 : MAX_UNIT_ROWS;
        return true;
    } else if (could_be_footer(reader) && reader->table->rows + reader->table->rows_left_out > 0) {
        if (reader->footer.count == 0)
            reader->footer_error = *reader->error;
        skip(&reader->footer, row);
        return true;
    }
    if (reader->footer.count > 0)
        *reader->error = reader->footer_error;
    return false;
}

static struct scanner scan_lines(struct scanner scanner, const struct input *input)
{
    scanner.at = text_string(&input->lines);
    scanner.end = scanner.at + input->lines.length;
    scanner.has_more = !input->ended;
    return scanner;
}

static bool read_body(struct reader *reader)
{
    struct input *input = reader->input;
    for (struct scanner scanner = reader->layout.body;; scanner = scan_lines(scanner, input)) {
        while (scan_row(&scanner, &reader->row))
            if (!take_row(reader))
                return false;
        if (reader->row.failed || reader->scratch.failed)
            return fail_memory(reader->error);
        if (!scanner.has_more)
            return true;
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

/* Text above a header goes without saying; anything that could be data or a header does not. */
static bool count_titles(struct reader *reader, struct scanner above)
{
    const struct row *row = &reader->row;
    bool has_header = reader->layout.header.titles.count > 0;
    above.end = reader->layout.body.at;
    above.has_more = false;
    while (scan_row(&above, &reader->row) && !(has_header && above.at == above.end)) {
        if (row->comment || (has_header && row_count_numbers(row) == 0))
            continue;
        if (reader->is_strict && (row->filled > 1 || row_count_numbers(row) > 0))
            return fail_input(
                reader->error,
                "%s:%zu:1: '%s' is neither a header for the rows below nor one of them",
                reader->input->path, row->line, row_excerpt(row).text);
        skip(&reader->titles, row);
    }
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
    if (!request && !wish_for_every_column(&reader->wishes, layout->width))
        return fail_memory(error);
    if (layout->adds_row_names)
        text_printf(&reader->table->notes,
                    "%s: the header is one field short, so took the first column for row names\n",
                    path);
    reader->marks.seen = layout->survey.mark;
    reader->unit_rows_left = request && layout->header.titles.count ? MAX_UNIT_ROWS : 0;
    reader->cells = ALLOCATE(struct cell, reader->wishes.count);
    return (reader->cells || fail_memory(error)) && count_titles(reader, start) &&
           choose_columns(reader->table, &reader->wishes, &layout->header, layout->width, path,
                          error);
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

bool read_text_table(struct data_table *table, struct input *input,
                     const struct table_request *request, struct error *error)
{
    struct reader reader = {
        .table = table, .input = input, .is_strict = !request, .error = error
    };
    reader.marks = (struct marks){ .path = input->path, .has_flag = request != NULL };
    if (request)
        reader.marks.given = request->decimal;
    bool ok = read_head(&reader, request) && read_body(&reader) &&
              marks_settle(&reader.marks, table, error);
    if (ok && request) {
        report_skipped(&reader, &reader.titles, "a title");
        report_skipped(&reader, &reader.units, "units");
        report_skipped(&reader, &reader.commented, "commented out");
        drop_summary(table, &reader.summary);
        report_skipped(&reader, &reader.summary.skipped, "a summary");
        report_skipped(&reader, &reader.footer, "a footer");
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
