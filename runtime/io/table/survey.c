#include "io/table/survey.h"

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

static void find_usual_counts(struct survey *survey, struct scanner scanner, struct row *row)
{
    size_t counts[SURVEYED_ROWS];
    size_t filled[SURVEYED_ROWS];
    for (; survey->rows < SURVEYED_ROWS && scan_row_with_numbers(&scanner, row); survey->rows++) {
        counts[survey->rows] = row->fields.count;
        filled[survey->rows] = row->filled;
    }
    survey->usual_count = commonest(counts, survey->rows);
    survey->usual_filled = commonest(filled, survey->rows);
}

static bool holds_two_numbers(struct field field)
{
    const char *space = memchr(field.begin, ' ', (size_t)(field.end - field.begin));
    const char *last = field.end;
    while (space && last[-1] != ' ')
        last--;
    return space && field_is_number((struct field){ field.begin, space, false }) &&
           field_is_number((struct field){ last, field.end, false });
}

void survey_rows(struct survey *survey, struct scanner scanner, struct row *row)
{
    survey_free(survey);
    find_usual_counts(survey, scanner, row);
    bool any_point = false;
    bool any_comma = false;
    double first_label = 0;
    survey->has_row_names = true;
    for (size_t r = 0; r < survey->rows && scan_row_with_numbers(&scanner, row); r++) {
        bool is_usual = row->fields.count == survey->usual_count;
        if (is_usual && row->filled > survey->width)
            survey->width = row->filled;
        for (size_t c = 0; c < row->filled; c++) {
            if (c == survey->columns.count &&
                !LIST_PUSH(&survey->columns, (struct column_survey){ 0 })) {
                row->failed = true;
                return;
            }
            struct field field = row->fields.items[c];
            struct cell cell = cell_read(field);
            survey->columns.items[c].numbers += cell.kind == CELL_NUMBER;
            survey->columns.items[c].texts += cell.kind == CELL_TEXT;
            survey->texts += is_usual && cell.kind == CELL_TEXT;
            if (is_usual && cell.kind == CELL_NUMBER)
                survey->number_bytes += (size_t)(field.end - field.begin) + 1;
            if (scanner.delimiter == WIDE_BLANKS && cell.kind == CELL_TEXT &&
                holds_two_numbers(field))
                survey->joins_numbers = true;
            any_point = any_point || (cell.mark == '.' && !cell.doubtful);
            any_comma = any_comma || (cell.mark == ',' && !cell.doubtful);
            if (c == 0 && r == 0 && cell.value == 1)
                first_label = 1;
            if (c == 0 && cell.kind == CELL_NUMBER && !field.quoted &&
                (cell.mark || cell.value != first_label + (double)r))
                survey->has_row_names = false;
        }
    }
    if (any_point != any_comma)
        survey->mark = any_point ? '.' : ',';
}

void survey_free(struct survey *survey)
{
    free(survey->columns.items);
    *survey = (struct survey){ 0 };
}

bool survey_is_numeric(const struct survey *survey, size_t column)
{
    return column < survey->columns.count &&
           survey->columns.items[column].numbers > survey->columns.items[column].texts;
}

static size_t count_characters(const char *begin, const char *end)
{
    size_t count = 0;
    for (; begin < end; begin++)
        count += (*begin & 0xc0) != 0x80;
    return count;
}

void survey_alignment(struct survey *survey, struct scanner scanner, struct row *row, size_t width)
{
    struct column_survey *columns = survey->columns.items;
    bool is_padded = false;
    if (width > survey->columns.count)
        return;
    for (size_t r = 0; r < survey->rows && scan_row_with_numbers(&scanner, row); r++) {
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
    survey->is_aligned = is_padded;
    for (size_t c = 1; c < width; c++)
        survey->is_aligned = survey->is_aligned && columns[c - 1].right < columns[c].left;
}

/* The one column that the field overlaps, or else `width`. */
static size_t column_under(const struct survey *survey, const struct row *row, size_t index,
                           size_t width)
{
    const struct column_survey *columns = survey->columns.items;
    struct field field = row->fields.items[index];
    size_t left = count_characters(row->begin, field.begin);
    size_t right = left + count_characters(field.begin, field.end);
    size_t c = 0;
    while (c < width && columns[c].right <= left)
        c++;
    bool is_clear =
        c < width && columns[c].left < right && (c + 1 == width || right <= columns[c + 1].left);
    return is_clear ? c : width;
}

void survey_fill_gaps(const struct survey *survey, struct row *row, size_t width)
{
    size_t count = row->fields.count;
    if (!survey->is_aligned || count >= width)
        return;
    for (size_t i = 0, least = 0; i < count; i++) {
        size_t column = column_under(survey, row, i, width);
        if (column == width || column < least)
            return;
        least = column + 1;
    }
    if (!reserve(&row->fields.items, &row->fields.capacity, width, sizeof(struct field))) {
        row->failed = true;
        return;
    }
    row->filled = column_under(survey, row, count - 1, width) + 1;
    row->fields.count = width;
    for (size_t c = width; c-- > 0;) {
        bool is_here = count > 0 && column_under(survey, row, count - 1, width) == c;
        row->fields.items[c] =
            is_here ? row->fields.items[--count] : (struct field){ row->end, row->end, false };
    }
}
