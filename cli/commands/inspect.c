#include "commands/commands.h"
#include "job/messages.h"
#include "print/json.h"
#include "print/table.h"
#include "print/utf8.h"

#include <stdio.h>
#include <string.h>

enum { MAX_VALUE_LINES = 40, MAX_LINE_CHARACTERS = 160 };
enum column { TYPE, SHAPE, STRIDES, NAME, COLUMN_COUNT };

/* The length of the character at `text`; or 0 if it is a control, which could command a terminal.
 */
static size_t printable_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    bool is_control = at[0] < ' ' || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
    return is_control ? 0 : character_length(at);
}

static struct cell name_cell(const char *name)
{
    struct cell cell = text_cell(name);
    for (char *at = cell.text; *at; at += printable_length(at))
        if (printable_length(at) == 0)
            *at = '?';
    return cell;
}

static struct cell sizes_cell(const size_t *sizes, size_t count)
{
    struct cell cell = text_cell("[");
    for (size_t i = 0; i < count; i++)
        cell = format_cell("%s%s%zu", cell.text, i ? ", " : "", sizes[i]);
    return format_cell("%s]", cell.text);
}

static struct cell tensor_cell(const void *listing, size_t row, size_t column)
{
    static const char *const titles[] = { "type", "shape", "strides", "name" };
    if (row == 0)
        return text_cell(titles[column]);
    const scree_tensor_info *info = scree_listing_tensor(listing, row - 1);
    switch (column) {
    case TYPE:
        return text_cell(scree_type_name(info->type));
    case SHAPE:
        return sizes_cell(info->shape, info->rank);
    case STRIDES:
        return sizes_cell(info->strides, info->rank);
    default:
        return name_cell(info->name);
    }
}

/* Returns the start of the next line. */
static const char *print_line(const char *line)
{
    const char *next = line + strcspn(line, "\n");
    const char *end = next - (next > line && next[-1] == '\r');
    for (int shown = 0; line < end && shown < MAX_LINE_CHARACTERS; shown++) {
        size_t length = *line == '\t' ? 1 : printable_length(line);
        printf("%.*s", length ? (int)length : 1, length ? line : "?");
        line += length ? length : 1;
    }
    puts(line < end ? "..." : "");
    return next + (*next == '\n');
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n' || !text[1];
    return count;
}

static void print_entry(const char *key, const char *value)
{
    size_t lines = count_lines(value);
    size_t shown = at_most(lines, MAX_VALUE_LINES);
    printf("  %s:%s", name_cell(key).text, lines == 1 ? " " : "\n");
    for (size_t i = 0; i < shown; i++) {
        printf("%s", lines > 1 && *value != '\n' ? "    " : "");
        value = print_line(value);
    }
    print_omitted(shown, lines, "lines");
}

static void print_for_people(const scree_listing *listing)
{
    size_t count = 0;
    size_t elements = 0;
    for (; scree_listing_tensor(listing, count); count++)
        elements += scree_listing_tensor(listing, count)->count;
    printf("%s: %zu tensor%s, %zu element%s\n", scree_listing_format(listing), count,
           count == 1 ? "" : "s", elements, elements == 1 ? "" : "s");
    if (count > 0) {
        size_t columns = count > 1 || *scree_listing_tensor(listing, 0)->name ? COLUMN_COUNT : NAME;
        print_table(&(struct table){ count + 1, columns, ~0U, tensor_cell, listing });
    }
    if (scree_listing_key(listing, 0))
        puts("metadata");
    for (size_t i = 0; scree_listing_key(listing, i); i++)
        print_entry(scree_listing_key(listing, i), scree_listing_value(listing, i));
}

static void json_sizes(struct json *json, const char *key, const size_t *sizes, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_count(json, NULL, sizes[i]);
    json_end_array(json);
}

static void json_tensor(struct json *json, const scree_tensor_info *info)
{
    enum { AXES = sizeof info->nchw_shape / sizeof *info->nchw_shape };
    json_begin_object(json, NULL);
    json_string(json, "name", info->name);
    json_string(json, "type", scree_type_name(info->type));
    json_sizes(json, "shape", info->shape, info->rank);
    json_sizes(json, "strides", info->strides, info->rank);
    if (info->rank <= AXES) {
        json_sizes(json, "nchw_shape", info->nchw_shape, AXES);
        json_sizes(json, "nchw_strides", info->nchw_strides, AXES);
    }
    json_end_object(json);
}

static void print_json(const scree_listing *listing)
{
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_string(&json, "format", scree_listing_format(listing));
    json_begin_array(&json, "tensors");
    for (size_t i = 0; scree_listing_tensor(listing, i); i++)
        json_tensor(&json, scree_listing_tensor(listing, i));
    json_end_array(&json);
    json_begin_object(&json, "metadata");
    for (size_t i = 0; scree_listing_key(listing, i); i++)
        json_string(&json, scree_listing_key(listing, i), scree_listing_value(listing, i));
    json_end_object(&json);
    json_end_object(&json);
}

static void run(struct job *job)
{
    if (!job->path) {
        (void)fail_usage(job, "'scree inspect' needs a file, or - for standard input");
        return;
    }
    scree_listing *listing = NULL;
    if (!job_check(job, scree_listing_read(&listing, input_path(job->path), NULL, &job->error)))
        return;
    if (job->json)
        print_json(listing);
    else
        print_for_people(listing);
    scree_listing_free(listing);
}

const struct command inspect_command = {
    .name = "inspect",
    .bit = FOR_INSPECT,
    .operands = "FILE [FLAG...]",
    .summary = "list the tensors in a file",
    .details =
        "Lists the type, shape and strides of each tensor in a .npy, IDX, CSV or safetensors\n"
        "file, gzipped or not, and any metadata. Strides count elements.\n",
    .run = run,
};
