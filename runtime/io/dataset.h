/* Columns of equal length, from a table or from arrays, that hold one data set or a batch of them.
 */
#ifndef SCREE_IO_DATASET_H
#define SCREE_IO_DATASET_H

#include "io/file.h"
#include "io/npy.h"
#include "io/table.h"

/* A matrix has a row for each set. A vector serves every set, unless the table has groups. */
struct stored_column {
    struct npy_array array; /* its `bytes` are NULL until it is given */
    struct file_view file;
    char *origin; /* for messages */
};

struct dataset {
    struct stored_column *columns;
    size_t count;
    struct data_table table;

    size_t sets, longest;
    bool is_batch;
};

/* Free it either way. */
bool dataset_make(struct dataset *data, size_t columns, struct error *error);
void dataset_free(struct dataset *data);

/* The used columns of the request become those of the data, in order. */
bool dataset_read_table(struct dataset *data, const char *path, const struct table_request *request,
                        struct error *error);

/* These fail on a shape that does not suit the columns so far. The array is borrowed. */
bool dataset_read_column(struct dataset *data, size_t column, const char *path,
                         struct error *error);
bool dataset_set_column(struct dataset *data, size_t column, struct npy_array array,
                        const char *origin, struct error *error);

static inline size_t dataset_first_row(const struct dataset *data, size_t set)
{
    return data->table.groups.count && set ? data->table.groups.items[set - 1].end : 0;
}

/* With any rows that hold a NaN. */
static inline size_t dataset_rows(const struct dataset *data, size_t set)
{
    if (!data->table.groups.count)
        return data->longest;
    return data->table.groups.items[set].end - dataset_first_row(data, set);
}

bool dataset_shares(const struct dataset *data, size_t column);

/* A run of one set's rows, as doubles or floats. */
void dataset_copy(const struct dataset *data, size_t column, size_t set, size_t first, size_t count,
                  bool f64, void *out);

/* A run of one set's rows, row-major, without those that hold a NaN. Returns how many remain. */
size_t dataset_gather(const struct dataset *data, size_t set, size_t first, size_t count,
                      double *out);

/* Those without a NaN. `row` is room for one. */
size_t dataset_complete_rows(const struct dataset *data, size_t set, double *row);

/* Row `k` of `count` that stand for all `rows`: one from each equal part, so no period aliases. */
size_t sampled_row(size_t k, size_t count, size_t rows);

#endif
