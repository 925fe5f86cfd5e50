#include "io/csv.h"

#include "io/table/cell.h"
#include "support/number.h"

#include <string.h>

static struct field as_field(const char *string)
{
    return (struct field){ string, string + strlen(string), false };
}

static bool looks_like_formula(const char *string)
{
    bool is_plain_number =
        !string[strspn(string, "0123456789+-.eE")] && field_is_number(as_field(string));
    return *string && strchr("=+-@\t\r", *string) && !is_plain_number;
}

/* Some spreadsheets split at semicolons, tabs or spaces; # % / could start a comment. */
static void add_text(struct text *text, const char *string, bool quoted)
{
    quoted = quoted || strpbrk(string, ",;\"\r\n\t #") || *string == '%' || *string == '/';
    text_add(text, quoted ? "\"" : "");
    text_add(text, looks_like_formula(string) ? "'" : "");
    for (const char *at = string; *at; at++)
        text_add_bytes(text, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(text, quoted ? "\"" : "");
}

void csv_add_label(struct text *text, const char *label)
{
    add_text(text, label, false);
    text_add(text, ",");
}

void csv_add_names(struct text *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_text(text, names[i], !field_is_name(as_field(names[i])));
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
