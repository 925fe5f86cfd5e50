#include "io/table/scanner.h"

#include "io/limits.h"

#include <string.h>

/* A quote that stays open for longer is a stray one, and must not pull the whole file in. */
enum { MAX_QUOTED_BYTES = 1 << 20 };

static const char *skip_blanks(const char *at, char delimiter)
{
    bool keeps_tabs = delimiter == '\t';
    while ((*at <= ' ' || *at > '~') && blank_length(at) && !(keeps_tabs && *at == '\t'))
        at += blank_length(at);
    return at;
}

/* `at` is not the first byte of the field. A no-break space between digits groups them. */
static bool blank_ends_field(const char *at, char delimiter)
{
    size_t length = blank_length(at);
    if (length == 0 || (length > 1 && is_digit(at[-1]) && is_digit(at[length])))
        return false;
    return delimiter == BLANKS || *at == '\t' || blank_length(at + length);
}

/* Sets the top bit of the first byte that is below `limit`, and perhaps of later ones. */
static uint64_t bytes_below(uint64_t word, uint8_t limit)
{
    return (word - limit * EACH_BYTE) & ~word & 0x80 * EACH_BYTE;
}

/* Passes, eight at a time, ASCII characters that cannot end a field. */
static const char *skip_ordinary(const struct scanner *scanner, const char *at)
{
    for (; scanner->end - at >= 8; at += 8) {
        uint64_t word = load_eight_bytes(at);
        uint64_t stops = bytes_below(word, '#' + 1) | (word & 0x80 * EACH_BYTE) |
                         bytes_below(word ^ (uint8_t)scanner->delimiter * EACH_BYTE, 1);
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
    return at;
}

static const char *find_field_end(const struct scanner *scanner, const char *at)
{
    char delimiter = scanner->delimiter;
    for (;; at++) {
        at = skip_ordinary(scanner, at);
        if (*at == '\n' || *at == '#' ||
            (is_spaced(delimiter) ? blank_ends_field(at, delimiter) : *at == delimiter))
            return at;
    }
}

/* Such as #N/A. */
static bool starts_missing_value(const char *at)
{
    struct field word = { at, at + strcspn(at, ",;|\t \n"), false };
    return cell_read(word).kind == CELL_MISSING;
}

static const char *find_comment(const char *at)
{
    if ((*at != '#' && *at != '%' && (*at != '/' || at[1] != '/')) || starts_missing_value(at))
        return NULL;
    return at + strspn(at, (const char[]){ *at, '\0' });
}

/* Whether the # at `at`, in field `index` from `begin`, is more than part of a name or value. */
static bool starts_trailing_comment(const struct scanner *scanner, size_t index, const char *begin,
                                    const char *at)
{
    if (at == begin && (index == 0 || starts_missing_value(at)))
        return false;
    bool blank_before = at[-1] == ' ' || at[-1] == '\t';
    bool blank_after = at[1] == ' ';
    bool is_last = index + 1 >= scanner->width;
    if (at == begin)
        return (scanner->width > 0 && index >= scanner->width) ||
               (is_last && (blank_after || (is_spaced(scanner->delimiter) && !is_digit(at[1]))));
    if (field_is_number(field_trimmed((struct field){ begin, at, false })))
        return is_last ? blank_before || blank_after : blank_before && blank_after;
    return is_last && blank_before && blank_after;
}

/* These two return the delimiter or line end after the field; with blanks, the next field. */
static const char *scan_bare(const struct scanner *scanner, size_t index, const char *begin,
                             struct field *field)
{
    const char *end = find_field_end(scanner, begin);
    while (*end == '#' && !starts_trailing_comment(scanner, index, begin, end))
        end = find_field_end(scanner, end + 1);
    *field = (struct field){ begin, end, false };
    if (end > begin && !is_digit(end[-1]))
        *field = field_trimmed(*field);
    if (*end == '#')
        return strchr(end, '\n');
    return is_spaced(scanner->delimiter) ? skip_blanks(end, BLANKS) : end;
}

/* Or NULL. A comment ends with its line. */
static const char *find_quote(const struct scanner *scanner, bool in_comment, const char *at)
{
    if (!in_comment)
        return memchr(at, '"', (size_t)(scanner->end - at));
    at += strcspn(at, "\"\n");
    return *at == '"' ? at : NULL;
}

/* NULL if more lines are needed. A quote that does not enclose the field is part of its text. */
static const char *scan_quoted(const struct scanner *scanner, size_t index, bool in_comment,
                               const char *open, struct field *field)
{
    const char *close = find_quote(scanner, in_comment, open + 1);
    while (close && close[1] == '"')
        close = find_quote(scanner, in_comment, close + 2);
    if (!close && !in_comment && scanner->has_more && scanner->end - open < MAX_QUOTED_BYTES)
        return NULL;
    if (close) {
        const char *next = skip_blanks(close + 1, scanner->delimiter);
        *field = field_trimmed((struct field){ open + 1, close, true });
        if (*next == '#' && next > close + 1 && !is_spaced(scanner->delimiter))
            return strchr(next, '\n');
        if (*next == '\n' ||
            (is_spaced(scanner->delimiter) ? next > close + 1 : *next == scanner->delimiter))
            return next;
    }
    return scan_bare(scanner, index, open, field);
}

static bool scan_fields(struct scanner *scanner, struct row *row)
{
    bool spaced = is_spaced(scanner->delimiter);
    bool any_quote = false;
    const char *at = skip_blanks(scanner->at, scanner->delimiter);
    row->fields.count = row->filled = 0;
    row->begin = scanner->at +
                 (at > scanner->at && starts_with(scanner->at, "\ufeff") ? strlen("\ufeff") : 0);
    row->line = scanner->line;
    row->comment = find_comment(at);
    for (;; at = spaced ? at : skip_blanks(at + 1, scanner->delimiter)) {
        size_t index = row->fields.count;
        if (index == row->fields.capacity && !LIST_PUSH(&row->fields, (struct field){ 0 })) {
            row->failed = true;
            return false;
        }
        struct field *field = &row->fields.items[index];
        at = *at == '"' ? scan_quoted(scanner, index, row->comment, at, field)
                        : scan_bare(scanner, index, at, field);
        if (!at)
            return false;
        any_quote = any_quote || field->quoted;
        bool is_blank = field->begin == field->end;
        row->fields.count = index + (!spaced || !is_blank || field->quoted);
        if (!is_blank)
            row->filled = index + 1;
        if (index == MAX_ROW_FIELDS)
            at = strchr(at, '\n');
        if (*at == '\n')
            break;
    }
    /* A lone "" is how a table of one column shows a missing value. */
    if (any_quote && row->fields.count == 1)
        row->filled = 1;
    row->end = at;
    scanner->at = at + 1;
    scanner->line = (any_quote ? row_place(row, at).line : row->line) + 1;
    return true;
}

bool scan_row(struct scanner *scanner, struct row *row)
{
    row->follows_gap = false;
    while (scanner->at < scanner->end && scan_fields(scanner, row)) {
        if (row->filled > 0)
            return true;
        row->follows_gap = true;
        size_t *first = row->fields.count > 1 ? &row->blank_fields_line : &row->empty_line;
        if (*first == 0)
            *first = row->line;
    }
    return false;
}

enum joint { BEFORE_UNIT, SINGLE_SPACE, BETWEEN_WORDS, JOINT_COUNT };

static bool is_joint(enum joint joint, struct field left, struct field right)
{
    if (left.quoted || right.quoted)
        return false;
    if (joint == BEFORE_UNIT)
        return *right.begin == '(' || *right.begin == '[';
    if (joint == SINGLE_SPACE)
        return right.begin == left.end + 1 && *left.end == ' ' && !field_is_number(left);
    return field_is_name(left) && field_is_name(right);
}

void row_join_words(struct row *row, size_t width)
{
    struct field *fields = row->fields.items;
    for (enum joint joint = 0; joint < JOINT_COUNT && row->fields.count > width; joint++) {
        size_t count = 1;
        for (size_t i = 1; i < row->fields.count; i++)
            count += !is_joint(joint, fields[i - 1], fields[i]);
        if (count != width)
            continue;
        struct field previous = fields[0];
        count = 1;
        for (size_t i = 1; i < row->fields.count; i++) {
            struct field field = fields[i];
            if (is_joint(joint, previous, field))
                fields[count - 1].end = field.end;
            else
                fields[count++] = field;
            previous = field;
        }
        row->fields.count = row->filled = count;
    }
}

size_t row_count_numbers(const struct row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->filled; i++)
        count += field_is_number(row->fields.items[i]);
    return count;
}

struct excerpt row_excerpt(const struct row *row)
{
    return field_excerpt(field_trimmed((struct field){ row->begin, row->end, false }));
}

struct place row_place(const struct row *row, const char *at)
{
    struct place place = { row->line, 1 };
    for (const char *before = row->begin; before < at; before++)
        if (*before == '\n')
            place = (struct place){ place.line + 1, 1 };
        else
            place.column += (*before & 0xc0) != 0x80;
    return place;
}
