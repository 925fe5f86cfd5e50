/* Plans an engine, builds its kernels and makes its buffers. */
#include "launch/launch.h"
#include "nn/curvature.h"
#include "nn/layer.h"
#include "nn/running.h"
#include "nn/source.h"

#include <stdio.h>
#include <stdlib.h>

#define LEAST_GPU_GROUP 256
#define LEAST_GPU_LOCAL_BYTES 32768

static bool try_style(struct engine *engine, enum style style, uint32_t squads, struct error *error)
{
    network_layout_free(&engine->layout);
    return geometry_begin(&engine->geometry, engine->device, &engine->request, style, squads,
                          error) &&
           network_layout_make(&engine->layout, &engine->request, &engine->geometry, error);
}

static bool may_go_on_chip(const struct engine_request *request)
{
    const struct network *network = &request->network->network;
    for (size_t i = 0; i < network->layers.count; i++)
        if (class_of(&network->layers.items[i])->off_chip)
            return false;
    return !request->layer_by_layer && !request->keeps_lines;
}

static bool choose_style(struct engine *engine, struct error *error)
{
    const struct device_info *info = device_describe(engine->device);
    bool as_cpu = engine->request.kernels == KERNELS_OF_DEVICE
                      ? info->kind == DEVICE_CPU
                      : engine->request.kernels == KERNELS_OF_CPU;
    if (as_cpu || info->max_group_size < LEAST_GPU_GROUP ||
        info->local_bytes < LEAST_GPU_LOCAL_BYTES)
        return try_style(engine, STYLE_VECTOR, 0, error);
    for (uint32_t squads = 4; squads <= 8 && may_go_on_chip(&engine->request); squads *= 2) {
        if (!try_style(engine, STYLE_CHIP, squads, error))
            return false;
        if (fits_on_chip(&engine->layout, &engine->geometry))
            return true;
    }
    return try_style(engine, STYLE_STAGED, 0, error);
}

static bool check_constants(const struct engine_request *request, struct error *error)
{
    const struct network *network = &request->network->network;
    for (size_t i = 0; i < network->layers.count; i++)
        if (!problem_fits_float(request->network, network->layers.items[i].activation, error))
            return false;
    if (!request->loss || problem_fits_float(request->loss, request->loss->objective, error))
        return true;
    if (request->loss != request->network)
        error->span = (struct span){ 0, 0 }; /* which would be taken for a place in the network */
    return false;
}

static bool build(struct engine *engine, struct error *error)
{
    struct text source = { 0 };
    write_network_source(&engine->request, &engine->geometry, &engine->layout, &engine->launches,
                         &engine->workspace_reals, &source);
    bool ok = source.failed ? fail_memory(error)
                            : program_build_flushing(&engine->program, engine->device,
                                                     text_string(&source), error);
    text_free(&source);
    for (size_t i = 0; ok && i < engine->launches.count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, LAUNCH_NAME, i);
        ok = program_kernel(&engine->launches.items[i].kernel, engine->program, name, error);
    }
    return ok && (!averages(&engine->request) ||
                  program_kernel(&engine->apply, engine->program, "apply", error));
}

static bool upload_all_params(struct engine *engine, struct error *error)
{
    const struct engine_request *request = &engine->request;
    const struct problem *last = request->loss ? request->loss : request->network;
    size_t first = first_loss_param(request);
    size_t count = last->param_names.count;
    return buffer_create(&engine->params, engine->device, (first + count) * real_size(request->f64),
                         error) &&
           buffer_write_reals(engine->params, request->f64, 0, first, request->network->params,
                              error) &&
           buffer_write_reals(engine->params, request->f64, first, count, last->params, error);
}

static bool create_training_buffers(struct engine *engine, struct error *error)
{
    const struct geometry *g = &engine->geometry;
    size_t real = real_size(g->target.f64);
    size_t plane = engine->layout.weights * real;
    size_t partials = has_partials(g) ? count_partials(g, g->blocks) : 0;
    for (int i = 1; i <= optimizer_planes(engine->request.optimizer); i++)
        if (!create_cleared(&engine->planes[i], engine->device, plane, error))
            return false;
    return create_cleared(&engine->partials, engine->device, partials * plane, error) &&
           buffer_create(&engine->outputs, engine->device, real * 2 * MAX_QUEUED_STEPS, error);
}

static size_t count_tallies(const struct engine *engine, uint32_t blocks)
{
    for (size_t i = 0; i < engine->launches.count; i++) {
        const struct launch *launch = &engine->launches.items[i];
        if (launch->tallies)
            return launch->revisits ? count_partials(&engine->geometry, blocks)
                                    : divide_up(blocks, launch->span) * launch->parts;
    }
    return 0;
}

bool engine_reserve(struct engine *engine, size_t rows, struct error *error)
{
    if (rows <= engine->capacity)
        return true;
    if (rows > INT32_MAX)
        return fail_input(error, "a batch of %zu rows is too large: the limit is %d", rows,
                          INT32_MAX);
    const struct geometry *g = &engine->geometry;
    const struct network_layout *layout = &engine->layout;
    size_t real = real_size(g->target.f64);
    uint32_t blocks = (uint32_t)divide_up(rows, g->block);
    size_t homed = g->style == STYLE_CHIP ? 0 : count_homed_blocks(g, blocks);
    buffer_free(engine->slots);
    buffer_free(engine->workspace);
    buffer_free(engine->tallies);
    engine->slots = engine->workspace = engine->tallies = NULL;
    engine->capacity = 0;
    if (!create_cleared(&engine->slots, engine->device, homed * g->block * layout->lines * real,
                        error) ||
        !create_cleared(&engine->workspace, engine->device,
                        (engine->workspace_reals + rows * layout->tape) * real, error)) {
        error_hint(error, "that is for one batch's activations, so try %s",
                   engine->request.batch_rows ? "a smaller batch" : "shorter sequences");
        return false;
    }
    if (!buffer_create(&engine->tallies, engine->device,
                       count_tallies(engine, blocks) * pack_bytes(g), error))
        return false;
    engine->capacity = rows;
    return true;
}

/* For a curvature, the weights are followed by the direction and then by the flag that halts it. */
static bool create_buffers(struct engine *engine, struct error *error)
{
    const struct engine_request *request = &engine->request;
    size_t bytes = engine->layout.weights * real_size(request->f64);
    size_t extra = request->purpose == PURPOSE_CURVATURE ? bytes + real_size(request->f64)
                   : averages(request)                   ? bytes
                                                         : 0;
    if (request->ranks)
        engine->staged = allocate(engine->layout.weights + 1, real_size(request->f64));
    if (request->ranks && !engine->staged)
        return fail_memory(error);
    bool has_sum = request->purpose != PURPOSE_PLAIN;
    if (!create_cleared(&engine->planes[0], engine->device, bytes + extra, error)) {
        error_hint(error, "that is for the weights, so try a smaller network or another device");
        return false;
    }
    return upload_all_params(engine, error) &&
           (!has_sum || create_cleared(&engine->planes[PLANE_SUM], engine->device, bytes, error)) &&
           (!(request->loss || has_sum) ||
            engine_reserve(engine, engine->geometry.batch_rows, error)) &&
           (!request->loss || create_training_buffers(engine, error));
}

static bool plan_and_build(struct engine *engine, struct error *error)
{
    if (!choose_style(engine, error))
        return false;
    geometry_finish(&engine->geometry, &engine->request, &engine->layout);
    /* A reduction covers all the weights, and a machine changes only its own. */
    if (engine->request.purpose == PURPOSE_BOLTZMANN)
        engine->geometry.gradient_span = engine->geometry.blocks;
    return build(engine, error);
}

/* A kernel that needs many registers may take fewer work-items than its device does. */
static bool rebuild_if_groups_are_too_large(struct engine *engine, struct error *error)
{
    bool fit = true;
    for (size_t i = 0; i < engine->launches.count; i++)
        fit &= kernel_max_group_size(engine->launches.items[i].kernel) >= engine->geometry.group;
    if (fit)
        return true;
    program_free(engine->program);
    engine->program = NULL;
    engine->launches.count = 0;
    engine->request.kernels = KERNELS_OF_CPU;
    return plan_and_build(engine, error);
}

static bool prepare(struct engine *engine, struct error *error)
{
    const struct engine_request *request = &engine->request;
    if (request->batch_rows > INT32_MAX)
        return fail_input(error, "a batch of %zu rows is too large: the limit is %d",
                          request->batch_rows, INT32_MAX);
    return (request->f64 || check_constants(request, error)) && plan_and_build(engine, error) &&
           rebuild_if_groups_are_too_large(engine, error) && create_buffers(engine, error);
}

bool engine_create(struct engine **out, struct device *device, const struct engine_request *request,
                   struct error *error)
{
    *out = NULL;
    struct engine *engine = ALLOCATE(struct engine, 1);
    if (!engine)
        return fail_memory(error);
    engine->device = device;
    engine->request = *request;
    engine->request.keeps_lines |= request->purpose != PURPOSE_PLAIN;
    engine->request.keeps_lines |= request->loss && is_recurrent(&request->network->network);
    if (!prepare(engine, error)) {
        engine_free(engine);
        return false;
    }
    *out = engine;
    return true;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    struct buffer *buffers[] = { engine->planes[0], engine->planes[1], engine->planes[2],
                                 engine->slots,     engine->partials,  engine->tallies,
                                 engine->params,    engine->outputs,   engine->workspace };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    program_free(engine->program);
    free(engine->staged);
    free(engine->launches.items);
    network_layout_free(&engine->layout);
    free(engine);
}

enum math_mode engine_math(const struct engine *engine)
{
    return engine->geometry.math;
}
