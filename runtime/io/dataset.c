#include "io/dataset.h"

#include "support/scramble.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GATHER_BLOCK 256

bool dataset_make(struct dataset *data, size_t columns, struct error *error)
{
    *data =
        (struct dataset){ .columns = ALLOCATE(struct stored_column, columns), .count = columns };
    return data->columns || fail_memory(error);
}

void dataset_free(struct dataset *data)
{
    for (size_t i = 0; data->columns && i < data->count; i++) {
        file_view_free(&data->columns[i].file);
        free(data->columns[i].origin);
    }
    free(data->columns);
    table_free(&data->table);
    *data = (struct dataset){ 0 };
}

bool dataset_read_table(struct dataset *data, const char *path, const struct table_request *request,
                        struct error *error)
{
    struct data_table *table = &data->table;
    if (!table_read(table, path, request, error)) {
        table_free(table);
        *table = (struct data_table){ 0 };
        return false;
    }
    for (size_t i = 0, used = 0; i < request->count; i++)
        if (request->columns[i].used)
            data->columns[used++].array = npy_of_doubles(table->columns[i].values, 0, table->rows);
    data->is_batch = table->groups.count > 0;
    data->sets = data->is_batch ? table->groups.count : 1;
    data->longest = data->is_batch ? 0 : table->rows;
    for (size_t set = 0; set < table->groups.count; set++)
        if (dataset_rows(data, set) > data->longest)
            data->longest = dataset_rows(data, set);
    return true;
}

static size_t length_of(const struct npy_array *array)
{
    return array->shape[array->dimensions - 1];
}

struct array_shape {
    char text[48];
};

static struct array_shape shape_of(const struct npy_array *array)
{
    struct array_shape shape;
    if (array->dimensions == 1)
        (void)snprintf(shape.text, sizeof shape.text, "(%zu,)", array->shape[0]);
    else
        (void)snprintf(shape.text, sizeof shape.text, "(%zu, %zu)", array->shape[0],
                       array->shape[1]);
    return shape;
}

static bool check_alike(const struct npy_array *array, const char *origin,
                        const struct stored_column *other, struct error *error)
{
    bool matrices = array->dimensions == 2 && other->array.dimensions == 2;
    if (length_of(array) == length_of(&other->array) &&
        (!matrices || array->shape[0] == other->array.shape[0]))
        return true;
    (void)fail_input(error, "%s has the shape %s, but %s has %s", origin, shape_of(array).text,
                     other->origin, shape_of(&other->array).text);
    if (array->dimensions == 2 || other->array.dimensions == 2)
        error_hint(
            error,
            "a 2-D array has a row for each data set, and a 1-D array is one row that they share");
    return false;
}

bool dataset_set_column(struct dataset *data, size_t column, struct npy_array array,
                        const char *origin, struct error *error)
{
    if (array.shape[0] == 0)
        return fail_input(error, "%s is empty", origin);
    for (size_t i = 0; i < data->count; i++)
        if (data->columns[i].array.bytes && !check_alike(&array, origin, &data->columns[i], error))
            return false;
    data->columns[column].origin = strdup(origin);
    if (!data->columns[column].origin)
        return fail_memory(error);
    data->columns[column].array = array;
    data->longest = length_of(&array);
    if (!data->is_batch)
        data->sets = array.dimensions == 2 ? array.shape[0] : 1;
    data->is_batch |= array.dimensions == 2;
    return true;
}

bool dataset_read_column(struct dataset *data, size_t column, const char *path, struct error *error)
{
    struct file_view *file = &data->columns[column].file;
    struct npy_array array;
    bool ok = npy_open(file, path, error) &&
              npy_view(&array, file->bytes, file->size, path, error) &&
              dataset_set_column(data, column, array, path, error);
    if (!ok)
        file_view_free(file);
    return ok;
}

bool dataset_shares(const struct dataset *data, size_t column)
{
    return data->is_batch && !data->table.groups.count &&
           data->columns[column].array.dimensions == 1;
}

void dataset_copy(const struct dataset *data, size_t column, size_t set, size_t first, size_t count,
                  bool f64, void *out)
{
    npy_copy(&data->columns[column].array, set, dataset_first_row(data, set) + first, count, f64,
             out);
}

size_t dataset_gather(const struct dataset *data, size_t set, size_t first, size_t count,
                      double *out)
{
    size_t width = data->count;
    for (size_t done = 0; done < count; done += GATHER_BLOCK) {
        size_t block = count - done < GATHER_BLOCK ? count - done : GATHER_BLOCK;
        for (size_t column = 0; column < width; column++) {
            double values[GATHER_BLOCK];
            dataset_copy(data, column, set, first + done, block, true, values);
            for (size_t k = 0; k < block; k++)
                out[(done + k) * width + column] = values[k];
        }
    }
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        bool complete = true;
        for (size_t column = 0; column < width; column++)
            complete &= !isnan(out[kept * width + column] = out[row * width + column]);
        kept += complete;
    }
    return kept;
}

size_t dataset_complete_rows(const struct dataset *data, size_t set, double *row)
{
    size_t count = 0;
    for (size_t r = 0; r < dataset_rows(data, set); r++)
        count += dataset_gather(data, set, r, 1, row);
    return count;
}

static size_t part_begins(size_t k, size_t count, size_t rows)
{
    return k * (rows / count) + k * (rows % count) / count;
}

size_t sampled_row(size_t k, size_t count, size_t rows)
{
    size_t first = part_begins(k, count, rows);
    size_t width = part_begins(k + 1, count, rows) - first;
    return width > 1 ? first + scramble(k) % width : first;
}
