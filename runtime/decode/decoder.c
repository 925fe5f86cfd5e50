/* Chooses a decoder's form, builds its kernels and keeps its buffers. */
#include "codegen/prelude.h"
#include "decode/running.h"
#include "launch/launch.h"

#include <math.h>
#include <stdlib.h>

#define GPU_EVENT_TEAM 64
#define GPU_SEQUENCE_TEAM 256
#define SPARE_LOCAL_BYTES 1024
#define GPU_BATCH_BYTES ((size_t)1 << 30)
#define GPU_SLICE_BYTES ((size_t)64 << 20)

/* For each core. A slice's emissions stay in the last cache between two kernels. */
#define CPU_BATCH_BYTES ((size_t)128 << 20)
#define CPU_SLICE_BYTES ((size_t)2 << 20)

static bool fits_teams(const struct device_info *info, bool f64)
{
    size_t states = (size_t)1 << (2 * MAX_K);
    size_t folds = states / 3 * (real_size(f64) + sizeof(uint16_t));
    size_t local_bytes = states * real_size(f64) + folds + SPARE_LOCAL_BYTES;
    return info->max_group_size >= GPU_SEQUENCE_TEAM && info->local_bytes >= local_bytes;
}

static void choose_sizes(struct decoder *decoder)
{
    const struct device_info *info = device_describe(decoder->device);
    struct decoder_request *request = &decoder->request;
    bool is_cpu = info->kind == DEVICE_CPU;
    bool as_cpu = request->form == FORM_OF_DEVICE ? is_cpu : request->form == FORM_OF_CPU;
    bool in_teams = !as_cpu && fits_teams(info, request->f64);
    decoder->event_team = in_teams ? GPU_EVENT_TEAM : 1;
    decoder->sequence_team = in_teams ? GPU_SEQUENCE_TEAM : 1;
    decoder->sources = as_cpu ? MAX_SOURCES : 1;

    size_t cores = info->compute_units ? info->compute_units : 1;
    size_t room = lesser(info->max_buffer_bytes / 2, info->memory_bytes / 8);
    if (!request->batch_bytes)
        request->batch_bytes = lesser(is_cpu ? cores * CPU_BATCH_BYTES : GPU_BATCH_BYTES, room);
    if (!request->slice_bytes)
        request->slice_bytes = lesser(is_cpu ? cores * CPU_SLICE_BYTES : GPU_SLICE_BYTES, room);
}

/* A CPU reads each tensor in place, so one launch must reach several buffers. */
static void add_sources(struct text *source, size_t count)
{
    text_add(source, "#define SOURCES global const real *source0");
    for (size_t i = 1; i < count; i++)
        text_printf(source, ", global const real *source%zu", i);
    text_add(source, "\n#define SOURCE(number) (");
    for (size_t i = 1; i < count; i++)
        text_printf(source, "(number) == %zu ? source%zu : ", i, i);
    text_add(source, "source0)\n");
}

#define AS_UINT_TEXT(name) "uint " #name "; "

static void write_source(struct text *source, const struct decoder *decoder,
                         const struct target *target)
{
    static const char *const routines[] = { "scree_exp", "scree_log" };
    const struct named_value names[] = { { "EVENT_TEAM", decoder->event_team },
                                         { "SEQUENCE_TEAM", decoder->sequence_team },
                                         NAMED(MAX_K) VERDICTS(NAMED) };
    emit_prelude(source, target);
    emit_routines(source, routines, COUNT_OF(routines));
    add_defines(source, names, COUNT_OF(names));
    text_printf(source, "#define GREATEST_INPUT REAL(0x1p%d)\n", ilogb(GREATEST_INPUT));
    text_add(source, "typedef struct { " DECODE_JOB(AS_UINT_TEXT) "} decode_job;\n");
    add_sources(source, decoder->sources);
    add_skeleton(source, "kernels/decode/common.cl");
    add_skeleton(source, "kernels/decode/events.cl");
    add_skeleton(source, "kernels/decode/viterbi.cl");
}

static bool build(struct decoder *decoder, struct error *error)
{
    static const char *const names[DECODE_KERNEL_COUNT] = {
        [SURVEY] = "survey", [RELATE] = "relate",   [TOTAL] = "total",
        [EMIT] = "emit",     [ADVANCE] = "advance", [TRACE] = "trace"
    };
    struct target target;
    struct text source = { 0 };
    if (!choose_target(&target, decoder->device, decoder->request.f64, 0, error))
        return false;
    if (decoder->sequence_team > 1)
        target.lanes = 1;
    else if (decoder->request.lanes)
        target.lanes = decoder->request.lanes;
    write_source(&source, decoder, &target);
    bool ok = build_source(&decoder->program, decoder->device, &target, &source, error);
    for (size_t i = 0; ok && i < DECODE_KERNEL_COUNT; i++)
        ok = program_kernel(&decoder->kernels[i], decoder->program, names[i], error);
    return ok;
}

/* A kernel that needs many registers may take fewer work-items than its device does. */
static bool rebuild_if_teams_are_too_large(struct decoder *decoder, struct error *error)
{
    bool fit = kernel_max_group_size(decoder->kernels[ADVANCE]) >= decoder->sequence_team;
    for (size_t i = SURVEY; i <= EMIT; i++)
        fit &= kernel_max_group_size(decoder->kernels[i]) >= decoder->event_team;
    if (fit)
        return true;
    program_free(decoder->program);
    decoder->program = NULL;
    decoder->event_team = decoder->sequence_team = 1;
    return build(decoder, error);
}

bool decoder_create(struct decoder **out, struct device *device,
                    const struct decoder_request *request, struct error *error)
{
    *out = NULL;
    struct decoder *decoder = ALLOCATE(struct decoder, 1);
    if (!decoder)
        return fail_memory(error);
    decoder->device = device;
    decoder->request = *request;
    choose_sizes(decoder);
    if (!build(decoder, error) || !rebuild_if_teams_are_too_large(decoder, error)) {
        decoder_free(decoder);
        return false;
    }
    *out = decoder;
    return true;
}

bool reserve_store(struct decoder *decoder, enum store store, size_t bytes, struct error *error)
{
    if (decoder->stores[store] && bytes <= decoder->store_bytes[store])
        return true;
    buffer_free(decoder->stores[store]);
    decoder->store_bytes[store] = bytes;
    return buffer_create(&decoder->stores[store], decoder->device, bytes, error);
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < STORE_COUNT; i++)
        buffer_free(decoder->stores[i]);
    program_free(decoder->program);
    free(decoder);
}
