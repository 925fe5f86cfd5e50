/* Cuts sequences on a device into batches, and gathers each batch's answers. */
#include "decode/running.h"
#include "launch/launch.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_SLICE_EVENTS 8 /* of each sequence, or saving its scores would cost too much */

static size_t source_of(const struct batch *batch, const struct buffer *buffer)
{
    size_t source = 0;
    while (source < batch->source_count && batch->sources[source] != buffer)
        source++;
    return source;
}

/* Takes as many of the first `count` sequences as fit, and at least one. */
static bool fill(struct batch *batch, size_t count, struct error *error)
{
    const struct decoder_request *request = &batch->decoder->request;
    const struct device_sequence *first = batch->sequences;
    batch->job = (struct decode_job){ .log = request->rules.log || batch->sequences->is_logits,
                                      .logits = batch->sequences->is_logits,
                                      .drop_junk = request->rules.drop_junk,
                                      .auto_transitions = request->rules.auto_transitions };
    if (!find_k(&batch->job.k, &request->rules, first->columns, first->origin.name, error))
        return false;
    batch->states = (size_t)1 << (2 * batch->job.k);
    size_t row_bytes = first->columns * real_size(request->f64);
    size_t most_events = lesser(request->batch_bytes / row_bytes, INT32_MAX);
    size_t most = lesser(count, 1 + (request->slice_bytes / row_bytes / LEAST_SLICE_EVENTS));
    for (const struct device_sequence *next = first; batch->count < most; next++) {
        size_t source = source_of(batch, next->buffer);
        if (next->rows > INT32_MAX || next->first_row > INT32_MAX)
            return fail_input(error, "%s has too many rows: the limit is %d", next->origin.name,
                              INT32_MAX);
        if (next > first && (next->columns != first->columns || source == batch->decoder->sources ||
                             batch->events + next->rows > most_events))
            break;
        batch->sources[source] = next->buffer;
        batch->source_count += source == batch->source_count;
        batch->events += next->rows;
        batch->count++;
    }
    return true;
}

static bool survey(struct batch *batch, struct error *error)
{
    struct pair *places = ALLOCATE(struct pair, batch->events);
    if (!places)
        return fail_memory(error);
    struct pair *place = places;
    for (size_t i = 0; i < batch->count; i++) {
        const struct device_sequence *sequence = &batch->sequences[i];
        uint32_t source = (uint32_t)source_of(batch, sequence->buffer);
        for (size_t row = 0; row < sequence->rows; row++)
            *place++ = (struct pair){ source, (uint32_t)(sequence->first_row + row) };
    }
    bool ok = survey_events(batch, places, error);
    free(places);
    return ok;
}

static int longer_first(const void *left, const void *right)
{
    const struct pair *a = left;
    const struct pair *b = right;
    return (a->second < b->second) - (a->second > b->second);
}

static bool list_kept(struct batch *batch, struct text *warnings, struct error *error)
{
    uint32_t event = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct device_sequence *sequence = &batch->sequences[i];
        size_t first = batch->kept_count;
        warn_of_events(warnings, sequence, batch->verdicts + event);
        for (size_t row = 0; row < sequence->rows; row++, event++) {
            enum verdict verdict = batch->verdicts[event];
            if (verdict > EVENT_JUNK)
                return fail_event(batch->decoder, sequence, row, verdict, error);
            if (verdict != EVENT_JUNK)
                batch->kept[batch->kept_count++] = event;
        }
        batch->spans[i] = (struct pair){ (uint32_t)first, (uint32_t)(batch->kept_count - first) };
    }
    memcpy(batch->longest, batch->spans, batch->count * sizeof *batch->spans);
    qsort(batch->longest, batch->count, sizeof *batch->longest, longer_first);
    return true;
}

static bool send_weights(const struct batch *batch, struct text *warnings, struct error *error)
{
    struct decoder *decoder = batch->decoder;
    bool f64 = decoder->request.f64;
    size_t count = batch->kept_count * WEIGHT_REALS;
    if (!reserve_store(decoder, STORE_WEIGHTS, count * real_size(f64), error))
        return false;
    if (batch->job.auto_transitions)
        return true;
    double *weights = ALLOCATE(double, count);
    bool ok = weights || fail_memory(error);
    for (size_t i = 0; ok && i < batch->count; i++)
        if (batch->sequences[i].weights.tensor)
            ok = read_weights(weights + ((size_t)batch->spans[i].first * WEIGHT_REALS),
                              &batch->sequences[i], batch->spans[i].second, warnings, error);
    ok = ok && buffer_write_reals(decoder->stores[STORE_WEIGHTS], f64, 0, count, weights, error);
    free(weights);
    return ok;
}

/* The fewest last letters of `state` that its overlap with `previous` leaves new. */
static uint32_t count_new_letters(uint32_t previous, uint32_t state, uint32_t k)
{
    uint32_t count = 0;
    while ((previous & ((1U << (2 * (k - count))) - 1)) != state >> (2 * count))
        count++;
    return count;
}

/* NULL if memory ran out. */
static char *spell_bases(const uint32_t *path, size_t length, uint32_t k)
{
    char *bases = allocate(length + 1, k);
    char *end = bases;
    for (size_t t = 0; bases && t < length; t++)
        for (uint32_t n = t ? count_new_letters(path[t - 1], path[t], k) : k; n-- > 0;)
            *end++ = "ACGT"[(path[t] >> (2 * n)) & 3];
    return bases;
}

static void decoded_sequence_free(struct decoded_sequence *sequence)
{
    free(sequence->kept);
    free(sequence->path);
    free(sequence->bases);
}

static bool append(struct decoding *result, const struct batch *batch, size_t number,
                   const uint8_t *verdicts, const uint32_t *path, const double *gains)
{
    const struct device_sequence *sequence = &batch->sequences[number];
    struct pair span = batch->spans[number];
    struct decoded_sequence decoded = {
        .input = sequence->origin.input,
        .events = sequence->rows,
        .length = span.second,
        .kept = ALLOCATE(bool, sequence->rows),
        .path = ALLOCATE(uint32_t, span.second),
        .bases = spell_bases(path + span.first, span.second, batch->job.k),
    };
    bool ok = decoded.kept && decoded.path && decoded.bases;
    for (size_t row = 0; ok && row < decoded.events; row++)
        decoded.kept[row] = verdicts[row] != EVENT_JUNK;
    for (size_t t = 0; ok && t < decoded.length; t++) {
        decoded.path[t] = path[span.first + t];
        decoded.score += gains[span.first + t];
    }
    if (!ok || !LIST_PUSH(&result->sequences, decoded)) {
        decoded_sequence_free(&decoded);
        return false;
    }
    result->events += decoded.events;
    return true;
}

static bool gather(struct decoding *result, const struct batch *batch, struct error *error)
{
    const struct decoder *decoder = batch->decoder;
    size_t count = batch->kept_count;
    uint32_t *path = ALLOCATE(uint32_t, count);
    double *gains = ALLOCATE(double, count);
    bool ok = (path && gains) || fail_memory(error);
    if (ok && count > 0)
        ok = buffer_read(decoder->stores[STORE_PATH], 0, count * sizeof *path, path, error) &&
             buffer_read_reals(decoder->stores[STORE_GAINS], decoder->request.f64, 0, count, gains,
                               error);
    const uint8_t *verdicts = batch->verdicts;
    for (size_t i = 0; ok && i < batch->count; verdicts += batch->sequences[i++].rows)
        ok = append(result, batch, i, verdicts, path, gains) || fail_memory(error);
    free(path);
    free(gains);
    return ok;
}

static bool decode_batch(struct decoding *result, struct batch *batch, struct pace *pace,
                         struct error *error)
{
    batch->verdicts = ALLOCATE(uint8_t, batch->events);
    batch->kept = ALLOCATE(uint32_t, batch->events);
    batch->spans = ALLOCATE(struct pair, batch->count);
    batch->longest = ALLOCATE(struct pair, batch->count);
    bool ok = ((batch->verdicts && batch->kept && batch->spans && batch->longest) ||
               fail_memory(error)) &&
              survey(batch, error) && list_kept(batch, &result->warnings, error) &&
              send_weights(batch, &result->warnings, error) &&
              (batch->kept_count == 0 || search_paths(batch, result, pace, error)) &&
              (pace->interrupted || gather(result, batch, error));
    free(batch->verdicts);
    free(batch->kept);
    free(batch->spans);
    free(batch->longest);
    return ok;
}

bool decode_sequences(struct decoding *result, struct decoder *decoder,
                      const struct device_sequence *sequences, size_t count, struct pace *pace,
                      struct error *error)
{
    bool ok = true;
    for (size_t done = 0; ok && done < count && !pace->interrupted;) {
        struct batch batch = { .decoder = decoder, .sequences = sequences + done };
        ok = fill(&batch, count - done, error) && decode_batch(result, &batch, pace, error);
        done += batch.count;
    }
    /* Even after a failure, kernels may be reading what the caller is about to free. */
    struct error unheeded;
    return device_finish(decoder->device, ok ? error : &unheeded) && ok &&
           (!result->warnings.failed || fail_memory(error));
}

void decoding_free(struct decoding *result)
{
    for (size_t i = 0; i < result->sequences.count; i++)
        decoded_sequence_free(&result->sequences.items[i]);
    free(result->sequences.items);
    text_free(&result->warnings);
    *result = (struct decoding){ 0 };
}
