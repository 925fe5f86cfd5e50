/* What the first rows with numbers have in common, when split at one delimiter. */
#ifndef SCREE_IO_TABLE_SURVEY_H
#define SCREE_IO_TABLE_SURVEY_H

#include "io/table/scanner.h"

enum { SURVEYED_ROWS = 1000 };

struct column_survey {
    size_t numbers, texts;
    size_t left, right; /* the characters that it spans, in a table of aligned spaces */
};

struct survey {
    size_t rows;
    size_t usual_count, usual_filled; /* of a row's fields */
    size_t width;                     /* the most that a row of the usual count fills */
    size_t number_bytes, texts;       /* in those rows */
    LIST(struct column_survey) columns;
    bool has_row_names; /* the first column is quoted, is text, or counts the rows */
    bool joins_numbers; /* a field such as `1 -2.5` shows that single spaces are delimiters too */
    bool is_aligned;
    char mark; /* the decimal mark, if some numbers are sure of one and none of the other */
};

/* Replaces a survey, which starts from {0}. `row` is scratch, and `failed` there tells of failure.
 */
void survey_rows(struct survey *survey, struct scanner scanner, struct row *row);
void survey_free(struct survey *survey);

bool survey_is_numeric(const struct survey *survey, size_t column);

/* Finds where the `width` columns of a table of spaces lie, if they are aligned. */
void survey_alignment(struct survey *survey, struct scanner scanner, struct row *row, size_t width);

/* Puts blank fields where an aligned row has gaps, if the column of each of its fields is clear. */
void survey_fill_gaps(const struct survey *survey, struct row *row, size_t width);

#endif
