#include "fit/long_set.h"

#include "fit/layout.h"
#include "launch/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STAGED ((size_t)1 << 17) /* doubles */
#define PIECE_BYTES ((size_t)1 << 26)
#define PIECE_WORK 2e9 /* instructions */
#define CPU_ITEMS_PER_UNIT 8
#define GPU_ITEMS_PER_UNIT 64
#define LEAST_BLOCKS 16 /* for an item, since the host must join the triangle of each */

static size_t result_width(const struct model *model)
{
    return (model->n + 1) * (model->n + 2) / 2 + TALLY_COUNT;
}

/* The rows that give each item one block. */
static size_t sweep_rows(const struct long_set *set)
{
    return set->items * set->program.lanes * FACTOR_BLOCK_ROWS;
}

static bool allocate_pieces(struct long_set *set, struct error *error)
{
    const struct device_info *device = device_describe(set->device);
    const struct fit_program *program = &set->program;
    size_t row_bytes = set->data->count * real_size(program->stores_f64);
    size_t most_bytes = device->max_buffer_bytes / 2; /* since pieces are rounded up */
    size_t rows = lesser(lesser(PIECE_BYTES, most_bytes) / row_bytes, set->data->longest);
    if (device->kind == DEVICE_CPU)
        rows = lesser(rows, (size_t)(PIECE_WORK / program->row_work));
    set->items = lesser((size_t)device->compute_units *
                            (device->kind == DEVICE_CPU ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT),
                        rows / (program->lanes * FACTOR_BLOCK_ROWS * LEAST_BLOCKS) + 1);
    size_t item_bytes = program->lanes * result_width(set->model) * sizeof(double);
    set->items = lesser(set->items, divide_up(most_bytes, item_bytes));
    size_t sweeps =
        rows < set->data->longest ? rows / sweep_rows(set) : divide_up(rows, sweep_rows(set));
    set->piece_rows = sweep_rows(set) * (sweeps ? sweeps : 1);
    size_t room = device->memory_bytes / 2 / (set->piece_rows * row_bytes);
    size_t count = lesser(divide_up(set->data->longest, set->piece_rows), room ? room : 1);

    set->pieces = ALLOCATE(struct buffer *, count);
    set->held = ALLOCATE(size_t, count);
    set->staging = ALLOCATE(double, STAGED);
    if (!set->pieces || !set->held || !set->staging)
        return fail_memory(error);
    for (; set->piece_count < count; set->piece_count++)
        if (!buffer_create(&set->pieces[set->piece_count], set->device, set->piece_rows * row_bytes,
                           error))
            return false;
    return true;
}

bool long_set_open(struct long_set *set, int lanes, struct error *error)
{
    set->program.f64 = true;
    return fit_program_build(&set->program, KERNEL_FACTOR, set->model, set->data, set->device,
                             lanes, error) &&
           allocate_pieces(set, error) &&
           buffer_create(&set->point, set->device, set->model->n * sizeof(double), error) &&
           buffer_create(
               &set->results, set->device,
               set->items * set->program.lanes * result_width(set->model) * sizeof(double), error);
}

void long_set_close(struct long_set *set)
{
    for (size_t i = 0; i < set->piece_count; i++)
        buffer_free(set->pieces[i]);
    buffer_free(set->point);
    buffer_free(set->results);
    fit_program_free(&set->program);
    free((void *)set->pieces);
    free(set->held);
    free(set->staging);
}

/* Sends `rows` rows from `first` on, and NaN up to `padded`. */
static bool send_piece(struct long_set *set, struct buffer *piece, size_t first, size_t rows,
                       size_t padded, struct error *error)
{
    bool f64 = set->program.stores_f64;
    size_t size = real_size(f64);
    for (size_t c = 0; c < set->data->count; c++) {
        for (size_t done = 0, count = 0; done < padded; done += count) {
            count = lesser((done < rows ? rows : padded) - done, STAGED);
            if (done < rows)
                dataset_copy(set->data, c, set->held_set, first + done, count, f64, set->staging);
            else
                memset(set->staging, 0xff, count * size); /* a NaN of either width */
            if (!buffer_write(piece, (c * padded + done) * size, count * size, set->staging, error))
                return false;
        }
    }
    return true;
}

static void join_triangle(struct linear_model *linear, const double *packed)
{
    double row[MAX_KERNEL_VARIABLES + 1];
    size_t width = linear->width;
    for (size_t i = 0; i < width; i++) {
        for (size_t k = 0; k < width; k++)
            row[k] = k < i ? 0 : packed[k * (k + 1) / 2 + i];
        linear_add_row(linear, row);
    }
    const double *tallies = packed + width * (width + 1) / 2;
    linear->size += tallies[TALLY_SIZE];
    linear->rows += tallies[TALLY_ROWS];
    linear->terms += tallies[TALLY_TERMS];
}

static bool factor_piece(struct long_set *set, struct buffer *piece, size_t padded,
                         struct linear_model *linear, struct error *error)
{
    /* A CPU's items each read a run of rows. A GPU's neighbours read neighbouring rows. */
    bool in_runs = set->program.group_size == 1;
    int32_t rows = (int32_t)padded;
    int32_t items = (int32_t)set->items;
    int32_t blocks = (int32_t)(padded / sweep_rows(set));
    int32_t item_stride = in_runs ? blocks * FACTOR_BLOCK_ROWS : 1;
    int32_t stride = in_runs ? 1 : items;
    struct argument arguments[] = {
        BUFFER_ARGUMENT(piece),        BUFFER_ARGUMENT(set->point),
        BUFFER_ARGUMENT(set->results), BUFFER_ARGUMENT(set->program.params),
        VALUE_ARGUMENT(rows),          VALUE_ARGUMENT(items),
        VALUE_ARGUMENT(blocks),        VALUE_ARGUMENT(item_stride),
        VALUE_ARGUMENT(stride)
    };
    if (!kernel_launch(set->program.kernel, arguments, COUNT_OF(arguments), set->items,
                       set->program.group_size, error))
        return false;

    size_t width = result_width(set->model);
    size_t triangles = set->items * set->program.lanes;
    for (size_t done = 0, count = 0; done < triangles; done += count) {
        count = lesser(triangles - done, STAGED / width);
        if (!buffer_read_reals(set->results, true, done * width, count * width, set->staging,
                               error))
            return false;
        for (size_t k = 0; k < count; k++)
            join_triangle(linear, set->staging + k * width);
    }
    return true;
}

bool long_set_add_rows(struct long_set *set, size_t number, const double *x,
                       struct linear_model *linear, struct error *error)
{
    if (set->held_set != number)
        memset(set->held, 0, set->piece_count * sizeof *set->held);
    set->held_set = number;
    size_t length = dataset_rows(set->data, number);
    bool ok = buffer_write_reals(set->point, true, 0, set->model->n, x, error);
    for (size_t piece = 0, first = 0; ok && first < length; piece++, first += set->piece_rows) {
        size_t slot = lesser(piece, set->piece_count - 1);
        size_t rows = lesser(length - first, set->piece_rows);
        size_t padded = divide_up(rows, sweep_rows(set)) * sweep_rows(set);
        ok = (set->held[slot] == piece + 1 ||
              send_piece(set, set->pieces[slot], first, rows, padded, error)) &&
             factor_piece(set, set->pieces[slot], padded, linear, error);
        set->held[slot] = piece + 1;
    }
    return ok;
}
