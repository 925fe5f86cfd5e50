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
    bool header_fits, header_is_comment; /* of the best so far */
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

static bool is_as_wide(const struct row *row, const struct shape *shape)
{
    return row->fields.count == shape->usual_count || row->filled == shape->usual_filled;
}

static bool lacks_row_names(size_t count, const struct shape *shape)
{
    return shape->has_row_names && count + 1 == shape->usual_count &&
           count + 1 == shape->usual_filled;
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
        row_join_words(&search->split, search->layout.shape.usual_count);
    /* `t, y` is split by its comma. */
    struct field first = search->split.fields.items[0];
    return !is_spaced(delimiter) || first.quoted || !strchr(",;", first.end[-1]);
}

/* numpy.savetxt writes whatever header it is given, so its delimiter need not be the rows'. */
static bool split_to_fit(struct search *search, const char *from)
{
    const struct shape *shape = &search->layout.shape;
    if (split_at(search, from, search->start.delimiter) && is_as_wide(&search->split, shape))
        return true;
    for (size_t i = 0; shape->usual_filled > 1 && i < COUNT_OF(delimiters); i++)
        if (split_at(search, from, delimiters[i]) && search->split.filled == shape->usual_filled)
            return true;
    return false;
}

/* A comment is a header only if it has a name for each column. */
static bool split_comment(struct search *search)
{
    const struct row *row = &search->row;
    const char *colon = memchr(row->comment, ':', (size_t)(row->end - row->comment));
    if (search->layout.shape.rows == 0)
        return split_at(search, row->comment, search->start.delimiter);
    return (colon && split_to_fit(search, colon + 1)) || split_to_fit(search, row->comment);
}

static bool split_header(struct search *search)
{
    const struct row *row = &search->row;
    if (row->comment)
        return split_comment(search);
    return (search->wishes->named > 0 && has_only_names(row) && row->fields.count == 1 &&
            split_to_fit(search, row->begin)) ||
           split_at(search, row->begin, search->start.delimiter);
}

/* Between two rows that match as well, a title or a comment yields, and the units below do not. */
static bool displaces_header(const struct search *search)
{
    bool is_prose = search->start.delimiter == BLANKS;
    if (!search->header_fits)
        return true;
    return is_as_wide(&search->split, &search->layout.shape) &&
           (search->header_is_comment ||
            (!search->row.comment && (is_prose || search->row.follows_gap)));
}

static void offer_header(struct search *search, struct scanner after)
{
    struct layout *layout = &search->layout;
    struct header header = { 0 };
    size_t matches = read_header(search, &search->split, &header)
                         ? wishes_count_matches(search->wishes, &header)
                         : 0;
    bool wins = matches > layout->matches ||
                (matches > 0 && matches == layout->matches && displaces_header(search));
    if (!wins || (matches < search->wishes->named && !has_only_names(&search->split))) {
        header_free(&header);
        return;
    }
    header_free(&layout->header);
    layout->header = header;
    layout->matches = matches;
    layout->body = after;
    search->header_fits = is_as_wide(&search->split, &layout->shape) ||
                          lacks_row_names(search->split.fields.count, &layout->shape);
    search->header_is_comment = search->row.comment != NULL;
}

static bool has_text(const struct row *row)
{
    for (size_t i = 0; i < row->filled; i++)
        if (!field_is_number(row->fields.items[i]))
            return true;
    return false;
}

/* Numbers in every column that mostly holds them. */
static bool is_typical(const struct row *row, const struct shape *shape)
{
    for (size_t i = 0; i < row->filled; i++)
        if (shape_is_numeric(shape, i) && cell_read(row->fields.items[i]).kind == CELL_TEXT)
            return false;
    return !row->comment && is_as_wide(row, shape) && row_count_numbers(row) > 0;
}

static void find_header_by_names(struct search *search)
{
    struct layout *layout = &search->layout;
    const struct row *row = &search->row;
    struct scanner scanner = search->start;
    size_t rows_above = 0;
    while (rows_above < MEASURED_ROWS && scan_row(&scanner, &search->row)) {
        bool has_numbers = !row->comment && row_count_numbers(row) > 0;
        if (has_numbers && layout->matches == search->wishes->named)
            return;
        bool is_too_late = rows_above > 0 && (row->comment || rows_above == layout->shape.rows);
        if (!is_too_late && has_text(row)) {
            if (row->comment && !is_spaced(scanner.delimiter) && is_as_wide(row, &layout->shape) &&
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
    const struct shape *shape = &search->layout.shape;
    const struct row *split = &search->split;
    if (!split_header(search) || !has_only_names(split))
        return false;
    if (shape->rows == 0 || lacks_row_names(split->fields.count, shape))
        return true;
    /* Neither a title that a spreadsheet padded with delimiters, nor `Oslo,NA,NA`. */
    bool names_numbers = false;
    for (size_t c = shape->width > 1; c < split->filled; c++) {
        struct field field = split->fields.items[c];
        names_numbers |= field.quoted || cell_read(field).kind == CELL_TEXT;
    }
    return names_numbers && is_as_wide(split, shape);
}

/* Of the rows of names that come last before the data, the first: units may follow it. */
static void find_header_by_form(struct search *search)
{
    struct layout *layout = &search->layout;
    const struct row *row = &search->row;
    struct scanner scanner = search->start;
    size_t names_above = 0;
    while (scan_row(&scanner, &search->row) && !is_typical(row, &layout->shape)) {
        bool has_true_header = layout->header.titles.count > 0 && !search->header_is_comment;
        if (row->comment && (search->wishes->count > 0 || has_true_header))
            continue;
        bool is_header = could_be_header(search);
        /* Headings that span several columns leave some blank. */
        if (is_header && (row->follows_gap || search->split.filled > names_above)) {
            (void)read_header(search, &search->split, &layout->header);
            layout->body = scanner;
            search->header_is_comment = row->comment != NULL;
            names_above = row->comment ? 0 : search->split.filled;
        } else if (!is_header) {
            names_above = 0;
            if (search->header_is_comment)
                header_free(&layout->header);
        }
    }
}

static bool is_title(const struct row *row, const struct shape *shape, char delimiter)
{
    bool has_missing = false;
    for (size_t c = 0; c < row->filled; c++)
        has_missing |= cell_read(row->fields.items[c]).kind == CELL_MISSING;
    if (row->comment || (has_only_names(row) && !(has_missing && is_as_wide(row, shape))))
        return true;
    return field_is_name(row->fields.items[0]) && shape_is_numeric(shape, 0) &&
           (is_spaced(delimiter) || !is_as_wide(row, shape));
}

static void skip_titles(struct search *search)
{
    struct layout *layout = &search->layout;
    struct scanner scanner = layout->body = search->start;
    while (scan_row(&scanner, &search->row) &&
           is_title(&search->row, &layout->shape, scanner.delimiter))
        layout->body = scanner;
    layout->width = layout->shape.rows > 0 ? layout->shape.width : 0;
    /* Rows with no number, such as NaN,NaN, are rows too. */
    if (layout->width == 0 && layout->body.at < scanner.at && search->row.filled > 0)
        layout->width = search->row.filled;
}

static void fit_header(struct search *search)
{
    struct layout *layout = &search->layout;
    struct header *header = &layout->header;
    const struct shape *shape = &layout->shape;
    size_t count = header->titles.count;
    shape_measure(&layout->shape, layout->body, &search->row);
    layout->adds_row_names = lacks_row_names(count, shape);
    /* An empty column at the end is only a trailing delimiter. */
    size_t named = count;
    while (named > 1 && named > shape->columns.count && !*header->titles.items[named - 1].text)
        named--;
    layout->width = named + layout->adds_row_names;
    layout->is_misfit =
        shape->rows > 0 && (count < shape->usual_filled ||
                            (search->start.delimiter == BLANKS && count > shape->columns.count) ||
                            (search->start.delimiter == '\t' && named > shape->usual_count &&
                             named > shape->columns.count));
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
    shape_measure(&search.layout.shape, start, &search.row);
    if (wishes->named > 0)
        find_header_by_names(&search);
    if (search.layout.matches == 0)
        find_header_by_form(&search);
    if (search.layout.header.titles.count > 0)
        fit_header(&search);
    else
        skip_titles(&search);
    search.layout.body.width = search.layout.width;
    if (is_spaced(start.delimiter))
        shape_find_alignment(&search.layout.shape, search.layout.body, &search.row,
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
    size_t points[10];
};

static struct merit merit_of(const struct layout *layout, const struct wishes *wishes, char decimal)
{
    const struct shape *shape = &layout->shape;
    /* Rather two columns of whole numbers than one with decimal commas, unless a header says so. */
    bool hides_commas =
        layout->width == 1 && decimal != ',' &&
        (layout->header.titles.count > 0 ? strchr(layout->header.titles.items[0].text, ',') != NULL
                                         : shape->has_commas);
    bool is_spaced_out = is_spaced(layout->body.delimiter);
    return (struct merit){ {
        shape->rows > 0 && layout->width >= wishes->least_width,
        layout->matches,
        shape->rows > 0,
        !layout->is_misfit && !hides_commas && !(is_spaced_out && shape->joins_numbers),
        /* Blanks also split remarks, and may find more numbers there. */
        !is_spaced_out && shape->is_regular && !shape->joins_numbers && layout->width > 1,
        shape->number_bytes,
        layout->header.titles.count > 0,
        SIZE_MAX - shape->texts,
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

bool layout_read_comment(const struct layout *layout, const struct row *row, struct header *header)
{
    struct search search = { .layout = *layout, .start = layout->body, .row = *row };
    bool ok = !split_comment(&search) || read_header(&search, &search.split, header);
    free(search.split.fields.items);
    text_free(&search.scratch);
    return ok && !search.split.failed;
}

void layout_free(struct layout *layout)
{
    header_free(&layout->header);
    shape_free(&layout->shape);
}
