#include "codegen/standalone.h"

#include "codegen/author.h"
#include "codegen/header.h"
#include "codegen/pipeline.h"
#include "codegen/spelling.h"
#include "ir/derive.h"
#include "ir/transform.h"

#define MAX_PRIVATE_COPY 16 /* A larger problem's kernel works in global memory. */
#define MAX_WRITTEN_OUT_HESSIAN 8

static void write_value(struct author *a)
{
    struct function function = { .unit = &a->unit };
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    write_signature(a, LINKAGE_FUNCTION, "real NAME_value(const real *x, const real *params)");
    write_block(a, &function, NULL);
    function_free(&function);
}

static void add_call_on_copies(const struct author *a, struct text *lines)
{
    uint32_t n = a->problem->variable_count;
    size_t params = a->problem->param_names.count;
    text_printf(lines,
                "    %s point[%u], slope[%u];\n"
                "    for (int i = 0; i < %u; i++)\n        point[i] = x[row * %u + i];\n",
                a->real, n, n, n, n);
    if (params)
        text_printf(lines,
                    "    %s settings[%zu];\n"
                    "    for (int i = 0; i < %zu; i++)\n        settings[i] = params[i];\n",
                    a->real, params, params);
    else
        text_add(lines, "    (void)params;\n");
    text_printf(lines,
                "    value[row] = %s_gradient(point, %s, slope);\n"
                "    for (int i = 0; i < %u; i++)\n        gradient[row * %u + i] = slope[i];\n",
                a->name, params ? "settings" : "0", n, n);
}

static void write_batch(struct author *a, struct function *gradient)
{
    uint32_t n = a->problem->variable_count;
    struct text lines = { 0 };
    write_signature(a, LINKAGE_KERNEL,
                    "void NAME_batch(global const real *x, global const real *params,\n"
                    "    global real *value, global real *gradient, uint rows)");
    if (a->dialect->row_number && n <= MAX_PRIVATE_COPY &&
        a->problem->param_names.count <= MAX_PRIVATE_COPY) {
        add_call_on_copies(a, &lines);
        write_for_each_row(a, &lines);
    } else if (!a->dialect->takes_private_arrays) {
        text_printf(&lines,
                    "    value[row] = %s_gradient(x + row * %u, params, gradient + row * %u);\n",
                    a->name, n, n);
        write_for_each_row(a, &lines);
    } else if (!a->unit.graph->failed) {
        text_printf(&lines, "    x += row * %u;\n    gradient += row * %u;\n", n, n);
        gradient->destinations.items[gradient->destinations.count - 1].statement = "value[row] = ";
        write_block(a, gradient, text_string(&lines));
    }
    a->body.failed |= lines.failed;
    text_free(&lines);
}

static void write_gradient_and_batch(struct author *a)
{
    struct function function = { .unit = &a->unit };
    function_add_array(&function, a->gradient, "gradient");
    function_add(&function, a->value, (struct destination){ .statement = "return " });
    function_finish(&function, NULL);
    write_signature(a, LINKAGE_FUNCTION,
                    "real NAME_gradient(const real *x, const real *params, real *gradient)");
    write_block(a, &function, NULL);
    write_batch(a, &function);
    function_free(&function);
}

static void write_hessian_signature(struct author *a)
{
    write_signature(
        a, LINKAGE_FUNCTION,
        "real NAME_hessian(const real *x, const real *params, real *gradient, real *hessian)");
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
    write_block(a, &function, NULL);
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
    write_signature(
        a, LINKAGE_HELPER,
        "void NAME_hessian_row(const real *x, const real *params, int which, real *row)");
    a->frame.symbols[SYMBOL_DIRECTION] = "which";
    write_block(a, &function, NULL);
    a->frame.symbols[SYMBOL_DIRECTION] = NULL;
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

static void add_paragraph(const struct author *a, const char *source, struct text *out)
{
    if (!source)
        return;
    add_respelled(&a->unit.target, a->name, source, out);
    text_add(out, "\n");
}

/* The functions, inside what the dialect needs around them. */
static void assemble(struct author *a, struct text *out)
{
    const struct dialect *dialect = a->dialect;
    const struct wrapping none = { 0 };
    const struct wrapping wrappings[] = {
        a->unit.target.f64 ? dialect->if_f64 : none,
        a->unit.has_unfused_function ? dialect->if_unfused : none,
        a->unit.has_fma ? dialect->if_fma : none,
        a->frame.sharing != SHARING_NONE ? dialect->if_shared : none,
    };
    add_paragraph(a, dialect->always.opening, out);
    if (a->prototypes.length)
        text_printf(out, "%s\n", text_string(&a->prototypes));
    for (size_t i = 0; i < COUNT_OF(wrappings); i++)
        add_paragraph(a, wrappings[i].opening, out);
    emit_shared(&a->unit, out);
    text_add(out, text_string(&a->body));
    for (size_t i = COUNT_OF(wrappings); i-- > 0;)
        add_paragraph(a, wrappings[i].closing, out);
    add_paragraph(a, dialect->always.closing, out);
    if (!out->failed)
        out->bytes[--out->length] = '\0'; /* the blank line after the last paragraph */
}

bool emit_standalone(struct problem *problem, const struct standalone_options *options,
                     struct text *out, struct error *error)
{
    if (problem->goal == GOAL_LOSS && options->hessian)
        return fail_input(error, "a loss has no Hessian kernel");
    struct target target = { .f64 = options->f64,
                             .lanes = 1,
                             .fma = true,
                             .standalone = true,
                             .language = options->language };
    struct author a = {
        .problem = problem,
        .unit = { .graph = &problem->graph, .target = target, .prefix = options->name },
        .dialect = dialect_of(&target),
        .name = options->name,
        .real = real_type_name(options->f64),
        .frame = { .inputs = { "x", "params" }, .indent = 1 },
    };
    write_functions(&a, options->hessian);
    bool ok = options->f64 || constants_fit_float(a.unit.graph, a.value, error);

    emit_header(problem, options, out);
    assemble(&a, out);
    if (ok && (problem->graph.failed || a.body.failed || a.prototypes.failed || out->failed))
        ok = fail_memory(error);
    author_free(&a);
    return ok;
}
