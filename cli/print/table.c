#include "print/table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GAP 2

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

struct cell text_cell(const char *text)
{
    struct cell cell;
    size_t length = strlen(text);
    const char *tail = "";
    if (length >= sizeof cell.text) {
        tail = "...";
        length = sizeof cell.text - sizeof "...";
        while (length && continues_character(text[length]))
            length--;
    }
    (void)snprintf(cell.text, sizeof cell.text, "%.*s%s", (int)length, text, tail);
    return cell;
}

struct cell format_cell(const char *format, ...)
{
    char text[2 * sizeof(struct cell)]; /* so that text_cell sees when it must cut */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text_cell(text);
}

struct cell count_cell(uint64_t count)
{
    return format_cell("%" PRIu64, count);
}

struct cell rounded_cell(double value, int digits)
{
    return isnan(value) ? text_cell("nan") : format_cell("%.*g", digits, value);
}

struct cell exact_cell(double value)
{
    for (int digits = DBL_DIG; digits < DBL_DECIMAL_DIG; digits++) {
        struct cell cell = rounded_cell(value, digits);
        if (strtod(cell.text, NULL) == value)
            return cell;
    }
    return rounded_cell(value, DBL_DECIMAL_DIG);
}

static int width_of(const struct cell *cell)
{
    int width = 0;
    for (const char *at = cell->text; *at; at++)
        width += !continues_character(*at);
    return width;
}

static void print_row(const struct table *table, size_t row, const int *widths)
{
    int owed = 0; /* spaces wait for text, so that no line ends in them */
    for (size_t column = 0; column < table->columns; column++) {
        struct cell cell = table->cell(table->context, row, column);
        int padding = widths[column] - width_of(&cell);
        bool left = (table->left_aligned >> column) & 1U;
        owed += GAP + (left ? 0 : padding);
        if (cell.text[0]) {
            printf("%*s%s", owed, "", cell.text);
            owed = 0;
        }
        owed += left ? padding : 0;
    }
    putchar('\n');
}

void print_table(const struct table *table)
{
    int widths[MAX_TABLE_COLUMNS] = { 0 };
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++) {
            struct cell cell = table->cell(table->context, row, column);
            if (width_of(&cell) > widths[column])
                widths[column] = width_of(&cell);
        }
    }
    for (size_t row = 0; row < table->rows; row++)
        print_row(table, row, widths);
}

void print_omitted(size_t shown, size_t count, const char *what)
{
    if (shown < count)
        printf("  ... %zu of %zu %s shown; --json has them all\n", shown, count, what);
}
