#include "api/predictor.h"
#include "decode/outputs.h"

#include <stdio.h>
#include <stdlib.h>

struct scree_decoder {
    struct decoder *decoder;
};

struct scree_decoding {
    struct decoding result;
    scree_decoded_sequence *sequences;
    scree_decoding_summary summary;
};

/* What messages call a tensor that has no file. */
struct role {
    char text[40];
};

scree_status scree_decoder_create(scree_decoder **out, scree_device *device,
                                  const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct decoder_request request = { .rules = settings.decoding,
                                       .f64 = settings.search.precision == PRECISION_F64 };
    struct error cause;
    *out = ALLOCATE(scree_decoder, 1);
    if (*out ? decoder_create(&(*out)->decoder, device->device, &request, &cause)
             : fail_memory(&cause))
        return SCREE_OK;
    scree_decoder_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

void scree_decoder_free(scree_decoder *decoder)
{
    if (decoder)
        decoder_free(decoder->decoder);
    free(decoder);
}

static struct given_tensor name_tensor(const scree_tensor *tensor, const char *array, size_t index,
                                       struct role *role)
{
    (void)snprintf(role->text, sizeof role->text, "%s[%zu]", array, index);
    return given_tensor(tensor, role->text);
}

struct call {
    struct decoder *decoder;
    scree_predictor *predictor; /* NULL if the inputs are the posteriors */
    scree_tensor *const *inputs, *const *transitions;
    size_t count;
};

static bool decode_predicted(struct decoding *result, const struct call *call,
                             const struct given_tensor *weights, struct pace *pace,
                             struct error *error)
{
    struct predictions all;
    bool ok = predictor_begin(&all, call->predictor, call->inputs, call->count, pace, error) &&
              decode_outputs(result, call->decoder, &all, weights, error);
    predictor_end(&all, call->predictor);
    return ok;
}

static bool decode(struct decoding *result, const struct call *call, struct pace *pace,
                   struct error *error)
{
    size_t count = call->count;
    struct given_tensor *given = allocate(count, 2 * sizeof *given);
    struct role *roles = allocate(count, 2 * sizeof *roles);
    bool ok = (given && roles) || fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        given[i] = name_tensor(call->inputs[i], call->predictor ? "x" : "posteriors", i, &roles[i]);
        if (call->transitions)
            given[count + i] =
                name_tensor(call->transitions[i], "transitions", i, &roles[count + i]);
        ok = call->inputs[i] || fail_input(error, "%s is NULL", roles[i].text);
    }
    ok = ok && (call->predictor ? decode_predicted(result, call, given + count, pace, error)
                                : decode_tensors(result, call->decoder, given, given + count, count,
                                                 pace, error));
    free(given);
    free(roles);
    return ok;
}

static bool summarise(scree_decoding *decoding, bool is_interrupted, struct error *error)
{
    const struct decoding *result = &decoding->result;
    decoding->sequences = ALLOCATE(scree_decoded_sequence, result->sequences.count);
    if (!decoding->sequences)
        return fail_memory(error);
    for (size_t i = 0; i < result->sequences.count; i++) {
        const struct decoded_sequence *sequence = &result->sequences.items[i];
        decoding->sequences[i] = (scree_decoded_sequence){ .input = sequence->input,
                                                           .event_count = sequence->events,
                                                           .kept = sequence->kept,
                                                           .path_length = sequence->length,
                                                           .path = sequence->path,
                                                           .score = sequence->score,
                                                           .bases = sequence->bases };
    }
    decoding->summary = (scree_decoding_summary){ .sequence_count = result->sequences.count,
                                                  .is_interrupted = is_interrupted,
                                                  .warnings = text_string(&result->warnings) };
    return true;
}

static scree_status answer(scree_decoding **out, struct call call, const scree_options *options,
                           scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct pace pace = options_pace(&settings);
    struct error cause;
    *out = ALLOCATE(scree_decoding, 1);
    if (*out ? decode(&(*out)->result, &call, &pace, &cause) &&
                   summarise(*out, pace.interrupted, &cause)
             : fail_memory(&cause))
        return SCREE_OK;
    scree_decoding_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

scree_status scree_decode(scree_decoding **out, scree_decoder *decoder,
                          scree_tensor *const *posteriors, scree_tensor *const *transitions,
                          size_t count, const scree_options *options, scree_error **error)
{
    return answer(out, (struct call){ decoder->decoder, NULL, posteriors, transitions, count },
                  options, error);
}

scree_status scree_decode_outputs(scree_decoding **out, scree_decoder *decoder,
                                  scree_predictor *predictor, scree_tensor *const *xs,
                                  scree_tensor *const *transitions, size_t count,
                                  const scree_options *options, scree_error **error)
{
    return answer(out, (struct call){ decoder->decoder, predictor, xs, transitions, count },
                  options, error);
}

const scree_decoding_summary *scree_decoding_describe(const scree_decoding *decoding)
{
    return &decoding->summary;
}

const scree_decoded_sequence *scree_decoding_sequence(const scree_decoding *decoding, size_t index)
{
    return index < decoding->summary.sequence_count ? &decoding->sequences[index] : NULL;
}

void scree_decoding_free(scree_decoding *decoding)
{
    if (!decoding)
        return;
    decoding_free(&decoding->result);
    free(decoding->sequences);
    free(decoding);
}
