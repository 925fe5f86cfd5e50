#include "io/table/columns.h"

#include "io/table/cell.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 24 };

static struct column_request group_request(const char *group)
{
    size_t digits = strspn(group, "0123456789");
    uint32_t number = digits < 10 && !group[digits] ? (uint32_t)strtoul(group, NULL, 10) : 0;
    return (struct column_request){ .name = group, .number = number, .used = true };
}

bool wishes_create(struct wishes *wishes, const struct table_request *request)
{
    *wishes = (struct wishes){ .items = ALLOCATE(struct wish, request->count + 1) };
    if (!wishes->items)
        return false;
    wishes->count = request->count + (request->group != NULL);
    wishes->group = request->group ? &wishes->items[request->count] : NULL;
    size_t highest = 0;
    for (size_t i = 0; i < wishes->count; i++) {
        struct column_request asked =
            i < request->count ? request->columns[i] : group_request(request->group);
        wishes->items[i] = (struct wish){ .request = asked, .column = NO_COLUMN };
        if (asked.used && asked.number > highest)
            highest = asked.number;
        if (asked.number)
            continue;
        wishes->named += asked.used;
        wishes->least_width += asked.used && i < request->count;
        if (!title_create(&wishes->items[i].title, asked.header ? asked.header : asked.name))
            return false;
    }
    if (highest > wishes->least_width)
        wishes->least_width = highest;
    return true;
}

void wishes_free(struct wishes *wishes)
{
    for (size_t i = 0; i < wishes->count; i++)
        title_free(&wishes->items[i].title);
    free(wishes->items);
}

size_t wishes_count_matches(const struct wishes *wishes, const struct header *header)
{
    size_t count = 0;
    for (size_t i = 0; i < wishes->count; i++) {
        bool found = false;
        for (size_t c = 0; wishes->items[i].request.used && !found && c < header->titles.count; c++)
            found = title_compare(&wishes->items[i].title, &header->titles.items[c]) != UNLIKE;
        count += found;
    }
    return count;
}

struct choice {
    struct wishes *wishes;
    const struct header *header;
    size_t width;
    const char *path;
    struct text *notes;
    struct error *error;
};

/* With `data t, T`, the header T is not t's to take. */
static enum likeness claim(const struct choice *choice, const struct wish *wish, size_t column)
{
    const struct wishes *wishes = choice->wishes;
    const struct title *title = &choice->header->titles.items[column];
    enum likeness likeness = title_compare(&wish->title, title);
    for (size_t i = 0; likeness != UNLIKE && wish != wishes->group && i < wishes->count; i++) {
        const struct wish *rival = &wishes->items[i];
        enum likeness rivals =
            rival == wishes->group || rival == wish ? UNLIKE : title_compare(&rival->title, title);
        if (likeness != EXACT && rivals >= likeness)
            return UNLIKE;
    }
    return likeness;
}

static struct excerpt title_excerpt(const struct choice *choice, size_t column)
{
    const char *text = choice->header->titles.items[column].text;
    return field_excerpt((struct field){ text, text + strlen(text), false });
}

/* The file's nearest header, or else the first that no request has taken, or else none. */
static size_t likely_column(const struct choice *choice, const struct wish *wish, bool *is_near)
{
    struct suggestion suggestion = { .typed = wish->title.folded };
    size_t likely = NO_COLUMN;
    for (size_t c = 0; c < choice->width; c++) {
        const struct title *title = &choice->header->titles.items[c];
        bool taken = !*title->text;
        for (size_t i = 0; i < choice->wishes->count; i++)
            taken = taken || title_compare(&choice->wishes->items[i].title, title) != UNLIKE;
        const char *folded = title->bare ? title->bare_folded : title->folded;
        if (!taken)
            suggestion_offer(&suggestion, folded);
        if (!taken && (likely == NO_COLUMN || suggestion.best == folded))
            likely = c;
    }
    *is_near = suggestion.best != NULL;
    return likely;
}

/* `first` and `second` match equally well, or are NO_COLUMN. */
static bool fail_match(const struct choice *choice, const struct wish *wish, size_t first,
                       size_t second)
{
    struct text message = { 0 };
    bool is_near = false;
    if (first == NO_COLUMN) {
        text_printf(&message, "%s has no column '%s'", choice->path, wish->title.text);
        first = likely_column(choice, wish, &is_near);
    } else {
        text_printf(&message, "%s: columns %zu and %zu both match '%s'", choice->path, first + 1,
                    second + 1, wish->title.text);
    }
    for (size_t c = 0; c < choice->width && c < MAX_LISTED; c++)
        text_printf(&message, "%s'%s'", c ? ", " : "; its headers are ",
                    title_excerpt(choice, c).text);
    if (choice->width > MAX_LISTED)
        text_printf(&message, " and %zu more", choice->width - MAX_LISTED);
    (void)(message.failed ? fail_memory(choice->error)
                          : fail_input(choice->error, "%s", message.bytes));

    struct excerpt example =
        first == NO_COLUMN ? (struct excerpt){ "HEADER" } : title_excerpt(choice, first);
    size_t number = first == NO_COLUMN ? 1 : first + 1;
    const char *name = wish->request.name;
    message.length = 0;
    if (is_near)
        text_printf(&message, "did you mean '%s'? ", example.text);
    if (wish == choice->wishes->group)
        text_printf(&message, "choose a column with `--by \"%s\"` or `--by %zu`", example.text,
                    number);
    else
        text_printf(&message, "choose a column with `data %s = \"%s\"` or `data %s = %zu`", name,
                    example.text, name, number);
    error_hint(choice->error, "%s", text_or_excuse(&message));
    text_free(&message);
    return false;
}

static bool choose_by_header(const struct choice *choice, struct wish *wish)
{
    enum likeness best = UNLIKE;
    for (size_t c = 0; c < choice->width; c++) {
        enum likeness likeness = claim(choice, wish, c);
        if (likeness > best) {
            best = likeness;
            wish->column = c;
        }
    }
    if (best == UNLIKE)
        return fail_match(choice, wish, NO_COLUMN, NO_COLUMN);
    /* Between `T` and `t (s)`, either could be t. */
    for (size_t c = 0; c < choice->width; c++) {
        enum likeness likeness = claim(choice, wish, c);
        if (c != wish->column && (likeness == best || (best == FOLDED && likeness == WITHOUT_UNIT)))
            return fail_match(choice, wish, wish->column, c);
    }
    if (best < FOLDED)
        text_printf(choice->notes, "%s: took the column '%s' for %s\n", choice->path,
                    title_excerpt(choice, wish->column).text, wish->request.name);
    return true;
}

static bool is_numbered(const struct wishes *wishes, size_t count, size_t column)
{
    for (size_t i = 0; i < count; i++)
        if (wishes->items[i].request.number == column + 1)
            return true;
    return false;
}

static bool choose_by_place(const struct choice *choice)
{
    struct wishes *wishes = choice->wishes;
    size_t requests = wishes->count - (wishes->group != NULL);
    /* With no column to spare, the group is one of the requested ones. */
    size_t holders = choice->width > requests ? wishes->count : requests;
    size_t free_columns = 0;
    size_t seekers = 0;
    const char *example = NULL;
    for (size_t i = 0; i < requests; i++) {
        const struct column_request *request = &wishes->items[i].request;
        seekers += !request->number;
        if (!example && !request->number && request->used)
            example = request->name;
    }
    if (!example)
        return true;
    for (size_t c = 0; c < choice->width; c++)
        free_columns += !is_numbered(wishes, holders, c);
    if (free_columns != seekers) {
        (void)fail_input(choice->error,
                         "%s has no header, and has %zu column%s where %zu %s expected",
                         choice->path, choice->width, choice->width == 1 ? "" : "s",
                         choice->width - free_columns + seekers,
                         choice->width - free_columns + seekers == 1 ? "is" : "are");
        error_hint(choice->error, "add a header, or choose columns by number, as in `data %s = 1`",
                   example);
        return false;
    }
    text_printf(choice->notes, "%s: there is no header, so took", choice->path);
    const char *comma = "";
    for (size_t i = 0, column = 0; i < requests; i++) {
        struct wish *wish = &wishes->items[i];
        if (wish->request.number)
            continue;
        while (is_numbered(wishes, holders, column))
            column++;
        wish->column = column++;
        if (wish->request.used) {
            text_printf(choice->notes, "%s column %zu for %s", comma, column, wish->request.name);
            comma = ",";
        }
    }
    text_add(choice->notes, "\n");
    return true;
}

static bool choose_without_header(const struct choice *choice)
{
    struct wish *group = choice->wishes->group;
    if (!group || group->request.number)
        return choose_by_place(choice);
    for (struct wish *wish = choice->wishes->items; wish < group; wish++)
        if (strcmp(wish->request.name, group->request.name) == 0) {
            bool ok = choose_by_place(choice);
            group->column = wish->column;
            if (!ok || group->column < choice->width)
                return ok;
        }
    (void)fail_input(choice->error, "%s has no header, so no column is named '%s'", choice->path,
                     group->request.name);
    error_hint(choice->error, "give the number of the column, as in `--by 1`");
    return false;
}

bool choose_columns(struct data_table *table, struct wishes *wishes, const struct header *header,
                    size_t width, const char *path, struct error *error)
{
    const struct choice choice = { wishes, header, width, path, &table->notes, error };
    bool has_header = header->titles.count > 0;
    table->columns = ALLOCATE(struct table_column, wishes->count);
    if (!table->columns)
        return fail_memory(error);
    table->count = wishes->count - (wishes->group != NULL);

    for (size_t i = 0; i < wishes->count; i++) {
        struct wish *wish = &wishes->items[i];
        uint32_t number = wish->request.number;
        if (number)
            wish->column = number - 1;
        if (!wish->request.used)
            continue;
        if (number > width)
            return fail_input(error, "%s has %zu column%s, so there is no column %u for %s", path,
                              width, width == 1 ? "" : "s", number,
                              wish == wishes->group ? "--by" : wish->request.name);
        if (!has_header)
            continue;
        if (!number && !choose_by_header(&choice, wish))
            return false;
        char **title = wish == wishes->group ? &table->group_title : &table->columns[i].title;
        *title = strdup(header->titles.items[wish->column].text);
        if (!*title)
            return fail_memory(error);
    }
    return has_header || choose_without_header(&choice);
}
