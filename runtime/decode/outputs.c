#include "decode/outputs.h"

#include "decode/running.h"

#include <stdlib.h>

struct handover {
    struct decoding *result;
    struct decoder *decoder;
    const struct predictions *all;
    const struct given_tensor *weights;
    struct text *names; /* of the outputs, for messages */
};

static bool take_load(void *context, const struct load *load, struct error *error)
{
    const struct handover *handover = context;
    const struct predictions *all = handover->all;
    struct device_sequence *sequences = ALLOCATE(struct device_sequence, load->count);
    if (!sequences)
        return fail_memory(error);
    for (size_t i = 0, row = 0; i < load->count; row += sequences[i++].rows) {
        const struct sequence *sequence = &load->sequences[i];
        size_t owner = sequence->owner;
        bool is_batch = all->items[owner].layout.rank > 2;
        sequences[i] =
            (struct device_sequence){ .buffer = load->outputs,
                                      .first_row = row,
                                      .rows = sequence->examples->steps,
                                      .columns = network_output(all->network)->size,
                                      .is_logits = all->gives_logits,
                                      .origin = { text_string(&handover->names[owner]), owner,
                                                  is_batch ? sequence->sample + 1 : 0 },
                                      .weights = handover->weights[owner] };
    }
    bool ok = decode_sequences(handover->result, handover->decoder, sequences, load->count,
                               all->pace, error);
    free(sequences);
    return ok;
}

static bool goes_on(void *context)
{
    const struct handover *handover = context;
    const struct decoding *result = handover->result;
    struct pace *pace = handover->all->pace;
    pace_report(pace, (struct network_progress){ .fraction = (double)result->events /
                                                             (double)result->expected_events,
                                                 .rows = result->events });
    return !pace->interrupted;
}

static bool check_outputs(const struct handover *handover, size_t index, struct error *error)
{
    const struct prediction *prediction = &handover->all->items[index];
    struct text *name = &handover->names[index];
    text_printf(name, "the network's output for %s", prediction->x.name);
    struct given_tensor outputs = { &prediction->layout, text_string(name), NULL };
    handover->result->expected_events += prediction->examples.samples * prediction->examples.steps;
    return name->failed ? fail_memory(error)
                        : check_input_shape(&handover->decoder->request.rules, &outputs,
                                            &handover->weights[index], error);
}

bool decode_outputs(struct decoding *result, struct decoder *decoder, struct predictions *all,
                    const struct given_tensor *weights, struct error *error)
{
    if (all->device != decoder->device || all->f64 != decoder->request.f64)
        return fail_input(
            error, "the decoder and the predictor must share one device handle and one precision");
    if (!all->network->is_sequence)
        return fail_input(error,
                          "decoding needs a network of sequences, which begins 'input steps, N'");
    struct handover handover = { result, decoder, all, weights, ALLOCATE(struct text, all->count) };
    bool ok = handover.names || fail_memory(error);
    for (size_t i = 0; ok && i < all->count; i++)
        ok = check_outputs(&handover, i, error);
    ok = ok && predictions_convey(all, (struct receiver){ take_load, goes_on, &handover }, error);
    for (size_t i = 0; handover.names && i < all->count; i++)
        text_free(&handover.names[i]);
    free(handover.names);
    return ok;
}
