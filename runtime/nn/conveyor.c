#include "nn/conveyor.h"

#include "nn/running.h"
#include "optim/launch.h"

#include <stdlib.h>

#define CPU_LOAD_BYTES ((size_t)128 << 20) /* for each core */
#define GPU_LOAD_BYTES ((size_t)4 << 30)
#define MEMORY_SHARE 8

struct conveyor {
    struct engine *engine;
    struct device *side; /* whose queue carries the transfers */
    struct buffer *outputs[2];
    size_t output_rows[2];
};

/* A load on its way. */
struct shipment {
    struct load load;
    size_t rows;
    struct resident data;
};

bool conveyor_create(struct conveyor **out, struct engine *engine, struct error *error)
{
    *out = ALLOCATE(struct conveyor, 1);
    if (!*out)
        return fail_memory(error);
    (*out)->engine = engine;
    if (device_open_beside(&(*out)->side, engine->device, error))
        return true;
    free(*out);
    *out = NULL;
    return false;
}

void conveyor_free(struct conveyor *conveyor)
{
    if (!conveyor)
        return;
    buffer_free(conveyor->outputs[0]);
    buffer_free(conveyor->outputs[1]);
    device_close(conveyor->side);
    free(conveyor);
}

static size_t output_bytes(const struct engine *engine)
{
    return network_output(&engine->request.network->network)->size * real_size(engine->request.f64);
}

static size_t choose_load_rows(const struct engine *engine)
{
    const struct geometry *g = &engine->geometry;
    const struct device_info *info = device_describe(engine->device);
    size_t reals = engine->request.network->network.input.size + (size_t)engine->layout.tape +
                   (g->revisitors ? 0 : engine->layout.lines);
    size_t bytes = info->kind == DEVICE_CPU ? CPU_LOAD_BYTES * g->workers : GPU_LOAD_BYTES;
    bytes = lesser(bytes, lesser(info->memory_bytes / MEMORY_SHARE, info->max_buffer_bytes));
    size_t rows = bytes / (reals * real_size(g->target.f64) + 2 * output_bytes(engine));
    return engine->request.batch_rows ? engine->request.batch_rows : lesser(rows, INT32_MAX);
}

/* At least one sequence, however long, unless there are none. */
static struct shipment next_shipment(const struct sequence *first, const struct sequence *end,
                                     size_t most_rows)
{
    struct shipment shipment = { .load.sequences = first };
    for (const struct sequence *next = first; next < end; next++, shipment.load.count++) {
        if (next > first && shipment.rows + next->examples->steps > most_rows)
            break;
        shipment.rows += next->examples->steps;
    }
    return shipment;
}

static void copy_inputs(const struct sequence *sequence, size_t width, bool f64, void *out)
{
    const struct examples *examples = sequence->examples;
    size_t count = examples->steps * width;
    tensor_copy(examples->x, sequence->sample * count, count, f64 ? ELEMENT_F64 : ELEMENT_F32, out);
    for (size_t i = 0; examples->x_scale != 1 && i < count; i++) {
        if (f64)
            ((double *)out)[i] *= examples->x_scale;
        else
            ((float *)out)[i] *= (float)examples->x_scale;
    }
}

struct path {
    uint32_t first_row, length;
};

static int longest_first(const void *first, const void *second)
{
    const struct path *a = first;
    const struct path *b = second;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return a->first_row < b->first_row ? -1 : 1;
}

static bool send(struct conveyor *conveyor, struct shipment *shipment, struct error *error)
{
    const struct load *load = &shipment->load;
    bool f64 = conveyor->engine->request.f64;
    size_t width = conveyor->engine->request.network->network.input.size;
    size_t row_bytes = width * real_size(f64);
    struct resident *data = &shipment->data;
    *data = (struct resident){ .job = { .samples = (uint32_t)shipment->rows,
                                        .steps = 1,
                                        .sequences = (uint32_t)load->count,
                                        .x_type = f64 ? STORED_F64 : STORED_F32 },
                               .settings.x_scale = 1 };
    char *inputs = allocate(shipment->rows, row_bytes);
    struct path *paths = ALLOCATE(struct path, load->count);
    bool ok = (inputs && paths) || fail_memory(error);
    for (size_t i = 0, row = 0; ok && i < load->count; row += paths[i++].length) {
        paths[i] = (struct path){ (uint32_t)row, (uint32_t)load->sequences[i].examples->steps };
        copy_inputs(&load->sequences[i], width, f64, inputs + row * row_bytes);
    }
    if (ok)
        qsort(paths, load->count, sizeof *paths, longest_first);
    size_t bytes = shipment->rows * row_bytes;
    size_t path_bytes = load->count * sizeof *paths;
    /* A write may return before the other queue can see it. */
    ok = ok && buffer_create(&data->x, conveyor->side, bytes, error) &&
         buffer_write(data->x, 0, bytes, inputs, error) &&
         buffer_create(&data->sequences, conveyor->side, path_bytes, error) &&
         buffer_write(data->sequences, 0, path_bytes, paths, error) &&
         device_finish(conveyor->side, error);
    free(inputs);
    free(paths);
    return ok;
}

static bool start(struct conveyor *conveyor, struct shipment *shipment, size_t turn,
                  struct error *error)
{
    struct engine *engine = conveyor->engine;
    struct buffer **outputs = &conveyor->outputs[turn % 2];
    size_t *held_rows = &conveyor->output_rows[turn % 2];
    if (!engine_reserve(engine, shipment->rows, error))
        return false;
    if (shipment->rows > *held_rows) {
        buffer_free(*outputs);
        *held_rows = 0;
        if (!buffer_create(outputs, conveyor->side, shipment->rows * output_bytes(engine), error))
            return false;
        *held_rows = shipment->rows;
    }
    struct buffer *usual = engine->outputs;
    engine->outputs = shipment->load.outputs = *outputs;
    bool ok = queue_forward(engine, &shipment->data, 0, shipment->rows, error);
    engine->outputs = usual;
    return ok && device_flush(engine->device, error);
}

static void free_inputs(struct shipment *shipment)
{
    buffer_free(shipment->data.x);
    buffer_free(shipment->data.sequences);
}

bool conveyor_run(struct conveyor *conveyor, const struct sequence *sequences, size_t count,
                  load_taker *take, void *context, const bool *stop, struct error *error)
{
    struct device *device = conveyor->engine->device;
    const struct sequence *end = sequences + count;
    size_t most_rows = choose_load_rows(conveyor->engine);
    struct shipment running = { 0 };
    bool ok = true;
    bool is_last = count == 0;
    for (size_t turn = 0; ok && !is_last && !*stop; turn++) {
        struct shipment next = next_shipment(sequences, end, most_rows);
        sequences += next.load.count;
        is_last = next.rows == 0;
        ok = (is_last || send(conveyor, &next, error)) && device_finish(device, error) &&
             (is_last || start(conveyor, &next, turn, error)) &&
             (turn == 0 || take(context, &running.load, error));
        free_inputs(&running);
        running = next;
    }
    struct error later;
    ok = device_finish(device, ok ? error : &later) && ok;
    free_inputs(&running);
    return ok;
}
