#include "train/predict.h"

#include "nn/predicting.h"
#include "optim/launch.h"
#include "support/clock.h"

#include <stdlib.h>

enum { SLICE_BYTES = 1 << 24, FIRST_SLICE_ROWS = 256 };

bool prediction_lay_out(struct prediction *prediction, struct error *error)
{
    const struct network *network = prediction->network;
    const struct examples *examples = &prediction->examples;
    if (!examples_from_inputs(&prediction->examples, network, &prediction->x, error))
        return false;
    const struct row_shape *output = network_output(network);
    size_t shape[2 + COUNT_OF(output->extent)];
    size_t rank = 0;
    if (!network->is_sequence || examples->x->rank > 2)
        shape[rank++] = examples->samples;
    if (network->is_sequence)
        shape[rank++] = examples->steps;
    for (int i = 0; i < output->rank; i++)
        shape[rank++] = output->extent[i];
    prediction->layout = (struct tensor){ .type = prediction->f64 ? ELEMENT_F64 : ELEMENT_F32 };
    return tensor_set_shape(&prediction->layout, rank, shape, "the output", error);
}

static void warn_of_slice(struct prediction *prediction, size_t first, size_t rows, void *out)
{
    const struct given_tensor *x = &prediction->x;
    size_t width = prediction->network->input.size;
    if (!prediction->warned_of_scale && prediction->trained_on != INPUTS_OTHER) {
        enum input_scale given = input_scale_of(x->tensor, first * width, rows * width);
        prediction->warned_of_scale =
            warn_of_input_scale(prediction->warnings, x->name, given, NULL, prediction->trained_on);
    }
    size_t size = network_output(prediction->network)->size;
    struct tensor outputs = { prediction->layout.type, 2, { rows, size }, rows * size, out };
    if (!prediction->warned_of_outputs)
        prediction->warned_of_outputs = warn_of_nonfinite_outputs(
            prediction->warnings, &prediction->examples, x->name, &outputs, first);
}

static bool run_slice(struct prediction *prediction, size_t first, size_t rows, void *out,
                      struct error *error)
{
    const struct given_tensor *x = &prediction->x;
    size_t width = prediction->network->input.size;
    if (!check_finite_rows(&prediction->examples, x, first, rows, prediction->f64, error) ||
        !engine_predict(prediction->engine, &prediction->examples, first, rows, out, error))
        return false;
    warn_of_slice(prediction, first, rows, out);
    tensor_file_drop_pages(x->file, x->tensor, first * width, rows * width);
    return !prediction->warnings->failed || fail_memory(error);
}

bool prediction_run(struct prediction *prediction, void *out, struct tensor_writer *writer,
                    struct pace *pace, struct error *error)
{
    const struct network *network = prediction->network;
    size_t rows = prediction->examples.samples * prediction->examples.steps;
    size_t row_bytes = network_output(network)->size * element_bytes(prediction->layout.type);
    size_t input_bytes = network->input.size * element_bytes(prediction->x.tensor->type);
    size_t most = 1 + SLICE_BYTES / (row_bytes + input_bytes);
    char *buffer = out ? NULL : allocate(lesser(rows, most), row_bytes);
    bool ok = out || buffer || fail_memory(error);

    size_t count = lesser(most, FIRST_SLICE_ROWS);
    for (size_t first = 0; ok && first < rows;) {
        pace_report(pace, (struct network_progress){ .fraction = (double)first / (double)rows,
                                                     .rows = first });
        if (pace->interrupted)
            break;
        double began = clock_seconds();
        char *outputs = out ? (char *)out + first * row_bytes : buffer;
        count = lesser(rows - first, count);
        ok = run_slice(prediction, first, count, outputs, error) &&
             (!writer || tensor_writer_add(writer, outputs, count * row_bytes, error));
        first += count;
        count = next_slice(count, clock_seconds() - began, most);
    }
    free(buffer);
    return ok;
}
