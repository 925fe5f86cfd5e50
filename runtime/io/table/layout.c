#include "io/table/layout.h"

#include <stdlib.h>
#include <string.h>

/* The first wins a tie. `1,5 200,5` reads better with blanks than with commas. */
static const char delimiters[] = { '\t', ';', BLANKS, ',', WIDE_BLANKS, '|' };

/* The search for the layout with one delimiter. */
struct search {
    struct layout layout;
    struct scanner start;
    const struct wishes *wishes;
    struct row row, split; /* `split` is `row` as a header */
    struct text scratch;
};

static bool read_header(struct search *search, const struct row *row, struct header *header)
{
    header_free(header);
    for (size_t i = 0; i < row->fields.count && !search->scratch.failed; i++) {
        field_copy(&search->scratch, row->fields.items[i]);
        search->scratch.failed |= !header_add(header, text_string(&search->scratch));
    }
    return !search->scratch.failed;
}

static bool is_as_wide(const struct row *row, const struct survey *survey)
{
    return row->fields.count == survey->usual_count || row->filled == survey->usual_filled;
}

static bool lacks_row_names(size_t count, const struct survey *survey)
{
    return survey->has_row_names && count + 1 == survey->usual_count &&
           count + 1 == survey->usual_filled;
}

/* A first row of data with a slip in it must be an error, not a header that hides the row. */
static bool has_only_names(const struct row *row)
{
    bool any_name = false;
    for (size_t i = 0; i < row->filled; i++) {
        struct field field = row->fields.items[i];
        enum cell_kind kind = cell_read(field).kind;
        if (!field.quoted && (kind == CELL_NUMBER || kind == CELL_NAN))
            return false;
        any_name = any_name || field_is_name(field);
    }
    return any_name;
}

static bool split_at(struct search *search, const char *from, char delimiter)
{
    struct scanner scanner = { from, search->row.end + 1, search->row.line, false, delimiter, 0 };
    if (!scan_row(&scanner, &search->split))
        return false;
    if (delimiter == BLANKS)
        row_join_words(&search->split, search->layout.survey.usual_count);
    /* `t, y` is split by its comma. */
    struct field first = search->split.fields.items[0];
    return !is_spaced(delimiter) || first.quoted || !strchr(",;", first.end[-1]);
}

/* numpy.savetxt writes whatever header it is given, so its delimiter need not be the rows'. */
static bool split_to_fit(struct search *search, const char *from)
{
    const struct survey *survey = &search->layout.survey;
    if (split_at(search, from, search->start.delimiter) && is_as_wide(&search->split, survey))
        return true;
    for (size_t i = 0; survey->usual_filled > 1 && i < COUNT_OF(delimiters); i++)
        if (split_at(search, from, delimiters[i]) && search->split.filled == survey->usual_filled)
            return true;
    return false;
}

/* Splits the row as a header. A comment is one only if it has a name for each column. */
static bool split_header(struct search *search)
{
    const struct row *row = &search->row;
    char delimiter = search->start.delimiter;
    if (!row->comment)
        return (search->wishes->named > 0 && has_only_names(row) && row->fields.count == 1 &&
                split_to_fit(search, row->begin)) ||
               split_at(search, row->begin, delimiter);
    const char *colon = memchr(row->comment, ':', (size_t)(row->end - row->comment));
    if (search->layout.survey.rows == 0)
        return split_at(search, row->comment, delimiter);
    return (colon && split_to_fit(search, colon + 1)) || split_to_fit(search, row->comment);
}

/* Takes the split row as the header, if it answers as many wishes as the best so far. */
static void offer_header(struct search *search, struct scanner after)
{
    struct layout *layout = &search->layout;
    struct header header = { 0 };
    size_t matches = read_header(search, &search->split, &header)
                         ? wishes_count_matches(search->wishes, &header)
                         : 0;
    if (matches > 0 && matches >= layout->matches &&
        (matches == search->wishes->named || has_only_names(&search->split))) {
        struct header beaten = layout->header;
        layout->header = header;
        header = beaten;
        layout->matches = matches;
        layout->body = after;
    }
    header_free(&header);
}

static bool has_text(const struct row *row)
{
    for (size_t i = 0; i < row->filled; i++)
        if (!field_is_number(row->fields.items[i]))
            return true;
    return false;
}

/* Numbers in every column that mostly holds them. */
static bool is_typical(const struct row *row, const struct survey *survey)
{
    for (size_t i = 0; i < row->filled; i++)
        if (survey_is_numeric(survey, i) && cell_read(row->fields.items[i]).kind == CELL_TEXT)
            return false;
    return !row->comment && is_as_wide(row, survey) && row_count_numbers(row) > 0;
}

static void find_header_by_names(struct search *search)
{
    struct layout *layout = &search->layout;
    const struct row *row = &search->row;
    struct scanner scanner = search->start;
    size_t rows_above = 0;
    while (rows_above < SURVEYED_ROWS && scan_row(&scanner, &search->row)) {
        bool has_numbers = !row->comment && row_count_numbers(row) > 0;
        if (has_numbers && layout->matches == search->wishes->named)
            return;
        /* `t,y` is not displaced by `# y, t` or by its units, but a title is by the header. */
        bool is_settled = layout->matches == search->wishes->named && row->comment;
        bool is_footer = rows_above > 0 && rows_above == layout->survey.rows;
        if (!is_settled && !is_footer && has_text(row)) {
            if (row->comment && !is_spaced(scanner.delimiter) && is_as_wide(row, &layout->survey) &&
                split_at(search, row->begin, scanner.delimiter))
                offer_header(search, scanner); /* as in `% yield,t` */
            if (split_header(search))
                offer_header(search, scanner);
        }
        rows_above += has_numbers;
    }
}

static bool could_be_header(struct search *search)
{
    const struct survey *survey = &search->layout.survey;
    const struct row *split = &search->split;
    if (!split_header(search) || !has_only_names(split))
        return false;
    /* A spreadsheet pads a title with delimiters. */
    return survey->rows == 0 || lacks_row_names(split->fields.count, survey) ||
           (is_as_wide(split, survey) && (split->filled > 1 || survey->width == 1));
}

/* Of the rows of names that come last before the data, the first: units may follow it. */
static void find_header_by_shape(struct search *search)
{
    struct layout *layout = &search->layout;
    const struct row *row = &search->row;
    struct scanner scanner = search->start;
    bool follows_header = false;
    bool is_commented = false;
    while (scan_row(&scanner, &search->row) && !is_typical(row, &layout->survey)) {
        if (row->comment &&
            (search->wishes->count > 0 || (layout->header.titles.count > 0 && !is_commented)))
            continue;
        bool is_header = could_be_header(search);
        bool is_fuller =
            is_header && follows_header &&
            *layout->header.titles.items[layout->header.titles.count - 1].text == '\0' &&
            search->split.filled == layout->header.titles.count;
        if (is_header && (!follows_header || row->follows_gap || is_fuller)) {
            (void)read_header(search, &search->split, &layout->header);
            layout->body = scanner;
            is_commented = row->comment != NULL;
        } else if (is_commented) {
            header_free(&layout->header);
        }
        follows_header = is_header && !row->comment && layout->header.titles.count > 0;
    }
}

static bool is_title(const struct row *row, const struct survey *survey, char delimiter)
{
    if (row->comment || has_only_names(row))
        return true;
    return field_is_name(row->fields.items[0]) && survey_is_numeric(survey, 0) &&
           (is_spaced(delimiter) || !is_as_wide(row, survey));
}

static void skip_titles(struct search *search)
{
    struct layout *layout = &search->layout;
    struct scanner scanner = layout->body = search->start;
    while (scan_row(&scanner, &search->row) &&
           is_title(&search->row, &layout->survey, scanner.delimiter))
        layout->body = scanner;
    layout->width = layout->survey.rows > 0 ? layout->survey.width : 0;
    /* Rows with no number, such as NaN,NaN, are rows too. */
    if (layout->width == 0 && layout->body.at < scanner.at && search->row.filled > 0)
        layout->width = search->row.filled;
}

static void fit_header(struct search *search)
{
    struct layout *layout = &search->layout;
    struct header *header = &layout->header;
    const struct survey *survey = &layout->survey;
    size_t count = header->titles.count;
    survey_rows(&layout->survey, layout->body, &search->row);
    layout->adds_row_names = lacks_row_names(count, survey);
    /* An empty column at the end is only a trailing delimiter. */
    size_t named = count;
    while (named > 1 && named > survey->columns.count && !*header->titles.items[named - 1].text)
        named--;
    layout->width = named + layout->adds_row_names;
    layout->is_misfit =
        survey->rows > 0 && (count < survey->usual_filled ||
                             (search->start.delimiter == BLANKS && count > survey->columns.count));
    if (layout->adds_row_names) {
        search->scratch.failed |= !header_add(header, "");
        if (search->scratch.failed)
            return;
        struct title blank = header->titles.items[count];
        memmove(header->titles.items + 1, header->titles.items, count * sizeof blank);
        header->titles.items[0] = blank;
    }
}

static bool find_with(struct layout *layout, struct scanner start, const struct wishes *wishes)
{
    struct search search = { .start = start, .wishes = wishes };
    survey_rows(&search.layout.survey, start, &search.row);
    if (wishes->named > 0)
        find_header_by_names(&search);
    if (search.layout.matches == 0)
        find_header_by_shape(&search);
    if (search.layout.header.titles.count > 0)
        fit_header(&search);
    else
        skip_titles(&search);
    search.layout.body.width = search.layout.width;
    if (is_spaced(start.delimiter))
        survey_alignment(&search.layout.survey, search.layout.body, &search.row,
                         search.layout.width);
    *layout = search.layout;
    bool ok = !search.row.failed && !search.split.failed && !search.scratch.failed;
    free(search.row.fields.items);
    free(search.split.fields.items);
    text_free(&search.scratch);
    return ok;
}

/* Compared in order; more is better. */
struct merit {
    size_t points[9];
};

static struct merit merit_of(const struct layout *layout, const struct wishes *wishes, char decimal)
{
    const struct survey *survey = &layout->survey;
    /* Rather two columns of whole numbers than one with decimal commas, unless a header says so. */
    bool hides_commas =
        layout->width == 1 && decimal != ',' &&
        (layout->header.titles.count > 0 ? strchr(layout->header.titles.items[0].text, ',') != NULL
                                         : survey->mark == ',');
    return (struct merit){ {
        survey->rows > 0 && layout->width >= wishes->least_width,
        layout->matches,
        survey->rows > 0,
        !layout->is_misfit && !hides_commas && !survey->joins_numbers,
        survey->number_bytes,
        layout->header.titles.count > 0,
        SIZE_MAX - survey->texts,
        layout->body.delimiter != decimal,
        layout->width > 1,
    } };
}

static bool is_better(struct merit a, struct merit b)
{
    for (size_t i = 0; i < COUNT_OF(a.points); i++)
        if (a.points[i] != b.points[i])
            return a.points[i] > b.points[i];
    return false;
}

/* Passes Excel's `sep=;` line, and returns its delimiter; or 0. */
static char read_declared_delimiter(struct scanner *start)
{
    const char *at = start->at + blank_length(start->at);
    at += *at == '"';
    if (!starts_with(at, "sep=") || at[4] < '\t' || at[4] == '\n' || at[4] == '"' || at[4] == '#')
        return 0;
    const char *end = at + 5 + strspn(at + 5, (const char[]){ at[4], '"', ' ', '\0' });
    if (*end != '\n')
        return 0;
    start->at = end + 1;
    start->line++;
    return at[4];
}

bool layout_find(struct layout *layout, struct scanner *start, const struct wishes *wishes,
                 char decimal)
{
    start->delimiter = read_declared_delimiter(start);
    if (start->delimiter)
        return find_with(layout, *start, wishes);
    *layout = (struct layout){ 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(delimiters); i++) {
        struct layout other;
        start->delimiter = delimiters[i];
        ok = find_with(&other, *start, wishes);
        if (i == 0 ||
            is_better(merit_of(&other, wishes, decimal), merit_of(layout, wishes, decimal))) {
            layout_free(layout);
            *layout = other;
        } else {
            layout_free(&other);
        }
    }
    start->delimiter = layout->body.delimiter;
    return ok;
}

void layout_free(struct layout *layout)
{
    header_free(&layout->header);
    survey_free(&layout->survey);
}
