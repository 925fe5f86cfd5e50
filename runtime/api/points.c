/* Points from text and from files, with their columns matched to a problem's variables. */
#include "api/file_watch.h"
#include "io/matrix.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LISTED 6

struct scree_points {
    size_t rows;
    double *values;
};

/* Matches names to variables, each of which must be named once. */
struct roll_call {
    const scree_problem *problem;
    const char *place; /* where the names are, for messages */
    size_t count;
    bool *named;
    size_t next; /* names mostly come in order, so a search begins here */
};

static bool roll_call_begin(struct roll_call *roll, const scree_problem *problem, const char *place,
                            struct error *error)
{
    size_t count = problem->problem.variable_count;
    *roll = (struct roll_call){ problem, place, count, ALLOCATE(bool, count), 0 };
    return roll->named || fail_memory(error);
}

/* Lists the first few variables, leaving out any that `skipped` marks. */
static void list_variables(const scree_problem *problem, const bool *skipped, struct text *out)
{
    size_t listed = 0;
    for (size_t i = 0; i < problem->problem.variable_count; i++)
        if (!(skipped && skipped[i]) && ++listed <= MAX_LISTED)
            text_printf(out, "%s%s", listed > 1 ? ", " : "", problem->names[i]);
    if (listed > MAX_LISTED)
        text_printf(out, " and %zu more", listed - MAX_LISTED);
}

static bool hint_variables(const scree_problem *problem, struct error *error)
{
    struct text list = { 0 };
    list_variables(problem, NULL, &list);
    if (list.length > 0 || list.failed)
        error_hint(error, "the variables are %s", text_or_excuse(&list));
    text_free(&list);
    return false;
}

/* Spaces may stand around a name and its subscripts, but not within either. */
static bool is_name(const char *typed, const char *name)
{
    for (char previous = ','; *name; previous = *name++, typed++) {
        if (strchr("[,", previous) || strchr("[,]", *name))
            typed += strspn(typed, " ");
        if (*typed != *name)
            return false;
    }
    return !typed[strspn(typed, " ")];
}

static bool fail_unknown(const struct roll_call *roll, const char *name, struct error *error)
{
    struct suggestion suggestion = { .typed = name };
    (void)fail_input(error, "%s names '%s', which is not a variable", roll->place, name);
    hint_variables(roll->problem, error);
    /* For a subscript out of range, the list says more than a near miss does. */
    for (size_t i = 0; i < roll->count && !strchr(name, '['); i++)
        suggestion_offer(&suggestion, roll->problem->names[i]);
    suggestion_hint(&suggestion, error);
    return false;
}

static bool roll_call_answer(struct roll_call *roll, const char *name, size_t *position,
                             struct error *error)
{
    for (size_t tried = 0; tried < roll->count; tried++) {
        size_t i = (roll->next + tried) % roll->count;
        if (!is_name(name, roll->problem->names[i]))
            continue;
        if (roll->named[i])
            return fail_input(error, "%s names '%s' twice", roll->place, roll->problem->names[i]);
        roll->named[i] = true;
        roll->next = i + 1;
        *position = i;
        return true;
    }
    return fail_unknown(roll, name, error);
}

static bool roll_call_complete(const struct roll_call *roll, struct error *error)
{
    struct text missing = { 0 };
    list_variables(roll->problem, roll->named, &missing);
    bool ok = !missing.failed || fail_memory(error);
    if (ok && missing.length)
        ok = fail_input(error, "%s is missing %s", roll->place, text_or_excuse(&missing));
    text_free(&missing);
    return ok;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Ends the item at `*rest`, at a comma outside brackets, and moves on: to NULL after the last. */
static char *take_item(char **rest)
{
    char *item = *rest + strspn(*rest, " ");
    char *end = item;
    for (bool inside = false; *end && (inside || *end != ','); end++)
        inside = *end == '[' || (inside && *end != ']');
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return item;
}

static bool read_coordinate(double *out, const char *text, struct error *error)
{
    return read_number(out, text, strlen(text)) ||
           fail_input(error, "the point has '%s' where a number should be", text);
}

static bool parse_in_order(double *x, const scree_problem *problem, char *rest, struct error *error)
{
    size_t count = problem->problem.variable_count;
    size_t given = 0;
    if (!rest[strspn(rest, " ")])
        rest = NULL;
    for (; rest; given++) {
        double value = 0;
        if (!read_coordinate(&value, take_item(&rest), error))
            return false;
        if (given < count)
            x[given] = value;
    }
    if (given == count)
        return true;
    (void)fail_input(error, "the point has %zu value%s for %zu variable%s", given, plural(given),
                     count, plural(count));
    return hint_variables(problem, error);
}

static bool parse_named_item(double *x, struct roll_call *roll, char *item, struct error *error)
{
    char *equals = strchr(item, '=');
    if (!equals) {
        (void)fail_input(error, "the point has '%s' where NAME=VALUE should be", item);
        error_hint(error, "name every value, or none");
        return false;
    }
    *equals = '\0';
    size_t position = 0;
    return roll_call_answer(roll, item, &position, error) &&
           read_coordinate(&x[position], equals + 1, error);
}

static bool parse_named(double *x, const scree_problem *problem, char *rest, struct error *error)
{
    struct roll_call roll;
    bool ok = roll_call_begin(&roll, problem, "the point", error);
    while (ok && rest)
        ok = parse_named_item(x, &roll, take_item(&rest), error);
    ok = ok && roll_call_complete(&roll, error);
    free(roll.named);
    return ok;
}

static bool parse_point(scree_points *points, const scree_problem *problem, const char *text,
                        struct error *error)
{
    char *copy = strdup(text);
    points->rows = 1;
    points->values = ALLOCATE(double, problem->problem.variable_count);
    bool ok = (copy && points->values) || fail_memory(error);
    if (ok)
        ok = strchr(copy, '=') ? parse_named(points->values, problem, copy, error)
                               : parse_in_order(points->values, problem, copy, error);
    free(copy);
    return ok;
}

static bool move_columns(struct matrix *matrix, const size_t *positions, struct error *error)
{
    double *old = ALLOCATE(double, matrix->columns);
    if (!old)
        return fail_memory(error);
    for (size_t r = 0; r < matrix->rows; r++) {
        double *row = matrix->values + r * matrix->columns;
        memcpy(old, row, matrix->columns * sizeof *old);
        for (size_t c = 0; c < matrix->columns; c++)
            row[positions[c]] = old[c];
    }
    free(old);
    return true;
}

static bool follow_header(struct matrix *matrix, const scree_problem *problem, const char *path,
                          struct error *error)
{
    struct text place = { 0 };
    text_printf(&place, "the header of '%s'", path);
    size_t *positions = ALLOCATE(size_t, matrix->columns);
    struct roll_call roll;
    bool ok = roll_call_begin(&roll, problem, text_or_excuse(&place), error) &&
              (positions || fail_memory(error));
    for (size_t c = 0; ok && c < matrix->columns; c++)
        ok = roll_call_answer(&roll, matrix->names[c], &positions[c], error);
    ok = ok && roll_call_complete(&roll, error) && move_columns(matrix, positions, error);
    free(roll.named);
    free(positions);
    text_free(&place);
    return ok;
}

static bool fit_columns(struct matrix *matrix, const scree_problem *problem, const char *path,
                        struct error *error)
{
    size_t count = problem->problem.variable_count;
    if (matrix->names)
        return follow_header(matrix, problem, path, error);
    if (matrix->is_vector && matrix->rows == count) {
        matrix->rows = 1;
        matrix->columns = count;
    }
    if (matrix->columns == count)
        return true;
    size_t given = matrix->is_vector ? matrix->rows : matrix->columns;
    (void)fail_input(error, "'%s' has %zu %s%s for %zu variable%s", path, given,
                     matrix->is_vector ? "value" : "column", plural(given), count, plural(count));
    return hint_variables(problem, error);
}

static bool read_points(scree_points *points, const scree_problem *problem, const char *path,
                        struct file_watch *watch, struct error *error)
{
    struct matrix matrix = { 0 };
    bool ok = matrix_read_watched(&matrix, path, (struct stream_watch){ file_watch_go_on, watch },
                                  error) &&
              fit_columns(&matrix, problem, path, error);
    if (ok) {
        *points = (scree_points){ matrix.rows, matrix.values };
        matrix.values = NULL;
    }
    matrix_free(&matrix);
    return ok;
}

static bool begin(scree_points **out, const scree_problem *problem, struct error *error)
{
    *out = ALLOCATE(scree_points, 1);
    return *out ? check_not_loss(&problem->problem, error) : fail_memory(error);
}

scree_status scree_points_parse(scree_points **out, const scree_problem *problem, const char *text,
                                scree_error **error)
{
    struct error cause;
    if (begin(out, problem, &cause) && parse_point(*out, problem, text, &cause))
        return SCREE_OK;
    scree_points_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

scree_status scree_points_read(scree_points **out, const scree_problem *problem, const char *path,
                               const scree_options *options, scree_error **error)
{
    struct file_watch watch = file_watch_start(options);
    struct error cause;
    if (begin(out, problem, &cause) && read_points(*out, problem, path, &watch, &cause))
        return SCREE_OK;
    scree_points_free(*out);
    *out = NULL;
    return file_watch_status(&watch, false, &cause, error);
}

size_t scree_points_count(const scree_points *points)
{
    return points->rows;
}

const double *scree_points_values(const scree_points *points)
{
    return points->values;
}

void scree_points_free(scree_points *points)
{
    if (!points)
        return;
    free(points->values);
    free(points);
}
