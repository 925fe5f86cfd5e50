/* Takes the host's tensors to the device, a load at a time. */
#include "decode/running.h"
#include "launch/launch.h"

#include <stdlib.h>

#define PIECE_ELEMENTS (1 << 20)

/* Whole sequences, one after another in a tensor. */
struct run {
    const struct given_tensor *input;
    size_t first, count; /* of its elements */
    size_t first_sequence, sequences;
    struct buffer *lent; /* NULL if it is copied */
};

/* What is on the device at once. All its sequences have the same columns. */
struct load {
    struct decoder *decoder;
    LIST(struct run) runs;
    LIST(struct device_sequence) sequences;
    size_t elements;
};

static enum element_type real_type(const struct decoder *decoder)
{
    return decoder->request.f64 ? ELEMENT_F64 : ELEMENT_F32;
}

static bool can_lend(const struct decoder *decoder, const struct tensor *tensor)
{
    return decoder->sources > 1 && tensor->type == real_type(decoder);
}

static const void *start_of(const struct run *run)
{
    const struct tensor *tensor = run->input->tensor;
    return (const char *)tensor->data + (run->first * element_bytes(tensor->type));
}

static bool copy_run(const struct decoder *decoder, const struct run *run, size_t offset,
                     struct error *error)
{
    struct buffer *buffer = decoder->stores[STORE_INPUT];
    const struct tensor *tensor = run->input->tensor;
    size_t real = real_size(decoder->request.f64);
    if (tensor->type == real_type(decoder))
        return buffer_write(buffer, offset * real, run->count * real, start_of(run), error);
    void *staged = allocate(lesser(run->count, PIECE_ELEMENTS), real);
    bool ok = staged || fail_memory(error);
    for (size_t done = 0; ok && done < run->count; done += PIECE_ELEMENTS) {
        size_t count = lesser(run->count - done, PIECE_ELEMENTS);
        tensor_copy(tensor, run->first + done, count, real_type(decoder), staged);
        ok = buffer_write(buffer, (offset + done) * real, count * real, staged, error);
    }
    free(staged);
    return ok;
}

static bool send_runs(struct load *load, struct error *error)
{
    struct decoder *decoder = load->decoder;
    size_t real = real_size(decoder->request.f64);
    size_t copied = 0;
    for (size_t i = 0; i < load->runs.count; i++)
        if (!can_lend(decoder, load->runs.items[i].input->tensor))
            copied += load->runs.items[i].count;
    if (!reserve_store(decoder, STORE_INPUT, copied * real, error))
        return false;
    copied = 0;
    for (size_t i = 0; i < load->runs.count; i++) {
        struct run *run = &load->runs.items[i];
        bool lends = can_lend(decoder, run->input->tensor);
        if (lends
                ? !buffer_lend(&run->lent, decoder->device, start_of(run), run->count * real, error)
                : !copy_run(decoder, run, copied, error))
            return false;
        for (size_t n = 0; n < run->sequences; n++) {
            struct device_sequence *sequence = &load->sequences.items[run->first_sequence + n];
            sequence->buffer = lends ? run->lent : decoder->stores[STORE_INPUT];
            sequence->first_row = (lends ? 0 : copied / sequence->columns) + (n * sequence->rows);
        }
        copied += lends ? 0 : run->count;
    }
    return true;
}

/* Leaves the load empty. */
static bool decode_load(struct decoding *result, struct load *load, struct pace *pace,
                        struct error *error)
{
    bool ok = send_runs(load, error);
    if (!ok &&
        load->elements > load->decoder->request.batch_bytes / real_size(load->decoder->request.f64))
        error_hint(error, "a sequence is never split, so try shorter ones");
    ok = ok && decode_sequences(result, load->decoder, load->sequences.items, load->sequences.count,
                                pace, error);
    for (size_t i = 0; i < load->runs.count; i++) {
        const struct run *run = &load->runs.items[i];
        buffer_free(run->lent);
        if (run->input->file)
            tensor_file_drop_pages(run->input->file, run->input->tensor, run->first, run->count);
    }
    load->runs.count = load->sequences.count = load->elements = 0;
    return ok;
}

static bool has_room(const struct load *load, const struct device_sequence *next)
{
    const struct decoder_request *request = &load->decoder->request;
    size_t elements = load->elements + (next->rows * next->columns);
    return load->sequences.count == 0 ||
           (next->columns == load->sequences.items[0].columns &&
            elements <= request->batch_bytes / real_size(request->f64));
}

/* False if memory ran out. */
static bool add_sequence(struct load *load, const struct given_tensor *input, size_t index,
                         const struct device_sequence *sequence)
{
    size_t elements = sequence->rows * sequence->columns;
    if ((index == 0 || load->runs.count == 0) &&
        !LIST_PUSH(&load->runs, (struct run){ .input = input,
                                              .first = index * elements,
                                              .first_sequence = load->sequences.count }))
        return false;
    struct run *run = &load->runs.items[load->runs.count - 1];
    run->count += elements;
    run->sequences++;
    load->elements += elements;
    return LIST_PUSH(&load->sequences, *sequence);
}

static bool add_input(struct decoding *result, struct load *load, const struct given_tensor *input,
                      struct device_sequence sequence, struct pace *pace, struct error *error)
{
    const struct tensor *tensor = input->tensor;
    sequence.rows = tensor->shape[tensor->rank - 2];
    sequence.columns = tensor->shape[tensor->rank - 1];
    for (size_t i = 0; i < (tensor->rank > 2 ? tensor->shape[0] : 1) && !pace->interrupted; i++) {
        sequence.origin.number = tensor->rank > 2 ? i + 1 : 0;
        if (!has_room(load, &sequence) && !decode_load(result, load, pace, error))
            return false;
        if (!add_sequence(load, input, i, &sequence))
            return fail_memory(error);
    }
    return true;
}

bool decode_tensors(struct decoding *result, struct decoder *decoder,
                    const struct given_tensor *inputs, const struct given_tensor *weights,
                    size_t count, struct pace *pace, struct error *error)
{
    result->expected_events = result->events;
    for (size_t i = 0; i < count; i++) {
        const struct tensor *tensor = inputs[i].tensor;
        if (!check_input_shape(&decoder->request.rules, &inputs[i], weights ? &weights[i] : NULL,
                               error))
            return false;
        result->expected_events += tensor->count / tensor->shape[tensor->rank - 1];
    }
    struct load load = { .decoder = decoder };
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct device_sequence sequence = { .origin = { inputs[i].name, i, 0 } };
        if (weights)
            sequence.weights = weights[i];
        ok = add_input(result, &load, &inputs[i], sequence, pace, error);
    }
    ok = ok && (pace->interrupted || decode_load(result, &load, pace, error));
    free(load.runs.items);
    free(load.sequences.items);
    return ok;
}
