#include "train/predict.h"

#include "launch/launch.h"
#include "nn/layer.h"
#include "nn/predicting.h"
#include "support/clock.h"

#include <stdlib.h>

enum { SLICE_BYTES = 1 << 24, FIRST_SLICE_ROWS = 256 };

/* The outputs come in order, so one file at a time is open. */
struct delivery {
    struct predictions *all;
    size_t current; /* the first prediction that is not complete */
    struct tensor_writer *writer;
    char *slice; /* for outputs that go only to a file */
    size_t row_bytes, slice_rows;
    size_t rows_done, rows;
};

static bool lay_out(const struct predictions *all, struct prediction *prediction,
                    struct error *error)
{
    const struct network *network = all->network;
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
    prediction->layout = (struct tensor){ .type = all->f64 ? ELEMENT_F64 : ELEMENT_F32 };
    return tensor_set_shape(&prediction->layout, rank, shape, "the output", error);
}

bool predictions_lay_out(struct predictions *all, struct error *error)
{
    for (size_t i = 0; i < all->count; i++)
        if (!lay_out(all, &all->items[i], error))
            return false;
    return true;
}

static size_t rows_of(const struct prediction *prediction)
{
    return prediction->examples.samples * prediction->examples.steps;
}

static bool check_inputs(const struct predictions *all, struct prediction *prediction, size_t first,
                         size_t rows, struct error *error)
{
    const struct given_tensor *x = &prediction->x;
    size_t width = all->network->input.size;
    if (!check_finite_rows(&prediction->examples, x, first, rows, all->f64, error))
        return false;
    if (!prediction->warned_of_scale && all->trained_on != INPUTS_OTHER) {
        enum input_scale given = input_scale_of(x->tensor, first * width, rows * width);
        prediction->warned_of_scale =
            warn_of_input_scale(all->warnings, x->name, given, NULL, all->trained_on);
    }
    return !all->warnings->failed || fail_memory(error);
}

bool predictions_convey(struct predictions *all, struct receiver receiver, struct error *error)
{
    LIST(struct sequence) sequences = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++) {
        struct prediction *prediction = &all->items[i];
        const struct examples *examples = &prediction->examples;
        if (examples->steps == 0)
            continue;
        ok = check_inputs(all, prediction, 0, rows_of(prediction), error);
        for (size_t sample = 0; ok && sample < examples->samples; sample++)
            ok = LIST_PUSH(&sequences, (struct sequence){ examples, sample, i }) ||
                 fail_memory(error);
    }
    ok = ok && conveyor_run(all->conveyor, sequences.items, sequences.count, receiver, error);
    free(sequences.items);
    return ok;
}

static bool open_current(struct delivery *delivery, struct error *error)
{
    const struct prediction *prediction = &delivery->all->items[delivery->current];
    return delivery->writer || !prediction->path ||
           tensor_writer_open(&delivery->writer, prediction->path, &prediction->layout, error);
}

static bool complete_before(struct delivery *delivery, size_t index, struct error *error)
{
    for (; delivery->current < index; delivery->current++) {
        if (!open_current(delivery, error) ||
            (delivery->writer && !tensor_writer_commit(delivery->writer, error)))
            return false;
        tensor_writer_free(delivery->writer);
        delivery->writer = NULL;
    }
    return index == delivery->all->count || open_current(delivery, error);
}

static char *place_for(const struct delivery *delivery, size_t first_row)
{
    char *out = delivery->all->items[delivery->current].out;
    return out ? out + first_row * delivery->row_bytes : delivery->slice;
}

/* For rows of the current prediction, which have been put in their place. */
static bool deliver(struct delivery *delivery, size_t first, size_t rows, struct error *error)
{
    const struct predictions *all = delivery->all;
    struct prediction *prediction = &all->items[delivery->current];
    const struct given_tensor *x = &prediction->x;
    size_t width = all->network->input.size;
    size_t size = network_output(all->network)->size;
    struct tensor outputs = {
        prediction->layout.type, 2, { rows, size }, rows * size, place_for(delivery, first)
    };
    if (!prediction->warned_of_outputs)
        prediction->warned_of_outputs = warn_of_nonfinite_outputs(
            all->warnings, &prediction->examples, x->name, &outputs, first);
    tensor_file_drop_pages(x->file, x->tensor, first * width, rows * width);
    delivery->rows_done += rows;
    return (!all->warnings->failed || fail_memory(error)) &&
           (!delivery->writer ||
            tensor_writer_add(delivery->writer, outputs.data, rows * delivery->row_bytes, error)) &&
           (first + rows < rows_of(prediction) ||
            complete_before(delivery, delivery->current + 1, error));
}

static bool goes_on(void *context)
{
    const struct delivery *delivery = context;
    struct pace *pace = delivery->all->pace;
    if (delivery->rows_done < delivery->rows)
        pace_report(pace, (struct network_progress){ .fraction = (double)delivery->rows_done /
                                                                 (double)delivery->rows,
                                                     .rows = delivery->rows_done });
    return !pace->interrupted;
}

static bool take_load(void *context, const struct load *load, struct error *error)
{
    struct delivery *delivery = context;
    const struct sequence *end = load->sequences + load->count;
    size_t offset = 0;
    for (const struct sequence *next = load->sequences; next < end;) {
        /* A tensor's sequences follow each other, here and in its outputs. */
        size_t owner = next->owner;
        size_t first = next->sample * next->examples->steps;
        size_t rows = 0;
        for (; next < end && next->owner == owner; next++)
            rows += next->examples->steps;
        if (!complete_before(delivery, owner, error))
            return false;
        for (size_t done = 0; done < rows; done += delivery->slice_rows) {
            size_t count = lesser(rows - done, delivery->slice_rows);
            size_t bytes = count * delivery->row_bytes;
            if (!unloader_read(load->unloader, load->outputs, offset, bytes,
                               place_for(delivery, first + done), error) ||
                !deliver(delivery, first + done, count, error))
                return false;
            offset += bytes;
        }
    }
    return true;
}

static bool run_slices(struct delivery *delivery, struct error *error)
{
    const struct predictions *all = delivery->all;
    struct prediction *prediction = &all->items[delivery->current];
    size_t input_bytes = all->network->input.size * element_bytes(prediction->x.tensor->type);
    size_t most = 1 + SLICE_BYTES / (delivery->row_bytes + input_bytes);
    size_t count = lesser(most, FIRST_SLICE_ROWS);
    for (size_t first = 0; first < rows_of(prediction) && goes_on(delivery);) {
        double began = clock_seconds();
        count = lesser(rows_of(prediction) - first, count);
        if (!check_inputs(all, prediction, first, count, error) ||
            !engine_predict(all->engine, &prediction->examples, first, count,
                            place_for(delivery, first), error) ||
            !deliver(delivery, first, count, error))
            return false;
        first += count;
        count = next_slice(count, clock_seconds() - began, most);
    }
    return true;
}

static bool run_all(struct delivery *delivery, struct error *error)
{
    struct predictions *all = delivery->all;
    if (is_recurrent(all->network))
        return complete_before(delivery, 0, error) &&
               predictions_convey(all, (struct receiver){ take_load, goes_on, delivery }, error);
    for (size_t i = 0; i < all->count && !all->pace->interrupted; i++)
        if (!complete_before(delivery, i, error) || !run_slices(delivery, error))
            return false;
    return true;
}

bool predictions_run(struct predictions *all, struct error *error)
{
    struct delivery delivery = { all, .row_bytes = network_output(all->network)->size *
                                                   real_size(all->f64) };
    delivery.slice_rows = 1 + SLICE_BYTES / delivery.row_bytes;
    size_t staged_rows = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct prediction *prediction = &all->items[i];
        delivery.rows += rows_of(prediction);
        if (!prediction->out)
            staged_rows += rows_of(prediction);
    }
    delivery.slice = allocate(lesser(staged_rows, delivery.slice_rows), delivery.row_bytes);
    bool ok = (delivery.slice || fail_memory(error)) && run_all(&delivery, error) &&
              (all->pace->interrupted || complete_before(&delivery, all->count, error));
    tensor_writer_free(delivery.writer);
    free(delivery.slice);
    return ok;
}
