#include "io/table.h"

#include "io/limits.h"
#include "io/table/columns.h"
#include "io/table/groups.h"
#include "io/table/reader.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>

static bool add_array_row(struct data_table *table, struct grouper *grouper,
                          const struct wishes *wishes, const double *row)
{
    bool is_whole = true;
    for (size_t i = 0; i < wishes->count; i++)
        if (wishes->items[i].request.used && isnan(row[wishes->items[i].column]))
            is_whole = false;
    /* Adding zero gives -0 and 0 one name. */
    double group = wishes->group ? row[wishes->group->column] + 0.0 : NAN;
    if (!isnan(group) && !grouper_add(grouper, table, format_double(group).text, is_whole))
        return false;
    for (size_t i = 0; is_whole && i < table->count; i++)
        if (table->columns[i].values)
            table->columns[i].values[table->rows] = row[wishes->items[i].column];
    table->rows += is_whole;
    table->rows_left_out += !is_whole;
    return true;
}

static bool add_array_rows(struct data_table *table, const struct matrix *array,
                           const struct wishes *wishes, size_t *first_left_out)
{
    struct grouper grouper = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < table->count; i++)
        if (wishes->items[i].request.used) {
            table->columns[i].values = ALLOCATE(double, array->rows);
            ok = table->columns[i].values != NULL;
        }
    for (size_t row = 0; ok && row < array->rows; row++) {
        if (table->rows_left_out == 0)
            *first_left_out = row + 1;
        ok = add_array_row(table, &grouper, wishes, array->values + row * array->columns);
    }
    ok = ok && grouper_sort(&grouper, table);
    grouper_free(&grouper);
    return ok;
}

static bool read_array(struct data_table *table, struct input *input,
                       const struct table_request *request, struct error *error)
{
    struct matrix array = { 0 };
    struct wishes wishes;
    const struct header none = { 0 };
    size_t first_left_out = 0;
    bool ok = (wishes_create(&wishes, request) || fail_memory(error)) &&
              input_read_npy(input, &array, error) &&
              choose_columns(table, &wishes, &none, array.columns, input->path, error) &&
              (add_array_rows(table, &array, &wishes, &first_left_out) || fail_memory(error)) &&
              report_rows_left_out(table, input->path, "row", first_left_out, error);
    wishes_free(&wishes);
    matrix_free(&array);
    return ok;
}

bool table_read(struct data_table *table, const char *path, const struct table_request *request,
                struct error *error)
{
    struct input input;
    *table = (struct data_table){ 0 };
    bool ok = input_open(&input, path, error) &&
              (input.is_npy ? read_array(table, &input, request, error)
                            : read_text_table(table, &input, request, error));
    input_close(&input);
    return ok || fail_reading(path, error);
}

void table_free(struct data_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->count; i++) {
        free(table->columns[i].values);
        free(table->columns[i].title);
    }
    for (size_t i = 0; i < table->groups.count; i++)
        free(table->groups.items[i].name);
    free(table->all);
    free(table->columns);
    free(table->groups.items);
    free(table->group_title);
    text_free(&table->notes);
    *table = (struct data_table){ 0 };
}
