/* Gives a problem its data. */
#include "api/file_watch.h"
#include "fit/fit.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

static bool begin_data(scree_problem *handle, bool as_table, struct error *error)
{
    const struct problem *problem = &handle->problem;
    struct dataset *data = &handle->data;
    if (!check_not_network(problem, error))
        return false;
    if (!problem->first_data.end) {
        (void)fail_input(error, "the source uses no data");
        error_hint(error,
                   "columns are declared with 'data', and used by 'fit' or 'for row in data'");
        return false;
    }
    if (data->table.columns || (as_table && data->sets))
        return fail_input(error,
                          "the data is given twice: it is one table, or an array for each column");
    return data->columns || dataset_make(data, problem->used_columns, error);
}

static bool on_rows(void *context, size_t rows)
{
    struct file_watch *watch = context;
    watch->progress.rows = rows;
    return file_watch_go_on(watch);
}

static bool read_table(scree_problem *handle, const char *path, const scree_options *options,
                       struct error *error)
{
    const struct problem *problem = &handle->problem;
    if (!begin_data(handle, true, error))
        return false;
    struct column_request *columns = ALLOCATE(struct column_request, problem->columns.count);
    if (!columns)
        return fail_memory(error);
    for (size_t i = 0; i < problem->columns.count; i++) {
        const struct data_column *column = &problem->columns.items[i];
        columns[i] =
            (struct column_request){ column->name, column->header, column->number, column->used };
    }
    struct file_watch watch = file_watch_start(options);
    struct table_request request = { .columns = columns,
                                     .count = problem->columns.count,
                                     .group = options->by,
                                     .decimal = options->decimal,
                                     .progress = on_rows,
                                     .context = &watch };
    bool ok = dataset_read_table(&handle->data, path, &request, error);
    free(columns);
    if (watch.interrupted)
        return true;
    if (ok)
        text_add(&handle->data_notes, text_string(&handle->data.table.notes));
    return ok && (!handle->data_notes.failed || fail_memory(error));
}

/* *found is NULL for a column that nothing uses, which needs no data. */
static bool find_column(const struct data_column **found, scree_problem *handle, const char *name,
                        struct error *error)
{
    const struct problem *problem = &handle->problem;
    struct suggestion suggestion = { .typed = name };
    if (!begin_data(handle, false, error))
        return false;
    for (size_t i = 0; i < problem->columns.count; i++) {
        const struct data_column *column = &problem->columns.items[i];
        suggestion_offer(&suggestion, column->name);
        if (strcmp(name, column->name) != 0)
            continue;
        *found = column->used ? column : NULL;
        return !column->used || !handle->data.columns[column->place].array.bytes ||
               fail_input(error, "the column '%s' is given twice", name);
    }
    (void)fail_input(error, "the source declares no column named '%s'", name);
    suggestion_hint(&suggestion, error);
    return false;
}

static bool read_column(scree_problem *handle, const char *name, const char *path,
                        const scree_options *options, struct error *error)
{
    const struct data_column *column = NULL;
    if (options->by) {
        (void)fail_input(error, "only a table has groups");
        error_hint(error, "for a batch of arrays, give 2-D ones with a row for each data set");
        return false;
    }
    return find_column(&column, handle, name, error) &&
           (!column || dataset_read_column(&handle->data, column->place, path, error));
}

scree_status scree_problem_read_data(scree_problem *problem, const char *column, const char *path,
                                     const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct error cause;
    bool ok = column ? read_column(problem, column, path, &settings, &cause)
                     : read_table(problem, path, &settings, &cause);
    return ok ? SCREE_OK : report_problem_failure(error, &cause, problem);
}

scree_status scree_problem_set_data(scree_problem *problem, const char *column,
                                    const double *values, size_t sets, size_t rows,
                                    scree_error **error)
{
    const struct data_column *found = NULL;
    struct error cause;
    bool ok = find_column(&found, problem, column, &cause) &&
              ((values && rows) || fail_input(&cause, "%s is empty", column)) &&
              (!found || dataset_set_column(&problem->data, found->place,
                                            npy_of_doubles(values, sets, rows), column, &cause));
    return ok ? SCREE_OK : report_problem_failure(error, &cause, problem);
}

static bool check_groups(const scree_problem *handle, const char *const *names,
                         const size_t *lengths, size_t count, struct error *error)
{
    const struct dataset *data = &handle->data;
    if (!handle->problem.first_data.end)
        return fail_input(error, "the source uses no data");
    if (!check_data_given(handle, error))
        return false;
    if (data->is_batch)
        return fail_input(error, "the data is a batch already, so it cannot be cut into groups");
    size_t left = data->longest;
    for (size_t i = 0; i < count; left -= lengths[i++]) {
        if (!names[i])
            return fail_input(error, "the name of group %zu is NULL", i);
        if (lengths[i] > left)
            return fail_input(error, "the groups have more rows than the data's %zu",
                              data->longest);
    }
    return left == 0 || fail_input(error, "the groups have %zu of the data's %zu rows",
                                   data->longest - left, data->longest);
}

static bool add_groups(struct dataset *data, const char *const *names, const size_t *lengths,
                       size_t count, struct error *error)
{
    struct data_table *table = &data->table;
    size_t longest = 0;
    for (size_t i = 0, end = 0; i < count; i++) {
        struct table_group group = { strdup(names[i]), end += lengths[i] };
        if (!group.name || !LIST_PUSH(&table->groups, group)) {
            free(group.name);
            while (table->groups.count)
                free(table->groups.items[--table->groups.count].name);
            return fail_memory(error);
        }
        longest = lengths[i] > longest ? lengths[i] : longest;
    }
    data->is_batch = true;
    data->sets = count;
    data->longest = longest;
    return true;
}

scree_status scree_problem_set_groups(scree_problem *problem, const char *const *names,
                                      const size_t *lengths, size_t count, scree_error **error)
{
    struct error cause;
    bool ok = check_groups(problem, names, lengths, count, &cause) &&
              add_groups(&problem->data, names, lengths, count, &cause);
    return ok ? SCREE_OK : report_problem_failure(error, &cause, problem);
}

const scree_column *scree_problem_column(const scree_problem *problem, size_t index)
{
    return index < problem->problem.columns.count ? &problem->columns[index] : NULL;
}

const char *scree_problem_data_notes(const scree_problem *problem)
{
    return text_string(&problem->data_notes);
}

const char *scree_problem_group_name(const scree_problem *problem, size_t index)
{
    const struct data_table *table = &problem->data.table;
    return index < table->groups.count ? table->groups.items[index].name : NULL;
}

bool check_data_given(const scree_problem *handle, struct error *error)
{
    const struct problem *problem = &handle->problem;
    if (!handle->data.sets) {
        (void)fail_at(error, problem->first_data, "this needs data, but none was given");
        error_hint(
            error,
            "give a table with --data FILE, or an array for each column with --data NAME=FILE.npy");
        return false;
    }
    for (uint32_t place = 0; place < problem->used_columns; place++) {
        const struct data_column *column = problem_used_column(problem, place);
        if (handle->data.columns[place].array.bytes)
            continue;
        (void)fail_at(error, column->span, "no data was given for the column '%s'", column->name);
        error_hint(error, "add --data %s=FILE.npy", column->name);
        return false;
    }
    return true;
}

bool ready_objective(scree_problem *handle, struct error *error)
{
    struct problem *problem = &handle->problem;
    const struct dataset *data = &handle->data;
    if (!problem->first_data.end)
        return check_not_loss(problem, error);
    if (!check_data_given(handle, error))
        return false;
    if (data->is_batch)
        return fail_input(error, "the data is a batch of %zu data sets, which only a fit can take",
                          data->sets);
    if (problem->rows && problem->graph.data_rows > 0)
        return true;
    if (!bind_rows(problem, data, 0, error))
        return false;
    size_t left_out = data->longest - (size_t)problem->graph.data_rows;
    if (left_out == data->longest)
        return fail_input(error, "every row has a NaN in a used column");
    note_rows_left_out(left_out, data->longest, &handle->data_notes);
    return !handle->data_notes.failed || fail_memory(error);
}
