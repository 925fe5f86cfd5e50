#include "io/csv.h"

#include "support/memory.h"
#include "support/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MINUS_SIGN "\xe2\x88\x92" /* as typeset, which strtod does not read */
#define BLANKS " \t"
#define DIGITS "0123456789"

enum { MAX_SHOWN = 40 };

/* Without the blanks and quotes round it; a quote inside is still doubled. */
struct field {
    const char *begin, *end;
    bool quoted;
};

struct reader {
    const char *path, *start, *at;
    LIST(struct field) row;
    size_t value_capacity;
    struct error *error;
};

static bool fail_here(const struct reader *reader, const char *place, const char *format, ...)
    PRINTF_LIKE(3);

static bool fail_here(const struct reader *reader, const char *place, const char *format, ...)
{
    size_t line = 1;
    size_t column = 1;
    for (const char *at = reader->start; at < place; at++)
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
            column = 1;
        } else if ((*at & 0xc0) != 0x80) {
            column++;
        }

    char what[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    return fail_input(reader->error, "%s:%zu:%zu: %s", reader->path, line, column, what);
}

static bool field_has_any(struct field field, const char *characters)
{
    for (const char *at = field.begin; at < field.end; at++)
        if (strchr(characters, *at))
            return true;
    return false;
}

static bool field_is(struct field field, const char *word)
{
    size_t length = (size_t)(field.end - field.begin);
    return length == strlen(word) && memcmp(field.begin, word, length) == 0;
}

static struct field trimmed(struct field field)
{
    while (field.begin < field.end && strchr(BLANKS, *field.begin))
        field.begin++;
    while (field.begin < field.end && strchr(BLANKS, field.end[-1]))
        field.end--;
    return field;
}

static void hint_at_dialect(const struct reader *reader)
{
    for (size_t i = 0; i < reader->row.count; i++)
        if (field_has_any(reader->row.items[i], ";,\t "))
            error_hint(reader->error, "separate fields with commas, use `.` as the decimal point, "
                                      "and do not group digits");
}

static bool read_quoted_field(struct reader *reader, struct field *field)
{
    const char *close = strchr(reader->at + 1, '"');
    while (close && close[1] == '"')
        close = strchr(close + 2, '"');
    if (!close)
        return fail_here(reader, reader->at, "this quote is never closed");
    *field = (struct field){ reader->at + 1, close, true };
    reader->at = close + 1 + strspn(close + 1, BLANKS);
    if (*reader->at && !strchr(",\r\n", *reader->at))
        return fail_here(reader, reader->at, "a comma must follow the closing quote");
    return true;
}

static bool read_field(struct reader *reader, struct field *field)
{
    reader->at += strspn(reader->at, BLANKS);
    if (*reader->at == '"')
        return read_quoted_field(reader, field);
    const char *begin = reader->at;
    reader->at += strcspn(begin, ",\r\n");
    *field = trimmed((struct field){ begin, reader->at, false });
    return true;
}

/* Passes blank lines. The row is empty at the end of the file. */
static bool read_row(struct reader *reader)
{
    reader->row.count = 0;
    reader->at += strspn(reader->at, BLANKS "\r\n");
    for (bool more = *reader->at != '\0'; more; reader->at += more) {
        struct field field = { 0 };
        if (!read_field(reader, &field))
            return false;
        if (!LIST_PUSH(&reader->row, field))
            return fail_memory(reader->error);
        more = *reader->at == ',';
    }
    return true;
}

/* Decimal, inf or nan: strtod's hexadecimal and nan(...) are more likely to be something else. */
static bool parse_number(struct field field, double *value)
{
    field = trimmed(field);
    const char *end = NULL;
    *value = parse_double(field.begin, &end);
    return end > field.begin && end == field.end && !field_has_any(field, "xX(");
}

static bool looks_like_name(struct field field)
{
    static const char *const missing[] = { "NA", "N/A", "#N/A", "null", "NULL", "None" };
    for (size_t i = 0; !field.quoted && i < COUNT_OF(missing); i++)
        if (field_is(field, missing[i]))
            return false;
    field = trimmed(field);
    return field.begin < field.end && !strchr(DIGITS "+-.", *field.begin) &&
           !starts_with(field.begin, MINUS_SIGN);
}

/* A first row of data with a slip in it must be an error, not a header that hides the row. */
static bool row_is_header(const struct reader *reader)
{
    bool any_name = false;
    for (size_t i = 0; i < reader->row.count; i++) {
        struct field field = reader->row.items[i];
        double value = 0;
        bool is_number = parse_number(field, &value);
        if (is_number && !field.quoted)
            return false;
        any_name = any_name || (!is_number && looks_like_name(field));
    }
    return any_name;
}

static char *copy_name(struct field field)
{
    char *name = allocate((size_t)(field.end - field.begin) + 1, 1);
    char *to = name;
    for (const char *at = field.begin; name && at < field.end; at++) {
        *to++ = *at;
        at += field.quoted && *at == '"';
    }
    return name;
}

static bool add_names(struct reader *reader, struct matrix *matrix)
{
    matrix->names = ALLOCATE(char *, matrix->columns);
    bool ok = matrix->names != NULL;
    for (size_t i = 0; ok && i < matrix->columns; i++) {
        matrix->names[i] = copy_name(reader->row.items[i]);
        ok = matrix->names[i] != NULL;
    }
    return ok || fail_memory(reader->error);
}

static bool read_number(const struct reader *reader, size_t index, double *value)
{
    struct field field = reader->row.items[index];
    bool is_number = parse_number(field, value);
    if (is_number && !(isinf(*value) && field_has_any(field, DIGITS)))
        return true;

    const char *place = field.begin - field.quoted;
    if (field.begin == field.end)
        return fail_here(reader, place, "field %zu is empty", index + 1);
    int shown = 0;
    while (shown < MAX_SHOWN && field.begin + shown < field.end &&
           ((unsigned char)field.begin[shown] >= ' ' || field.begin[shown] == '\t'))
        shown++;
    while (shown > 0 && (field.begin[shown] & 0xc0) == 0x80)
        shown--;
    return fail_here(reader, place, "field %zu, '%.*s%s', is %s", index + 1, shown, field.begin,
                     field.begin + shown < field.end ? "..." : "",
                     is_number ? "too large for a double" : "not a number");
}

static bool add_row(struct reader *reader, struct matrix *matrix)
{
    size_t count = reader->row.count;
    size_t columns = matrix->columns;
    if (count != columns)
        return fail_here(reader, count > columns ? reader->row.items[columns].begin : reader->at,
                         "this row has %zu field%s, but the first has %zu", count,
                         count == 1 ? "" : "s", columns);
    if (!reserve(&matrix->values, &reader->value_capacity, (matrix->rows + 1) * columns,
                 sizeof(double)))
        return fail_memory(reader->error);
    for (size_t i = 0; i < columns; i++)
        if (!read_number(reader, i, &matrix->values[matrix->rows * columns + i]))
            return false;
    matrix->rows++;
    return true;
}

static bool read_table(struct reader *reader, struct matrix *matrix)
{
    if (!read_row(reader))
        return false;
    if (reader->row.count == 0)
        return fail_input(reader->error, "%s is empty", reader->path);
    matrix->columns = reader->row.count;
    if (!reserve(&matrix->values, &reader->value_capacity, matrix->columns, sizeof(double)))
        return fail_memory(reader->error);
    if (row_is_header(reader) && !(add_names(reader, matrix) && read_row(reader)))
        return false;

    while (reader->row.count > 0) {
        if (!add_row(reader, matrix)) {
            if (matrix->rows == 0 && !matrix->names)
                error_hint(reader->error, "a header must have a name, and no unquoted number");
            hint_at_dialect(reader);
            return false;
        }
        if (!read_row(reader))
            return false;
    }
    return true;
}

bool csv_parse(struct matrix *matrix, const char *contents, const char *path, struct error *error)
{
    if (starts_with(contents, BYTE_ORDER_MARK))
        contents += strlen(BYTE_ORDER_MARK);
    struct reader reader = { .path = path, .start = contents, .at = contents, .error = error };
    *matrix = (struct matrix){ 0 };
    bool ok = read_table(&reader, matrix);
    free(reader.row.items);
    return ok;
}

static bool needs_quotes(const char *name)
{
    struct field field = { name, name + strlen(name), false };
    double value = 0;
    return !looks_like_name(field) || parse_number(field, &value) ||
           field_has_any(field, ",\"\r\n" BLANKS);
}

void csv_add_names(struct text *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *quote = needs_quotes(names[i]) ? "\"" : "";
        text_add(text, quote);
        for (const char *at = names[i]; *at; at++)
            text_add_bytes(text, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        text_add(text, quote);
        text_add(text, i + 1 < count ? "," : "\n");
    }
}

void csv_add_numbers(struct text *text, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_add(text, format_double(numbers[i]).text);
        text_add(text, i + 1 < count ? "," : "\n");
    }
}
