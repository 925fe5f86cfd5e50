/* Writes a batch's table. */
#include "api/handles.h"
#include "fit/fit.h"
#include "io/matrix.h"

#include <stdlib.h>

bool open_fit_table(struct matrix_writer **writer, const scree_problem *problem, const char *path,
                    struct error *error)
{
    size_t n = problem->problem.variable_count;
    size_t columns = fit_table_width(n);
    struct text bytes = { 0 };
    for (int errors = 0; errors < 2; errors++)
        for (size_t i = 0; i < n; i++)
            text_printf(&bytes, "%s%s%c", problem->names[i], errors ? "_stderr" : "", '\0');
    text_printf(&bytes, "sum_of_squares%cstatus%c", '\0', '\0');
    const char **names = split_names(&bytes, columns);
    const struct data_table *table = &problem->data.table;
    bool ok = names || fail_memory(error);
    if (ok && table->groups.count)
        ok = matrix_writer_open_labelled(writer, path, columns, names,
                                         table->group_title ? table->group_title : "group", error);
    else if (ok)
        ok = matrix_writer_open(writer, path, columns, names, error);
    free((void *)names);
    text_free(&bytes);
    return ok;
}

bool add_fit_table(struct matrix_writer *writer, const scree_problem *problem, const double *rows,
                   struct error *error)
{
    const struct data_table *table = &problem->data.table;
    size_t columns = fit_table_width(problem->problem.variable_count);
    bool ok = table->groups.count || matrix_writer_add(writer, rows, problem->data.sets, error);
    for (size_t set = 0; ok && set < table->groups.count; set++)
        ok = matrix_writer_add_labelled(writer, table->groups.items[set].name, rows + set * columns,
                                        error);
    return ok;
}
