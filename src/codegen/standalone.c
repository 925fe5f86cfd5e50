#include "codegen/standalone.h"

#include "codegen/function.h"
#include "codegen/header.h"
#include "codegen/pipeline.h"
#include "codegen/spelling.h"
#include "ir/derive.h"
#include "ir/transform.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_NAMED 64
#define MAX_PRIVATE_COPY 16 /* A larger problem's kernel works in global memory. */
#define MAX_WRITTEN_OUT_HESSIAN 8
#define FIND_ROW                                                                                   \
    "    const size_t row = get_global_id(0);\n    if (row >= rows)\n        return;\n\n"

struct author {
    struct problem *problem;
    struct unit unit;
    const char *name, *real;
    struct frame frame;
    char *names[INPUT_COUNT][MAX_NAMED];
    struct text declarations; /* of those names */
    struct text body;
    node_id value, gradient;
};

static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at > 127 || !(isalnum((unsigned char)*at) || (*at == '_' && at > name)))
            return false;
    return true;
}

/* No word that OpenCL reserves ends in an underscore. */
static void name_element(struct author *a, enum input input, size_t position, const char *name)
{
    if (position >= MAX_NAMED || !is_plain_name(name))
        return;
    struct text spelled = { 0 };
    text_printf(&spelled, "%s_", name);
    a->unit.graph->failed |= spelled.failed;
    a->names[input][position] = spelled.bytes;
    text_printf(&a->declarations, "    const %s %s = %s[%zu];\n", a->real, text_string(&spelled),
                a->frame.inputs[input], position);
}

static void name_elements(struct author *a)
{
    const struct problem *problem = a->problem;
    for (size_t i = 0; problem->goal != GOAL_LOSS && i < problem->variables.count; i++)
        if (problem->variables.items[i].rank == 0)
            name_element(a, INPUT_VARIABLES, problem->variables.items[i].offset,
                         problem->variables.items[i].name);
    for (size_t i = 0; i < problem->param_names.count; i++)
        name_element(a, INPUT_PARAMS, i, problem->param_names.items[i]);
    for (int input = 0; input < INPUT_COUNT; input++) {
        a->frame.element_names[input] = a->names[input];
        a->frame.named[input] = MAX_NAMED;
    }
}

/* Ends a function whose signature has been written. */
static void write_block(struct author *a, const struct function *function, const char *opening)
{
    struct text lines = { 0 };
    text_printf(&lines, "%s%s", opening, text_string(&a->declarations));
    text_add(&a->body, "{\n");
    function_emit(function, &a->frame, text_string(&lines), &a->body);
    text_add(&a->body, "}\n\n");
    a->body.failed |= lines.failed;
    text_free(&lines);
}

static void write_value(struct author *a)
{
    struct function function = { .unit = &a->unit };
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    text_printf(&a->body, "%s %s_value(const %s *x, const %s *params)\n", a->real, a->name, a->real,
                a->real);
    write_block(a, &function, "");
    function_free(&function);
}

static void write_batch_call(struct author *a)
{
    uint32_t n = a->problem->variable_count;
    size_t params = a->problem->param_names.count;
    text_printf(&a->body,
                "{\n" FIND_ROW "    %s point[%u], slope[%u];\n"
                "    for (int i = 0; i < %u; i++)\n        point[i] = x[row * %u + i];\n",
                a->real, n, n, n, n);
    if (params)
        text_printf(&a->body,
                    "    %s settings[%zu];\n"
                    "    for (int i = 0; i < %zu; i++)\n        settings[i] = params[i];\n",
                    a->real, params, params);
    text_printf(
        &a->body,
        "    value[row] = %s_gradient(point, %s, slope);\n"
        "    for (int i = 0; i < %u; i++)\n        gradient[row * %u + i] = slope[i];\n}\n\n",
        a->name, params ? "settings" : "0", n, n);
}

static void write_batch_in_place(struct author *a, struct function *gradient)
{
    uint32_t n = a->problem->variable_count;
    struct text opening = { 0 };
    text_printf(&opening, FIND_ROW "    x += row * %u;\n    gradient += row * %u;\n", n, n);
    gradient->destinations.items[gradient->destinations.count - 1].statement = "value[row] = ";
    write_block(a, gradient, text_string(&opening));
    a->body.failed |= opening.failed;
    text_free(&opening);
}

static void write_gradient_and_batch(struct author *a)
{
    const char *real = a->real;
    struct function function = { .unit = &a->unit };
    function_add_array(&function, a->gradient, "gradient");
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    text_printf(&a->body, "%s %s_gradient(const %s *x, const %s *params, %s *gradient)\n", real,
                a->name, real, real, real);
    write_block(a, &function, "");

    text_printf(&a->body,
                "kernel void %s_batch(global const %s *x, global const %s *params,\n"
                "    global %s *value, global %s *gradient, uint rows)\n",
                a->name, real, real, real, real);
    if (a->problem->variable_count <= MAX_PRIVATE_COPY &&
        a->problem->param_names.count <= MAX_PRIVATE_COPY)
        write_batch_call(a);
    else if (!a->unit.graph->failed)
        write_batch_in_place(a, &function);
    function_free(&function);
}

static void write_hessian_signature(struct author *a)
{
    text_printf(&a->body,
                "%s %s_hessian(const %s *x, const %s *params, %s *gradient, %s *hessian)\n",
                a->real, a->name, a->real, a->real, a->real, a->real);
}

static void write_hessian_by_entry(struct author *a, const node_id *slopes)
{
    struct graph *graph = a->unit.graph;
    uint32_t n = a->problem->variable_count;
    struct function function = { .unit = &a->unit };
    function_add_array(&function, a->gradient, "gradient");
    for (uint32_t i = 0; i < n * n; i++) {
        uint32_t row = i / n < i % n ? i / n : i % n;
        uint32_t other = i / n + i % n - row;
        node_id column = node_const(graph, other);
        function_add(&function, derive_tangent(graph, slopes[row], a->problem->input, column),
                     (struct destination){ .array = "hessian", .element = i });
    }
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    write_hessian_signature(a);
    write_block(a, &function, "");
    function_free(&function);
}

static void write_hessian_by_row(struct author *a)
{
    struct graph *graph = a->unit.graph;
    uint32_t n = a->problem->variable_count;
    node_id direction = node_symbol(graph, SYMBOL_DIRECTION);
    struct function function = { .unit = &a->unit };
    function_add_array(&function, derive_tangent(graph, a->gradient, a->problem->input, direction),
                       "row");
    function_finish(&function, NULL);
    text_printf(&a->body,
                "static void %s_hessian_row(const %s *x, const %s *params, int which, %s *row)\n",
                a->name, a->real, a->real, a->real);
    write_block(a, &function, "");
    function_free(&function);

    write_hessian_signature(a);
    text_printf(&a->body,
                "{\n    for (int i = 0; i < %u; i++)\n"
                "        %s_hessian_row(x, params, i, hessian + (size_t)i * %u);\n"
                "    return %s_gradient(x, params, gradient);\n}\n\n",
                n, a->name, n, a->name);
}

static void write_hessian(struct author *a)
{
    node_id slopes[MAX_WRITTEN_OUT_HESSIAN];
    if (a->problem->variable_count <= MAX_WRITTEN_OUT_HESSIAN &&
        array_elements(a->unit.graph, a->gradient, slopes))
        write_hessian_by_entry(a, slopes);
    else
        write_hessian_by_row(a);
}

static void write_refusal(struct author *a, char comparison, uint32_t limit)
{
    text_printf(&a->body,
                "    if (columns %c %u) {\n"
                "        for (size_t at = first; at < first + columns; at++)\n"
                "            dy[at] = NAN;\n        loss[row] = NAN;\n        return;\n    }\n",
                comparison, limit);
}

static void write_row_call(struct author *a)
{
    uint32_t least = a->problem->minimum_columns;
    if (least > 1)
        write_refusal(a, '<', least);
    if (a->problem->maximum_columns)
        write_refusal(a, '>', a->problem->maximum_columns);
    text_printf(&a->body,
                "    loss[row] = %s%s_row(y + first, t + first, params, dy + first, columns);\n",
                least > 1 ? "" : "columns == 0 ? NAN\n        : ", a->name);
}

static void write_element_calls(struct author *a)
{
    text_printf(&a->body,
                "    %s total = 0;\n    for (size_t at = first; at < first + columns; at++)\n"
                "        total += %s_element(y + at, t + at, params, dy + at);\n"
                "    loss[row] = total;\n",
                a->real, a->name);
}

static void write_loss(struct author *a)
{
    const char *real = a->real;
    struct function function = { .unit = &a->unit };
    function_add_array(&function, a->gradient, "dy");
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    bool by_row = a->problem->loss_by_row;
    text_printf(&a->body,
                "static %s %s_%s(global const %s *y, global const %s *t,\n"
                "    global const %s *params, global %s *dy%s)\n",
                real, a->name, by_row ? "row" : "element", real, real, real, real,
                by_row ? ", int columns" : "");
    write_block(a, &function, "");
    function_free(&function);

    text_printf(
        &a->body,
        "kernel void %s_loss(global const %s *y, global const %s *t,\n"
        "    global const %s *params, global %s *loss, global %s *dy, uint rows, uint columns)\n"
        "{\n" FIND_ROW "    const size_t first = row * columns;\n",
        a->name, real, real, real, real, real);
    if (by_row)
        write_row_call(a);
    else
        write_element_calls(a);
    text_add(&a->body, "}\n\n");
}

static void write_functions(struct author *a, bool hessian)
{
    struct graph *graph = a->unit.graph;
    name_elements(a);
    a->value = shape_objective(graph, a->problem->objective, &a->unit.target);
    a->gradient = derive_gradient(graph, a->value, a->problem->input);
    if (a->problem->goal == GOAL_LOSS) {
        write_loss(a);
        return;
    }
    write_value(a);
    write_gradient_and_batch(a);
    if (hessian)
        write_hessian(a);
}

bool emit_standalone(struct problem *problem, const struct standalone_options *options,
                     struct text *out, struct error *error)
{
    bool is_loss = problem->goal == GOAL_LOSS;
    if (is_loss && options->hessian)
        return fail_input(error, "a loss has no Hessian kernel");
    struct target target = { .f64 = options->f64, .lanes = 1, .fma = true, .standalone = true };
    struct author a = {
        .problem = problem,
        .unit = { .graph = &problem->graph, .target = target, .prefix = options->name },
        .name = options->name,
        .real = real_type_name(options->f64),
        .frame = { .inputs = { is_loss ? "y" : "x", "params", "t" },
                   .symbols = { [SYMBOL_COLUMNS] = "columns", [SYMBOL_DIRECTION] = "which" },
                   .indent = 1 },
    };
    write_functions(&a, options->hessian);
    bool ok = options->f64 || constants_fit_float(a.unit.graph, a.value, error);

    emit_header(problem, options, out);
    if (options->f64)
        text_add(out, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n\n");
    emit_shared(&a.unit, out);
    text_add_bytes(out, text_string(&a.body), a.body.length ? a.body.length - 1 : 0);
    if (ok && (problem->graph.failed || a.body.failed || a.declarations.failed || out->failed))
        ok = fail_memory(error);

    for (int input = 0; input < INPUT_COUNT; input++)
        for (size_t i = 0; i < MAX_NAMED; i++)
            free(a.names[input][i]);
    text_free(&a.declarations);
    text_free(&a.body);
    unit_free(&a.unit);
    return ok;
}
