#include "nn/predicting.h"

#include "launch/launch.h"
#include "nn/running.h"

bool engine_reserve_outputs(struct engine *engine, size_t rows, struct error *error)
{
    if (rows <= engine->output_capacity)
        return engine_reserve(engine, rows, error);
    size_t reals = rows * network_output(&engine->request.network->network)->size;
    buffer_free(engine->outputs);
    bool ok = buffer_create(&engine->outputs, engine->device,
                            reals * real_size(engine->request.f64), error);
    engine->output_capacity = ok ? rows : 0;
    return ok && engine_reserve(engine, rows, error);
}

bool engine_predict(struct engine *engine, const struct examples *examples, size_t first_row,
                    size_t rows, void *out, struct error *error)
{
    const struct network *network = &engine->request.network->network;
    size_t inputs = network->input.size;
    size_t out_bytes = network_output(network)->size * real_size(engine->request.f64);
    size_t batch = engine->geometry.batch_rows;
    bool ok = engine_reserve_outputs(engine, lesser(batch, rows), error);
    for (size_t done = 0; ok && done < rows; done += batch) {
        size_t count = lesser(batch, rows - done);
        struct tensor x = tensor_piece(examples->x, (first_row + done) * inputs, count * inputs);
        struct examples part = { &x, .x_scale = examples->x_scale, .samples = count, .steps = 1 };
        struct resident *data = NULL;
        ok = resident_create(&data, engine, &part, error) &&
             queue_forward(engine, data, 0, count, error) &&
             buffer_read(engine->outputs, 0, count * out_bytes, (char *)out + done * out_bytes,
                         error);
        resident_free(data);
    }
    return ok;
}
