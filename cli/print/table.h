/* Aligned tables on standard output, for people. */
#ifndef SCREE_CLI_PRINT_TABLE_H
#define SCREE_CLI_PRINT_TABLE_H

#include <stddef.h>
#include <stdint.h>

#define MAX_TABLE_COLUMNS 12
#define MAX_LISTED_VARIABLES 20

struct cell {
    char text[128];
};

struct cell text_cell(const char *text);
struct cell format_cell(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct cell count_cell(uint64_t count);
struct cell rounded_cell(double value, int digits);

/* Few digits that read back as exactly `value`. */
struct cell exact_cell(double value);

struct table {
    size_t rows, columns;
    unsigned left_aligned; /* a bit a column */
    struct cell (*cell)(const void *context, size_t row, size_t column);
    const void *context;
};

void print_table(const struct table *table);

/* Says how many were left out, if any were. */
void print_omitted(size_t shown, size_t count, const char *what);

static inline size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

#endif
