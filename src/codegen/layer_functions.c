#include "codegen/layer_functions.h"

#include "codegen/function.h"
#include "codegen/pipeline.h"
#include "ir/derive.h"

static const struct destination returned = { .statement = "return " };

static void write_function(struct function *function, const char *head, const struct frame *frame,
                           struct text *out)
{
    function_finish(function, NULL);
    text_printf(out, "INLINE %s\n{\n", head);
    function_emit(function, frame, NULL, out);
    text_add(out, "}\n\n");
    function_free(function);
}

static const struct frame element_frame = { .inputs = { "(&y)", "params", "(&t)" }, .indent = 1 };

static void write_with_slope(struct unit *unit, node_id value, const char *head, struct text *out)
{
    struct function function = { .unit = unit };
    value = shape_objective(unit->graph, value, &unit->target);
    node_id y = node_input(unit->graph, INPUT_VARIABLES, 1);
    function_add_array(&function, derive_gradient(unit->graph, value, y), "slope");
    function_add(&function, value, returned);
    write_function(&function, head, &element_frame, out);
}

void emit_activation(struct unit *unit, node_id value, struct text *out)
{
    write_with_slope(unit, value,
                     "vreal OWN(activation)(vreal y, global const real *params, vreal *slope)",
                     out);
}

void emit_element_loss(struct unit *unit, node_id value, struct text *out)
{
    write_with_slope(
        unit, value,
        "vreal OWN(element)(vreal y, vreal t, global const real *params, vreal *slope)", out);
}

static void write_row(struct unit *unit, node_id array, node_id value, struct text *out)
{
    static const struct frame frame = { .inputs = { "y", "params", "t" },
                                        .symbols = { [SYMBOL_COLUMNS] = "columns" },
                                        .stride = "LINE_STEP",
                                        .sharing = SHARING_TEAM,
                                        .indent = 1 };
    struct function function = { .unit = unit };
    function_add(&function, array, (struct destination){ .array = "out" });
    function_add(&function, value, returned);
    write_function(&function,
                   "vreal OWN(row)(SLOT const vreal *y, SLOT const vreal *t, "
                   "global const real *params,\n    SLOT vreal *out, int columns, crew team, "
                   "const context *c, uint pack, vreal factor)",
                   &frame, out);
}

void emit_row_map(struct unit *unit, node_id array, struct text *out)
{
    write_row(unit, array, node_const(unit->graph, 0), out);
}

void emit_row_loss(struct unit *unit, node_id value, struct text *out)
{
    value = shape_objective(unit->graph, value, &unit->target);
    node_id y = node_input(unit->graph, INPUT_VARIABLES, 0);
    write_row(unit, derive_gradient(unit->graph, value, y), value, out);
}

void emit_element_curvature(struct unit *unit, node_id value, struct text *out)
{
    struct graph *graph = unit->graph;
    struct function function = { .unit = unit };
    node_id y = node_input(graph, INPUT_VARIABLES, 1);
    node_id slope = derive_gradient(graph, shape_objective(graph, value, &unit->target), y);
    function_add_array(&function, derive_tangent(graph, slope, y, node_const(graph, 0)), "second");
    write_function(&function,
                   "void OWN(element)(vreal y, vreal t, global const real *params, vreal *second)",
                   &element_frame, out);
}

void emit_row_curvature(struct unit *unit, node_id value, uint32_t columns, struct text *out)
{
    struct graph *graph = unit->graph;
    node_id y = node_input(graph, INPUT_VARIABLES, 0);
    node_id gradient = derive_gradient(graph, shape_objective(graph, value, &unit->target), y);
    emit_row_map(
        unit, derive_along(graph, gradient, y, node_input(graph, INPUT_TARGETS, 0), columns), out);
}

void emit_update_rule(struct unit *unit, enum optimizer optimizer, struct text *out)
{
    static char *const inputs[UPDATE_INPUTS] = { "weight", "first", "second", "gradient" };
    static char *const settings[UPDATE_SETTINGS] = { "settings.rate", "settings.momentum",
                                                     "settings.correction" };
    static const struct frame frame = { .element_names = { inputs, settings },
                                        .named = { UPDATE_INPUTS, UPDATE_SETTINGS },
                                        .indent = 1 };
    struct function function = { .unit = unit };
    node_id state[3] = { 0 };
    build_update_rule(unit->graph, optimizer, state);
    for (int plane = 0; plane <= optimizer_planes(optimizer); plane++)
        function_add(&function, state[plane],
                     (struct destination){ .array = "state", .element = (uint32_t)plane });
    write_function(&function,
                   "void update_rule(vreal weight, vreal first, vreal second, vreal gradient,\n"
                   "    job_settings settings, vreal *state)",
                   &frame, out);
}
