#include "nn/conveyor.h"

#include "launch/launch.h"
#include "nn/running.h"

#include <stdlib.h>

#define CPU_LOAD_BYTES ((size_t)128 << 20) /* for each core */
#define GPU_LOAD_BYTES ((size_t)4 << 30)
#define MEMORY_SHARE 8

/* A buffer that is kept, since making one takes as long as a small load. */
struct store {
    struct buffer *buffer;
    size_t bytes;
};

/* Loads take turns at two of these. */
struct berth {
    struct store inputs, paths, outputs;
};

struct path {
    uint32_t first_row, length;
};

struct conveyor {
    struct engine *engine;
    struct device *side; /* whose queue carries the transfers */
    struct unloader *unloader;
    struct berth berths[2];
    LIST(char) inputs;
    LIST(struct path) paths;
};

struct shipment {
    struct load load;
    size_t rows;
};

bool conveyor_create(struct conveyor **out, struct engine *engine, struct error *error)
{
    *out = ALLOCATE(struct conveyor, 1);
    if (!*out)
        return fail_memory(error);
    (*out)->engine = engine;
    if (device_open_beside(&(*out)->side, engine->device, error) &&
        unloader_create(&(*out)->unloader, (*out)->side, error))
        return true;
    conveyor_free(*out);
    *out = NULL;
    return false;
}

void conveyor_free(struct conveyor *conveyor)
{
    if (!conveyor)
        return;
    for (size_t i = 0; i < COUNT_OF(conveyor->berths); i++) {
        buffer_free(conveyor->berths[i].inputs.buffer);
        buffer_free(conveyor->berths[i].paths.buffer);
        buffer_free(conveyor->berths[i].outputs.buffer);
    }
    free(conveyor->inputs.items);
    free(conveyor->paths.items);
    unloader_free(conveyor->unloader);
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
    bytes = lesser(bytes, lesser(info->memory_bytes / MEMORY_SHARE, info->max_buffer_bytes / 2));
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

static int longest_first(const void *first, const void *second)
{
    const struct path *a = first;
    const struct path *b = second;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return a->first_row < b->first_row ? -1 : 1;
}

static bool make_room(struct conveyor *conveyor, struct store *store, size_t bytes,
                      struct error *error)
{
    if (bytes <= store->bytes)
        return true;
    buffer_free(store->buffer);
    bool ok = buffer_create(&store->buffer, conveyor->side, bytes, error);
    store->bytes = ok ? bytes : 0;
    if (!ok)
        error_hint(error, "a sequence is never split, so try shorter ones");
    return ok;
}

static bool fill(struct conveyor *conveyor, struct store *store, const void *from, size_t bytes,
                 struct error *error)
{
    return make_room(conveyor, store, bytes, error) &&
           buffer_write(store->buffer, 0, bytes, from, error);
}

static bool send(struct conveyor *conveyor, const struct shipment *shipment, struct berth *berth,
                 struct error *error)
{
    const struct load *load = &shipment->load;
    bool f64 = conveyor->engine->request.f64;
    size_t width = conveyor->engine->request.network->network.input.size;
    size_t row_bytes = width * real_size(f64);
    if (!reserve((void *)&conveyor->inputs.items, &conveyor->inputs.capacity,
                 shipment->rows * row_bytes, 1) ||
        !reserve((void *)&conveyor->paths.items, &conveyor->paths.capacity, load->count,
                 sizeof(struct path)))
        return fail_memory(error);
    struct path *paths = conveyor->paths.items;
    for (size_t i = 0, row = 0; i < load->count; row += load->sequences[i++].examples->steps) {
        paths[i] = (struct path){ (uint32_t)row, (uint32_t)load->sequences[i].examples->steps };
        copy_inputs(&load->sequences[i], width, f64, conveyor->inputs.items + row * row_bytes);
    }
    qsort(paths, load->count, sizeof *paths, longest_first);
    /* A write may return before the other queue can see it. */
    return fill(conveyor, &berth->inputs, conveyor->inputs.items, shipment->rows * row_bytes,
                error) &&
           fill(conveyor, &berth->paths, paths, load->count * sizeof *paths, error) &&
           device_finish(conveyor->side, error);
}

static bool start(struct conveyor *conveyor, struct shipment *shipment, struct berth *berth,
                  struct error *error)
{
    struct engine *engine = conveyor->engine;
    if (!engine_reserve(engine, shipment->rows, error) ||
        !make_room(conveyor, &berth->outputs, shipment->rows * output_bytes(engine), error))
        return false;
    struct resident data = { .x = berth->inputs.buffer,
                             .sequences = berth->paths.buffer,
                             .job = { .samples = (uint32_t)shipment->rows,
                                      .steps = 1,
                                      .sequences = (uint32_t)shipment->load.count,
                                      .x_type = engine->request.f64 ? STORED_F64 : STORED_F32 },
                             .settings.x_scale = 1 };
    shipment->load.unloader = conveyor->unloader;
    struct buffer *usual = engine->outputs;
    engine->outputs = shipment->load.outputs = berth->outputs.buffer;
    bool ok = queue_forward(engine, &data, 0, shipment->rows, error);
    engine->outputs = usual;
    return ok && device_flush(engine->device, error);
}

bool conveyor_run(struct conveyor *conveyor, const struct sequence *sequences, size_t count,
                  struct receiver receiver, struct error *error)
{
    struct device *device = conveyor->engine->device;
    const struct sequence *end = sequences + count;
    size_t most_rows = choose_load_rows(conveyor->engine);
    struct shipment running = { 0 };
    bool ok = true;
    for (size_t turn = 0; ok && (turn == 0 || running.rows > 0); turn++) {
        struct berth *berth = &conveyor->berths[turn % 2];
        struct shipment next = next_shipment(sequences, end, most_rows);
        sequences += next.load.count;
        ok =
            (next.rows == 0 || send(conveyor, &next, berth, error)) && device_finish(device, error);
        if (ok && next.rows > 0 && !receiver.goes_on(receiver.context))
            next.rows = 0;
        ok = ok && (next.rows == 0 || start(conveyor, &next, berth, error)) &&
             (turn == 0 || receiver.take(receiver.context, &running.load, error));
        running = next;
    }
    struct error later;
    return device_finish(device, ok ? error : &later) && ok;
}
