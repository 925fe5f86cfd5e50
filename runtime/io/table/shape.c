#include "io/table/shape.h"

#include <stdlib.h>
#include <string.h>

static bool scan_row_with_numbers(struct scanner *scanner, struct row *row)
{
    while (scan_row(scanner, row))
        for (size_t i = 0; !row->comment && i < row->filled; i++)
            if (field_is_number(row->fields.items[i]))
                return true;
    return false;
}

/* The earliest of the commonest. */
static size_t commonest(const size_t *values, size_t count)
{
    size_t best = 0;
    size_t most = 0;
    for (size_t i = 0; most < count - i; i++) {
        size_t equal = 0;
        for (size_t j = i; j < count; j++)
            equal += values[j] == values[i];
        if (equal > most) {
            most = equal;
            best = values[i];
        }
    }
    return best;
}

static void find_usual_counts(struct shape *shape, struct scanner scanner, struct row *row)
{
    size_t counts[MEASURED_ROWS] = { 0 };
    size_t filled[MEASURED_ROWS] = { 0 };
    for (; shape->rows < MEASURED_ROWS && scan_row_with_numbers(&scanner, row); shape->rows++) {
        counts[shape->rows] = row->fields.count;
        filled[shape->rows] = row->filled;
    }
    shape->usual_count = commonest(counts, shape->rows);
    shape->usual_filled = commonest(filled, shape->rows);
}

/* Whether blanks look like the true delimiter: `1 -2.5`, or the `5 kg` that is left of `1,5 kg`. */
static bool joins_numbers(struct field field, enum cell_kind kind, char delimiter)
{
    const char *space = memchr(field.begin, ' ', (size_t)(field.end - field.begin));
    if (!space || field.quoted || !field_is_number((struct field){ field.begin, space, false }))
        return false;
    struct field rest = field_trimmed((struct field){ space, field.end, false });
    const char *next = memchr(rest.begin, ' ', (size_t)(rest.end - rest.begin));
    rest.end = next ? next : rest.end;
    return delimiter == ',' || (kind == CELL_TEXT && field_is_number(rest));
}

/* Row names differ, and unquoted numbers among them count up from 0 or 1. */
static bool could_name_row(struct field field, struct field above)
{
    size_t length = (size_t)(field.end - field.begin);
    struct cell cell = cell_read(field);
    if (cell.kind == CELL_NUMBER && !field.quoted)
        return !cell.mark && (above.begin ? cell.value == cell_read(above).value + 1
                                          : cell.value == 0 || cell.value == 1);
    return !above.begin || above.begin + length != above.end ||
           memcmp(above.begin, field.begin, length) != 0;
}

static void measure_row(struct shape *shape, struct row *row, char delimiter)
{
    bool is_usual = row->fields.count == shape->usual_count;
    shape->is_regular &= is_usual;
    if (is_usual && row->filled > shape->width)
        shape->width = row->filled;
    for (size_t c = 0; c < row->filled; c++) {
        if (c == shape->columns.count && !LIST_PUSH(&shape->columns, (struct column_shape){ 0 })) {
            row->failed = true;
            return;
        }
        struct field field = row->fields.items[c];
        struct cell cell = cell_read(field);
        shape->columns.items[c].numbers += cell.kind == CELL_NUMBER;
        shape->columns.items[c].texts += cell.kind == CELL_TEXT;
        shape->texts += is_usual && cell.kind == CELL_TEXT;
        if (is_usual && cell.kind == CELL_NUMBER)
            shape->number_bytes += (size_t)(field.end - field.begin) + 1;
        shape->joins_numbers |= joins_numbers(field, cell.kind, delimiter);
        shape->has_points |= cell.mark == '.' && !cell.doubtful;
        shape->has_commas |= cell.mark == ',' && !cell.doubtful;
    }
}

void shape_measure(struct shape *shape, struct scanner scanner, struct row *row)
{
    *shape = (struct shape){ .columns = shape->columns };
    shape->columns.count = 0;
    find_usual_counts(shape, scanner, row);
    shape->has_row_names = shape->is_regular = true;
    struct field above = { 0 };
    for (size_t r = 0; r < shape->rows && scan_row_with_numbers(&scanner, row); r++) {
        measure_row(shape, row, scanner.delimiter);
        shape->has_row_names &= could_name_row(row->fields.items[0], above);
        above = row->fields.items[0];
    }
    /* Under `t,y`, the extra field of `1,2,5` may as well come from a decimal comma. */
    shape->has_row_names &= scanner.delimiter != ',' || above.quoted || shape->has_points;
}

void shape_free(struct shape *shape)
{
    free(shape->columns.items);
    *shape = (struct shape){ 0 };
}

bool shape_is_numeric(const struct shape *shape, size_t column)
{
    return column < shape->columns.count &&
           shape->columns.items[column].numbers > shape->columns.items[column].texts;
}

static size_t count_characters(const char *begin, const char *end)
{
    size_t count = 0;
    for (; begin < end; begin++)
        count += (*begin & 0xc0) != 0x80;
    return count;
}

void shape_find_alignment(struct shape *shape, struct scanner scanner, struct row *row,
                          size_t width)
{
    struct column_shape *columns = shape->columns.items;
    bool is_padded = false;
    if (width > shape->columns.count)
        return;
    for (size_t r = 0; r < shape->rows && scan_row_with_numbers(&scanner, row); r++) {
        if (memchr(row->begin, '\t', (size_t)(row->end - row->begin)))
            return;
        row_join_words(row, width);
        const char *at = row->begin;
        for (size_t c = 0, right = 0; row->fields.count == width && c < width; c++) {
            struct field field = row->fields.items[c];
            size_t left = right + count_characters(at, field.begin);
            is_padded = is_padded || left > right + 1;
            right = left + count_characters(field.begin, field.end);
            at = field.end;
            if (columns[c].right == 0 || left < columns[c].left)
                columns[c].left = left;
            if (right > columns[c].right)
                columns[c].right = right;
        }
    }
    shape->is_aligned = is_padded;
    for (size_t c = 1; c < width; c++)
        shape->is_aligned = shape->is_aligned && columns[c - 1].right < columns[c].left;
}

/* How far along a row its fields have been placed. */
struct ruler {
    const char *at;
    size_t characters, column;
};

/* The one column that the next field overlaps, or else `width`. */
static size_t column_under(const struct shape *shape, struct ruler *ruler, struct field field,
                           size_t width)
{
    const struct column_shape *columns = shape->columns.items;
    size_t left = ruler->characters + count_characters(ruler->at, field.begin);
    size_t right = left + count_characters(field.begin, field.end);
    size_t c = ruler->column;
    while (c < width && columns[c].right <= left)
        c++;
    *ruler = (struct ruler){ field.end, right, c };
    bool is_clear =
        c < width && columns[c].left < right && (c + 1 == width || right <= columns[c + 1].left);
    return is_clear ? c : width;
}

void shape_fill_gaps(const struct shape *shape, struct row *row, size_t width)
{
    size_t count = row->fields.count;
    if (!shape->is_aligned || count >= width)
        return;
    struct ruler ruler = { row->begin };
    for (size_t i = 0, least = 0; i < count; i++) {
        size_t column = column_under(shape, &ruler, row->fields.items[i], width);
        if (column == width || column < least)
            return;
        least = column + 1;
    }
    if (!reserve(&row->fields.items, &row->fields.capacity, width, sizeof(struct field))) {
        row->failed = true;
        return;
    }
    /* From the far end, each field moves only back, onto one that has moved already. */
    struct field *fields = row->fields.items;
    const struct field blank = { row->end, row->end, false };
    memmove(fields + width - count, fields, count * sizeof *fields);
    ruler = (struct ruler){ row->begin };
    size_t placed = 0;
    for (size_t i = width - count; i < width; i++) {
        struct field field = fields[i];
        for (size_t column = column_under(shape, &ruler, field, width); placed < column;)
            fields[placed++] = blank;
        fields[placed++] = field;
    }
    row->filled = placed;
    row->fields.count = width;
    while (placed < width)
        fields[placed++] = blank;
}
