#include "io/table/cell.h"

#include "support/decimal.h"
#include "support/memory.h"
#include "support/number.h"

#include <math.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_NUMBER_BYTES = 1200, MAX_EXACT_DIGITS = 19, MAX_EXPONENT = 100000, MAX_SHOWN = 40 };

size_t blank_length(const char *at)
{
    static const char *const blanks[] = { "\u00a0", "\u2007", "\u2009", "\u200b",
                                          "\u202f", "\u3000", "\ufeff" };
    if ((uint8_t)*at < 0xc2)
        return *at == ' ' || *at == '\t' || *at == '\f' || *at == '\x1a';
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (*at == *blanks[i] && starts_with(at, blanks[i]))
            return strlen(blanks[i]);
    return 0;
}

struct field field_trimmed(struct field field)
{
    while (field.begin < field.end && blank_length(field.begin))
        field.begin += blank_length(field.begin);
    while (field.begin < field.end) {
        const char *last = field.end - 1;
        while (last > field.begin && (*last & 0xc0) == 0x80)
            last--;
        if (!blank_length(last))
            break;
        field.end = last;
    }
    return field;
}

/* `digits` may wrap round. */
static inline const char *add_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; end - at >= 8; at += 8) {
        uint64_t eight = load_eight_bytes(at) - '0' * EACH_BYTE;
        if ((eight | (eight + (0x80 - 10) * EACH_BYTE)) & 0x80 * EACH_BYTE)
            break;
        /* Neighbours join into pairs, then fours, then all eight. */
        eight = (eight * 10 + (eight >> 8)) & 0x00ff00ff00ff00ffU;
        eight = (eight * 100 + (eight >> 16)) & 0x0000ffff0000ffffU;
        sum = sum * 100000000 + (uint32_t)(eight * 10000 + (eight >> 32));
    }
    for (; at < end && is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* The first significant digits of a long number, and the power of ten that the rest make up. */
static struct decimal leading_digits(const char *at, const char *end)
{
    struct decimal decimal = { 0 };
    for (; at < end; at++)
        if (is_digit(*at) && decimal.digits >= 1000000000000000000U)
            decimal.exponent++;
        else if (is_digit(*at))
            decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    return decimal;
}

static bool read_exponent(const char *at, const char *end, int *exponent)
{
    if (*at != 'e' && *at != 'E' && *at != 'd' && *at != 'D')
        return false;
    bool negative = ++at < end && *at == '-';
    at += at < end && (negative || *at == '+');
    const char *first = at;
    for (; at < end && is_digit(*at); at++)
        if (*exponent < MAX_EXPONENT)
            *exponent = *exponent * 10 + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return at == end && at > first;
}

static double read_slowly(const char *at, const char *end)
{
    char plain[MAX_NUMBER_BYTES + 1];
    char *to = plain;
    for (; at < end; at++)
        *to++ = (char)(*at == ',' ? '.' : *at == 'd' || *at == 'D' ? 'e' : *at);
    *to = '\0';
    return parse_double(plain, NULL);
}

/* A sign, digits with one mark at most, and an exponent. The text is not empty. */
static bool read_plain(struct cell *cell, const char *at, const char *end)
{
    bool negative = *at == '-';
    const char *first = at + (negative | (*at == '+'));
    struct decimal decimal = { 0 };
    at = add_digits(first, end, &decimal.digits);
    ptrdiff_t whole = at - first;
    ptrdiff_t places = 0;
    char mark = 0;
    if (at < end && (*at == '.' || *at == ',')) {
        mark = *at;
        at = add_digits(at + 1, end, &decimal.digits);
        places = at - first - whole - 1;
    }
    int exponent = 0;
    if (whole + places == 0 || (mark == ',' && places == 0) ||
        (at < end && !read_exponent(at, end, &exponent)))
        return false;

    if (whole + places > MAX_EXACT_DIGITS)
        decimal = leading_digits(first, at);
    decimal.exponent += exponent - (int)places;
    double size = 0;
    if (!decimal_to_double(decimal, &size))
        size = read_slowly(first, end);
    cell->value = copysign(size, 0.5 - negative); /* a branch would often be mispredicted */
    cell->kind = isinf(size) ? CELL_TOO_LARGE : CELL_NUMBER;
    cell->mark = mark;
    cell->doubtful = places == 3 && at == end && whole >= 1 && whole <= 3 && *first != '0';
    return true;
}

/* Typeset signs and spaces, and full-width digits. NFKC would also turn 10² into 102. */
static bool spell_in_ascii(char *to, struct field field)
{
    for (const char *at = field.begin; at < field.end;) {
        int32_t character = 0;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)at, field.end - at, &character);
        if (character == 0x2212 || character == 0x2013)
            character = '-';
        else if (character == 0x2019)
            character = '\'';
        else if (character >= 0xff0b && character <= 0xff19)
            character += '0' - 0xff10;
        else if (character >= 0x80 && blank_length(at))
            character = ' ';
        if (size < 0 || character >= 0x80)
            return false;
        *to++ = (char)character;
        at += size;
    }
    *to = '\0';
    return true;
}

static size_t count_digits(const char *at)
{
    return strspn(at, "0123456789");
}

/* Changes `text`. */
static bool read_grouped(struct cell *cell, char *text)
{
    char *to = text + (*text == '-' || *text == '+');
    size_t leading = *to == '0' ? 0 : count_digits(to);
    to += leading;
    char separator = *to;
    if (leading < 1 || leading > 3 || !separator || !strchr(".,' ", separator))
        return false;
    const char *at = to;
    for (; *at == separator && count_digits(at + 1) == 3; at += 4, to += 3)
        memmove(to, at + 1, 3);
    if (*at == separator)
        return false;
    memmove(to, at, strlen(at) + 1);
    if (!read_plain(cell, text, text + strlen(text)))
        return false;
    cell->grouped = separator == '.' || separator == ',';
    if (cell->grouped)
        cell->mark = separator == '.' ? ',' : '.';
    return true;
}

size_t field_find(struct field field, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *at = field.begin;
        const char *word = words[i];
        for (; at < field.end && (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) == *word; at++)
            word++;
        if (at == field.end && !*word)
            return i + 1;
    }
    return 0;
}

static bool read_word(struct cell *cell, struct field field)
{
    static const char *const infinite[] = { "inf", "infinity", "∞", "1.#inf" };
    static const char *const not_numbers[] = { "nan", "nan(ind)", "1.#qnan", "1.#ind" };
    static const char *const missing[] = {
        "na",  "n/a",     "n.a.",    "<na>",    "#n/a",  "#na",   "null",   "none",
        "nil", "missing", "\\n",     "?",       ".",     "-",     "--",     "---",
        "–",   "—",       "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!",
    };
    bool negative = *field.begin == '-' || starts_with(field.begin, "−");
    struct field word = field;
    if (negative || *field.begin == '+')
        word.begin += starts_with(field.begin, "−") ? strlen("−") : 1;
    if (field_find(word, infinite, COUNT_OF(infinite)))
        *cell = (struct cell){ .kind = CELL_NUMBER, .value = negative ? -INFINITY : INFINITY };
    else if (field_find(word, not_numbers, COUNT_OF(not_numbers)))
        cell->kind = CELL_NAN;
    else if (field_find(field, missing, COUNT_OF(missing)))
        cell->kind = CELL_MISSING;
    return cell->kind != CELL_TEXT;
}

/* Kept out of line, so that plain numbers do not pay for its buffer. */
__attribute__((noinline)) static void read_unusual(struct cell *cell, struct field field)
{
    char ascii[MAX_NUMBER_BYTES + 1] = "";
    if (!read_word(cell, field) && spell_in_ascii(ascii, field) &&
        !read_plain(cell, ascii, ascii + strlen(ascii)))
        (void)read_grouped(cell, ascii);
}

void cell_read_into(struct cell *cell, const struct field *field)
{
    ptrdiff_t length = field->end - field->begin;
    *cell = (struct cell){ .value = NAN, .kind = length > 0 ? CELL_TEXT : CELL_BLANK };
    if (length > 0 && length <= MAX_NUMBER_BYTES && !read_plain(cell, field->begin, field->end))
        read_unusual(cell, *field);
}

struct cell cell_read(struct field field)
{
    struct cell cell;
    cell_read_into(&cell, &field);
    return cell;
}

bool field_is_number(struct field field)
{
    enum cell_kind kind = cell_read(field).kind;
    return kind == CELL_NUMBER || kind == CELL_TOO_LARGE;
}

bool field_is_name(struct field field)
{
    if (cell_read(field).kind != CELL_TEXT)
        return false;
    const char *at = field.begin + (starts_with(field.begin, "−") ? strlen("−") : 0);
    while (at < field.end && strchr("+-.,<>~ ", *at))
        at++;
    return at == field.end || !is_digit(*at);
}

bool needs_normalising(const char *name)
{
    enum { MAX_NORMALISED_BYTES = 1024 };
    uint8_t all = 0;
    size_t length = 0;
    for (; name[length] && length <= MAX_NORMALISED_BYTES; length++)
        all |= (uint8_t)name[length];
    return all >= 0x80 && length <= MAX_NORMALISED_BYTES;
}

void field_copy(struct text *text, struct field field)
{
    text->length = 0;
    const char *from = field.begin;
    for (const char *at = from; field.quoted && at < field.end; at++)
        if (*at == '"') {
            text_add_bytes(text, from, (size_t)(++at - from));
            from = at + 1;
        }
    text_add_bytes(text, from, (size_t)(field.end - from));
}

struct excerpt field_excerpt(struct field field)
{
    struct excerpt excerpt = { "" };
    size_t length = (size_t)(field.end - field.begin);
    size_t shown = 0;
    while (shown < length && shown < MAX_SHOWN &&
           ((uint8_t)field.begin[shown] >= ' ' || field.begin[shown] == '\t'))
        shown++;
    while (shown > 0 && shown < length && (field.begin[shown] & 0xc0) == 0x80)
        shown--;
    memcpy(excerpt.text, field.begin, shown);
    if (shown < length)
        memcpy(excerpt.text + shown, "...", sizeof "...");
    return excerpt;
}
