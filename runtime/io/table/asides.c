#include "io/table/asides.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_UNIT_ROWS = 3, MAX_TITLES_SOUGHT = 64 };

void skip_row(struct skipped *skipped, const struct row *row)
{
    if (skipped->count++ == 0) {
        skipped->line = row->line;
        skipped->excerpt = row_excerpt(row);
    }
}

static void report_skipped(struct text *notes, const char *path, const struct skipped *skipped,
                           const char *what)
{
    if (skipped->count == 1)
        text_printf(notes, "%s: skipped line %zu, '%s', as %s\n", path, skipped->line,
                    skipped->excerpt.text, what);
    if (skipped->count > 1)
        text_printf(notes, "%s: skipped %zu rows as %s (the first is line %zu, '%s')\n", path,
                    skipped->count, what, skipped->line, skipped->excerpt.text);
}

/* Text above a header goes without saying; anything that could be data or a header does not. */
bool asides_begin(struct asides *asides, struct scanner above, struct row *row, struct error *error)
{
    bool has_header = asides->layout->header.titles.count > 0;
    asides->unit_rows_left = has_header && !asides->is_strict ? MAX_UNIT_ROWS : 0;
    above.end = asides->layout->body.at;
    above.has_more = false;
    while (scan_row(&above, row) && !(has_header && above.at == above.end)) {
        if (row->comment || (has_header && row_count_numbers(row) == 0))
            continue;
        if (asides->is_strict && (row->filled > 1 || row_count_numbers(row) > 0))
            return fail_input(
                error, "%s:%zu:1: '%s' is neither a header for the rows below nor one of them",
                asides->path, row->line, row_excerpt(row).text);
        skip_row(&asides->titles, row);
    }
    return true;
}

static bool repeats_header(const struct row *row, const struct layout *layout)
{
    size_t count = layout->width - layout->adds_row_names;
    if (layout->header.titles.count == 0 || row->filled > count || row->fields.count < count)
        return false;
    const struct title *titles = layout->header.titles.items + layout->adds_row_names;
    for (size_t i = 0; i < count; i++) {
        const char *title = titles[i].text;
        struct field field = row->fields.items[i];
        for (const char *at = field.begin; at < field.end; at += 1 + (field.quoted && *at == '"'))
            if (*at != *title++)
                return false;
        if (*title)
            return false;
    }
    return true;
}

/* Such as `s,1/s`, `-,-` or a ruled line; but `NA,NA`, `2kg,3kg` and `Oslo,-,-` are data. */
static bool holds_units(const struct row *row, const struct layout *layout)
{
    bool only_dashes = true;
    bool any_unit = false;
    for (size_t c = 0; c < row->filled; c++) {
        struct field field = row->fields.items[c];
        enum cell_kind kind = cell_read(field).kind;
        bool is_unit = field_is_name(field) || starts_with(field.begin, "1/") ||
                       starts_with(field.begin, "10^");
        if (!is_unit && kind != CELL_BLANK && kind != CELL_MISSING)
            return false;
        only_dashes = only_dashes && (kind == CELL_BLANK || *field.begin == '-');
        any_unit = any_unit || (is_unit && shape_is_numeric(&layout->shape, c));
    }
    return any_unit || only_dashes;
}

/* A different bit for each word that heads a summary row; or 0. */
static unsigned summary_bit(struct field field)
{
    static const char *const words[] = { "total", "totals", "total:", "grand total",
                                         "sum",   "mean",   "average" };
    return *field.begin < 'A' ? 0 : 1U << field_find(field, words, COUNT_OF(words)) >> 1;
}

/* `Total,10,20` reads as data. Only the end of the file shows that it is not. */
static void watch_for_summary(struct summary *summary, const struct row *row,
                              const struct data_table *table)
{
    unsigned bit = summary_bit(row->fields.items[0]);
    if (!bit || summary->words & bit || table->rows == 0) {
        summary->skipped.count = 0;
    } else {
        if (summary->skipped.count == 0) {
            summary->rows = table->rows;
            summary->rows_left_out = table->rows_left_out;
            summary->groups = table->groups.count;
        }
        skip_row(&summary->skipped, row);
    }
    summary->words |= bit;
}

static void drop_summary(struct data_table *table, const struct summary *summary)
{
    if (summary->skipped.count == 0)
        return;
    table->rows = summary->rows;
    table->rows_left_out = summary->rows_left_out;
    while (table->groups.count > summary->groups)
        free(table->groups.items[--table->groups.count].name);
}

bool asides_could_be_footer(const struct asides *asides, const struct row *row)
{
    const struct field *first = row->fields.items;
    while (first->begin == first->end && first + 1 < row->fields.items + row->filled)
        first++;
    if (asides->is_strict || !field_is_name(*first))
        return false;
    if (row_count_numbers(row) == 0 || summary_bit(*first) || asides->footer.count > 0)
        return true;
    return shape_is_numeric(&asides->layout->shape, 0) &&
           (row->follows_gap || row->fields.count != asides->layout->width);
}

bool asides_take_units(struct asides *asides, const struct row *row)
{
    if (asides->unit_rows_left == 0 || repeats_header(row, asides->layout) ||
        !holds_units(row, asides->layout))
        return false;
    asides->unit_rows_left--;
    skip_row(&asides->units, row);
    return true;
}

bool asides_take_stray(struct asides *asides, const struct row *row, const struct data_table *table,
                       struct error *error)
{
    if (repeats_header(row, asides->layout)) {
        /* Files were joined, and any text since the last row was this one's title. */
        if (asides->titles.count == 0)
            asides->titles = asides->footer;
        else
            asides->titles.count += asides->footer.count;
        asides->footer.count = asides->reordered.count = 0;
        asides->unit_rows_left = asides->is_strict ? 0 : MAX_UNIT_ROWS;
        return true;
    }
    if (asides->footer.count == 0)
        asides->footer_error = *error;
    if (table->rows + table->rows_left_out == 0 || !asides_could_be_footer(asides, row)) {
        *error = asides->footer_error;
        return false;
    }
    skip_row(&asides->footer, row);
    return true;
}

static enum likeness compare_either_way(const struct title *one, const struct title *other)
{
    enum likeness likeness = title_compare(one, other);
    return likeness != UNLIKE ? likeness : title_compare(other, one);
}

/* The column of `header` that best matches `title`, preferring `usual`; or NO_COLUMN. */
static size_t find_title(const struct header *header, const struct title *title, size_t usual)
{
    size_t found = NO_COLUMN;
    enum likeness best = UNLIKE;
    for (size_t c = 0; c < header->titles.count; c++) {
        enum likeness likeness = compare_either_way(title, &header->titles.items[c]);
        if (likeness > best || (likeness != UNLIKE && likeness == best && c == usual)) {
            best = likeness;
            found = c;
        }
    }
    return found;
}

/* As in `# y vs t`. */
static bool is_caption(const struct header *header)
{
    static const char *const words[] = { "vs", "vs.", "versus", "against" };
    for (size_t c = 1; c + 1 < header->titles.count; c++)
        for (size_t k = 0; k < COUNT_OF(words); k++)
            if (strcmp(header->titles.items[c].folded, words[k]) == 0)
                return true;
    return false;
}

bool asides_see_comment(struct asides *asides, const struct row *row, const struct wishes *wishes,
                        struct error *error)
{
    const struct header *first = &asides->layout->header;
    if (first->titles.count == 0)
        return true;
    struct header later = { 0 };
    bool ok = layout_read_comment(asides->layout, row, &later);
    bool is_header = ok && !is_caption(&later);
    bool differs = false;
    for (size_t i = 0, sought = 0; is_header && i < wishes->count; i++) {
        size_t column = wishes->items[i].column;
        if (!wishes->items[i].request.used)
            continue;
        const struct title *title = &first->titles.items[column];
        /* With so many found, it is a header, and the rest need only stand in their places. */
        if (sought++ >= MAX_TITLES_SOUGHT) {
            differs |= column >= later.titles.count ||
                       compare_either_way(title, &later.titles.items[column]) == UNLIKE;
            continue;
        }
        size_t found = find_title(&later, title, column);
        is_header = found != NO_COLUMN;
        differs |= found != column;
    }
    if (is_header)
        asides->reordered = (struct skipped){ differs, row->line, row_excerpt(row) };
    header_free(&later);
    return ok || fail_memory(error);
}

bool asides_see_data(struct asides *asides, const struct row *row, const struct data_table *table,
                     struct error *error)
{
    if (asides->reordered.count > 0) {
        (void)fail_input(error,
                         "%s:%zu:1: '%s' has the columns in another order than the first header",
                         asides->path, asides->reordered.line, asides->reordered.excerpt.text);
        error_hint(error, "joined files must keep one order of columns; if this line is only a "
                          "remark, remove it");
        return false;
    }
    asides->unit_rows_left = 0;
    watch_for_summary(&asides->summary, row, table);
    if (asides->footer.count > 0)
        *error = asides->footer_error;
    return asides->footer.count == 0;
}

void asides_see_long_row(struct asides *asides, const struct row *row)
{
    size_t lines = 1;
    size_t delimiters = 0;
    for (const char *at = row->begin; at < row->end; at++) {
        lines += *at == '\n';
        delimiters += *at == asides->layout->body.delimiter;
    }
    if (delimiters >= lines * (asides->layout->width - 1))
        skip_row(&asides->quoted, row);
}

void asides_finish(const struct asides *asides, struct data_table *table)
{
    drop_summary(table, &asides->summary);
    report_skipped(&table->notes, asides->path, &asides->titles, "a title");
    report_skipped(&table->notes, asides->path, &asides->units, "units");
    report_skipped(&table->notes, asides->path, &asides->commented, "commented out");
    report_skipped(&table->notes, asides->path, &asides->summary.skipped, "a summary");
    report_skipped(&table->notes, asides->path, &asides->footer, "a footer");
    if (asides->quoted.count > 0)
        text_printf(&table->notes,
                    "%s: the quote on line %zu runs on over what could be more rows\n",
                    asides->path, asides->quoted.line);
}
