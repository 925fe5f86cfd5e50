#include "nn/source.h"

#include "codegen/layer_functions.h"
#include "codegen/prelude.h"
#include "launch/launch.h"
#include "nn/boltzmann_stages.h"
#include "nn/job.h"
#include "nn/layer.h"
#include "nn/tangents.h"
#include "nn/transposition.h"

#include <stdlib.h>

#define REDUCED_BY_MEMBER 8 /* partial gradients */

static bool has_own_loss_source(const struct engine_request *request)
{
    return request->loss && request->loss != request->network;
}

size_t first_loss_param(const struct engine_request *request)
{
    return has_own_loss_source(request) ? request->network->param_names.count : 0;
}

static const struct layer *layer_at(const struct author *author, size_t number)
{
    return &author->request->network->network.layers.items[number];
}

static const struct value *output_of(const struct network_layout *layout)
{
    return &layout->values.items[layout->values.count - 1];
}

static void add_gather(struct author *author)
{
    const struct geometry *g = author->geometry;
    const struct value *input = &author->layout->values.items[0];
    uint32_t targets = author->request->loss ? output_of(author->layout)->size : 0;
    begin_stage(author, PHASE_FORWARD);
    if (g->style == STYLE_STAGED) {
        size_t at_once = (size_t)(g->group / g->packs) * (size_t)g->target.lanes;
        author->stage.parts =
            (uint32_t)lesser(divide_up(input->size > targets ? input->size : targets, at_once),
                             divide_up((size_t)2 * g->workers, g->blocks));
    }
    define(author, "INPUTS", input->size);
    define(author, "TARGETS", targets);
    define(author, "TARGET", author->layout->targets);
    define_put(author, input, false);
    end_stage(author, "gather");
}

/* The layer that makes value `number`, which is not the input. */
static struct placed_layer place_layer(const struct author *author, size_t number)
{
    const struct network_layout *layout = author->layout;
    const struct value *output = &layout->values.items[number];
    struct placed_layer placed = { layer_at(author, output->first_layer), output - 1, output,
                                   NULL };
    for (size_t i = 0; !placed.parameters && i < layout->parameters.count; i++)
        if (layout->parameters.items[i].layer == output->first_layer)
            placed.parameters = &layout->placements.items[i];
    return placed;
}

static struct unit *unit_of_loss(struct author *author)
{
    return has_own_loss_source(author->request) ? &author->loss_unit : &author->unit;
}

/* A stage that gives the output's delta. */
static void begin_loss_stage(struct author *author)
{
    const struct value *output = output_of(author->layout);
    begin_stage(author, PHASE_FORWARD);
    define_put(author, output, true);
    define(author, "BY_ROW", author->request->loss->loss_by_row);
    define(author, "VALUE", output->lines);
    define(author, "DELTA", output->delta);
    define(author, "TARGET", author->layout->targets);
    define(author, "PARAMS", (int64_t)first_loss_param(author->request));
    share_rows(author, output->size);
}

static void add_loss(struct author *author)
{
    const struct problem *loss = author->request->loss;
    begin_loss_stage(author);
    (loss->loss_by_row ? emit_row_loss : emit_element_loss)(unit_of_loss(author), loss->objective,
                                                            &author->body);
    author->stage.closes = true;
    end_stage(author, "loss");

    begin_stage(author, PHASE_TALLY);
    author->stage.parts = 1;
    end_stage(author, "tally");
}

static void add_tangent_pass(struct author *author)
{
    const struct problem *loss = author->request->loss;
    const struct value *output = output_of(author->layout);
    author->pass = PASS_TANGENT;
    for (size_t i = 1; i < author->layout->values.count; i++) {
        struct placed_layer placed = place_layer(author, i);
        if (!placed.output->has_delta)
            continue;
        write_tangent(author, placed.output);
        class_of(placed.layer)->tangent(author, &placed);
    }
    begin_loss_stage(author);
    define(author, "TANGENT", output->tangent);
    if (loss->loss_by_row)
        emit_row_curvature(unit_of_loss(author), loss->objective, output->size, &author->body);
    else
        emit_element_curvature(unit_of_loss(author), loss->objective, &author->body);
    end_stage(author, "loss_curvature");
    author->pass = PASS_BACKWARD;
}

static void add_reduction(struct author *author)
{
    const struct geometry *g = author->geometry;
    uint32_t side = g->group;
    while (side > g->packs && g->group / side * REDUCED_BY_MEMBER < count_partials(g, g->blocks))
        side /= 2;
    begin_stage(author, PHASE_REDUCE);
    if (g->style != STYLE_VECTOR)
        author->stage.parts = author->layout->weights / (uint32_t)g->target.lanes / side;
    define(author, "SIDE", side);
    end_stage(author, "reduce");
}

static void add_stages(struct author *author)
{
    const struct network_layout *layout = author->layout;
    add_gather(author);
    if (author->request->purpose == PURPOSE_BOLTZMANN) {
        add_machine_stages(author);
        return;
    }
    for (size_t i = 1; i < layout->values.count; i++) {
        struct placed_layer placed = place_layer(author, i);
        class_of(placed.layer)->forward(author, &placed);
    }
    if (!author->request->loss) {
        add_scatter(author, output_of(layout));
        return;
    }
    add_loss(author);
    if (author->request->purpose == PURPOSE_CURVATURE)
        add_tangent_pass(author);
    for (size_t i = layout->values.count - 1; layout->values.items[i].has_delta; i--) {
        struct placed_layer placed = place_layer(author, i);
        if (class_of(placed.layer)->gradient)
            class_of(placed.layer)->gradient(author, &placed);
        if (placed.input->has_delta)
            class_of(placed.layer)->backward(author, &placed);
    }
    if (has_partials(author->geometry))
        add_reduction(author);
}

#define AS_UINT_TEXT(name) "uint " #name "; "
#define AS_REAL_TEXT(name) "real " #name "; "

static void write_common(const struct author *author, struct text *out)
{
    const struct geometry *g = author->geometry;
    const struct engine_request *request = author->request;
    bool is_plain = request->purpose == PURPOSE_PLAIN;
    const struct named_value names[] = {
        { "PACKS", g->packs },
        { "GROUP", g->group },
        { "TILE_ROWS", g->tile_rows },
        { "ON_CHIP", g->style == STYLE_CHIP },
        { "PARTIAL", has_partials(g) },
        { "MATH", g->math },
        { "HAS_F64", g->reads_f64 },
        { "LINES", author->layout->lines },
        { "WORKSPACE", author->workspace },
        { "TAPE_PITCH", author->layout->tape },
        { "WEIGHT_COUNT", author->layout->weights },
        { "PLANES", is_plain ? (size_t)optimizer_planes(request->optimizer) : 0 },
        { "AVERAGES", averages(request) },
        { "CURVATURE", request->purpose == PURPOSE_CURVATURE },
        { "BOLTZMANN", request->purpose == PURPOSE_BOLTZMANN },
        NAMED(MATH_F32) NAMED(MATH_TF32) STORED_TYPES(NAMED)
    };
    add_defines(out, names, COUNT_OF(names));
    text_printf(out, "#define NO_SLOPE %d\n#define SLOPE_HELD %d\n", NO_SLOPE, SLOPE_HELD);
    text_add(out, "typedef struct { " JOB_COUNTS(AS_UINT_TEXT) "} job_counts;\n");
    text_add(out, "typedef struct { " JOB_SETTINGS(AS_REAL_TEXT) "} job_settings;\n");
    add_skeleton(out, "kernels/math/threefry.cl");
    add_template_file(out, "common");
    add_template_file(out, "team");
    add_template_file(out, g->style == STYLE_VECTOR ? "product/vector_tile" : "product/unit");
}

void write_network_source(const struct engine_request *request, const struct geometry *geometry,
                          const struct network_layout *layout, launch_list *launches,
                          size_t *workspace, struct text *out)
{
    struct unit unit = { .graph = &request->network->graph,
                         .target = geometry->target,
                         .prefix = "scree" };
    struct author author = { request, geometry, layout, .unit = unit, .loss_unit = unit };
    author.loss_unit.is_second = true;
    bool is_stack = request->purpose == PURPOSE_BOLTZMANN;
    if (request->loss)
        author.loss_unit.graph = &request->loss->graph;
    if (request->loss && request->purpose == PURPOSE_PLAIN)
        emit_update_rule(&author.unit, request->optimizer, &author.body);
    if (request->loss || is_stack)
        add_template_file(&author.body, "update");
    for (size_t i = 0; i < layout->values.count; i++)
        (is_stack ? write_units : write_value)(&author, &layout->values.items[i]);
    add_stages(&author);
    write_launches(&author, launches);
    *workspace = author.workspace;

    emit_prelude(out, &geometry->target);
    emit_shared_by_both(&author.unit, &author.loss_unit, out);
    write_common(&author, out);
    text_add(out, text_string(&author.body));
    out->failed |=
        author.body.failed || author.unit.graph->failed || author.loss_unit.graph->failed;
    text_free(&author.body);
    free(author.stages.items);
    unit_free(&author.unit);
    unit_free(&author.loss_unit);
}
