/* A batch's kernels, in order. */
#include "decode/running.h"
#include "launch/launch.h"

#include <math.h>
#include <string.h>

#define MAX_OWN_ARGUMENTS 9
#define MAX_SLICE_EVENTS 65536 /* of one sequence, which keeps a launch short */
#define EPSILON 0x1p-126

#define STORED(name) BUFFER_ARGUMENT(batch->decoder->stores[STORE_##name])
#define LAUNCH(kernel, teams, ...)                                                                 \
    launch(batch, kernel, teams, (const struct argument[]){ __VA_ARGS__ },                         \
           COUNT_OF(((const struct argument[]){ __VA_ARGS__ })), error)

static bool launch(const struct batch *batch, enum decode_kernel kernel, size_t teams,
                   const struct argument *own, size_t own_count, struct error *error)
{
    const struct decoder *decoder = batch->decoder;
    struct argument arguments[MAX_SOURCES + MAX_OWN_ARGUMENTS];
    size_t sources = kernel == SURVEY || kernel == RELATE || kernel == EMIT ? decoder->sources : 0;
    for (size_t i = 0; i < sources; i++)
        arguments[i] = BUFFER_ARGUMENT(batch->sources[i]);
    memcpy(arguments + sources, own, own_count * sizeof *own);
    size_t team = kernel == ADVANCE ? decoder->sequence_team : decoder->event_team;
    if (kernel == TRACE)
        team = 1;
    return kernel_launch(decoder->kernels[kernel], arguments, sources + own_count, teams * team,
                         team, error);
}

static bool send(struct decoder *decoder, enum store store, const void *items, size_t bytes,
                 struct error *error)
{
    return reserve_store(decoder, store, bytes, error) &&
           buffer_write(decoder->stores[store], 0, bytes, items, error);
}

bool survey_events(struct batch *batch, const struct pair *places, struct error *error)
{
    struct decoder *decoder = batch->decoder;
    size_t events = batch->events;
    size_t reading_bytes = READING_REALS * real_size(decoder->request.f64);
    return send(decoder, STORE_PLACES, places, events * sizeof *places, error) &&
           reserve_store(decoder, STORE_READINGS, events * reading_bytes, error) &&
           reserve_store(decoder, STORE_VERDICTS, events, error) &&
           LAUNCH(SURVEY, events, STORED(PLACES), STORED(READINGS), STORED(VERDICTS),
                  VALUE_ARGUMENT(batch->job)) &&
           buffer_read(decoder->stores[STORE_VERDICTS], 0, events, batch->verdicts, error);
}

static size_t count_longer(const struct batch *batch, size_t length)
{
    size_t count = 0;
    while (count < batch->count && batch->longest[count].second > length)
        count++;
    return count;
}

static bool prepare(struct batch *batch, size_t slice_rows, struct error *error)
{
    struct decoder *decoder = batch->decoder;
    size_t real = real_size(decoder->request.f64);
    size_t kept = batch->kept_count;
    return send(decoder, STORE_KEPT, batch->kept, kept * sizeof *batch->kept, error) &&
           send(decoder, STORE_SEQUENCES, batch->longest, batch->count * sizeof *batch->longest,
                error) &&
           reserve_store(decoder, STORE_SHARES, batch->count * WEIGHT_REALS * real, error) &&
           reserve_store(decoder, STORE_EMISSIONS, slice_rows * batch->states * real, error) &&
           reserve_store(decoder, STORE_SAVED, batch->count * batch->states * real, error) &&
           reserve_store(decoder, STORE_POINTERS, kept * batch->states, error) &&
           reserve_store(decoder, STORE_GAINS, kept * real, error) &&
           reserve_store(decoder, STORE_PATH, kept * sizeof(uint32_t), error);
}

/* The sums that join one sequence's end to the next one's start go unread. */
static bool sum_moves(const struct batch *batch, struct error *error)
{
    return LAUNCH(RELATE, batch->kept_count - 1, STORED(PLACES), STORED(READINGS), STORED(KEPT),
                  STORED(WEIGHTS), VALUE_ARGUMENT(batch->job)) &&
           LAUNCH(TOTAL, count_longer(batch, 1), STORED(SEQUENCES), STORED(WEIGHTS),
                  STORED(SHARES));
}

static bool advance_slice(const struct batch *batch, size_t active, struct error *error)
{
    const struct decoder_request *request = &batch->decoder->request;
    double slip = log(request->rules.slip + EPSILON);
    float narrow_slip = (float)slip;
    return LAUNCH(EMIT, active * batch->job.slice, STORED(PLACES), STORED(READINGS), STORED(KEPT),
                  STORED(SEQUENCES), STORED(SHARES), STORED(WEIGHTS), STORED(EMISSIONS),
                  VALUE_ARGUMENT(batch->job)) &&
           LAUNCH(ADVANCE, active, STORED(SEQUENCES), STORED(WEIGHTS), STORED(EMISSIONS),
                  STORED(SAVED), STORED(POINTERS), STORED(GAINS), STORED(PATH),
                  VALUE_ARGUMENT(batch->job),
                  request->f64 ? VALUE_ARGUMENT(slip) : VALUE_ARGUMENT(narrow_slip)) &&
           device_finish(batch->decoder->device, error);
}

static void report(const struct batch *batch, const struct decoding *so_far, struct pace *pace)
{
    size_t done = 0;
    for (size_t i = 0; i < batch->count; i++)
        done += lesser(batch->longest[i].second, batch->job.begin);
    double rows = (double)so_far->events + (double)done;
    double all = fmax((double)so_far->expected_events, (double)(so_far->events + batch->events));
    pace_report(pace, (struct network_progress){ .fraction = rows / all, .rows = (uint64_t)rows });
}

static bool trace_back(struct batch *batch, struct error *error)
{
    batch->job.slice = MAX_SLICE_EVENTS;
    for (size_t i = divide_up(batch->longest[0].second - 1, MAX_SLICE_EVENTS); i-- > 0;) {
        batch->job.begin = (uint32_t)(i * MAX_SLICE_EVENTS);
        if (!LAUNCH(TRACE, count_longer(batch, batch->job.begin + 1), STORED(SEQUENCES),
                    STORED(POINTERS), STORED(PATH), VALUE_ARGUMENT(batch->job)))
            return false;
    }
    return true;
}

bool search_paths(struct batch *batch, const struct decoding *so_far, struct pace *pace,
                  struct error *error)
{
    const struct decoder_request *request = &batch->decoder->request;
    struct decode_job *job = &batch->job;
    size_t longest = batch->longest[0].second;
    size_t row_bytes = batch->states * real_size(request->f64);
    size_t slice_rows =
        lesser(batch->count + (request->slice_bytes / row_bytes), batch->count * longest);
    if (!prepare(batch, slice_rows, error) || (job->auto_transitions && !sum_moves(batch, error)))
        return false;
    job->begin = 0;
    for (size_t active = 0; (active = count_longer(batch, job->begin)); job->begin += job->slice) {
        report(batch, so_far, pace);
        if (pace->interrupted)
            return true;
        job->slice =
            (uint32_t)lesser(lesser(slice_rows / active, longest - job->begin), MAX_SLICE_EVENTS);
        if (!advance_slice(batch, active, error))
            return false;
    }
    return trace_back(batch, error);
}
