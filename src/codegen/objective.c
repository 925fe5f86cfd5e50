#include "codegen/objective.h"

#include "codegen/function.h"
#include "codegen/pipeline.h"
#include "codegen/prelude.h"
#include "codegen/spelling.h"
#include "ir/derive.h"
#include "ir/evaluate.h"

#define ARGUMENTS "STATE const vreal *restrict x, global const real *restrict params, int stride"

struct program_text {
    struct unit unit;
    struct frame frame;
    struct text functions;
};

static struct program_text begin_program(struct problem *problem, const struct objective_code *code)
{
    return (struct program_text){
        .unit = { .graph = &problem->graph, .target = code->target, .prefix = "scree" },
        .frame = { .inputs = { "x", "params" },
                   .symbols = { [SYMBOL_DIRECTION] = "which" },
                   .stride = code->strided ? "stride" : NULL,
                   .indent = 1 },
    };
}

static void add_function(struct program_text *program, const char *signature,
                         struct function *function)
{
    text_printf(&program->functions, "INLINE %s\n{\n", signature);
    function_emit(function, &program->frame, NULL, &program->functions);
    text_add(&program->functions, "}\n\n");
    function_free(function);
}

static void end_program(struct program_text *program, const struct problem *problem,
                        const struct objective_code *code, struct text *out)
{
    emit_prelude(out, &code->target);
    text_printf(out, "#define VARIABLES %u\n#define STATE %s\n#define STRIDED %d\n",
                problem->variable_count, code->in_global ? "global" : "private", code->strided);
    emit_shared(&program->unit, out);
    text_add(out, text_string(&program->functions));
    out->failed |= program->functions.failed || problem->graph.failed;
    text_free(&program->functions);
    unit_free(&program->unit);
}

static void add_scales(struct text *out, const double *scales, size_t count, bool f64)
{
    text_add(out, "constant real gradient_scales[] = { ");
    for (size_t i = 0; i < count; i++) {
        add_real_literal(out, scales[i], f64);
        text_add(out, ", ");
    }
    text_add(out, "};\n#define GRADIENT_SCALE(i) gradient_scales[i]\n\n");
}

void emit_for_descent(struct problem *problem, node_id objective, struct objective_code *code,
                      struct text *out)
{
    struct graph *graph = &problem->graph;
    struct program_text program = begin_program(problem, code);
    objective = shape_objective(graph, objective, &code->target);

    struct function value = { .unit = &program.unit };
    function_add(&value, objective, (struct destination){ .statement = "return " });
    function_finish(&value, NULL);
    add_function(&program, "vreal objective_value(" ARGUMENTS ")", &value);

    struct function gradient = { .unit = &program.unit };
    code->unrolled = function_add_array(
        &gradient, derive_gradient(graph, objective, problem->input), "gradient");
    double *scales = code->scales =
        code->unrolled ? ALLOCATE(double, problem->variable_count) : NULL;
    graph->failed |= code->unrolled && !scales;
    function_finish(&gradient, scales);
    code->work = estimate_work(graph, gradient.outputs.items, gradient.outputs.count);
    add_function(&program, "void objective_gradient(" ARGUMENTS ", STATE vreal *restrict gradient)",
                 &gradient);

    text_printf(&program.functions, "#define UNROLLED %d\n", code->unrolled);
    if (scales)
        add_scales(&program.functions, scales, problem->variable_count, code->target.f64);
    else
        text_add(&program.functions, "#define GRADIENT_SCALE(i) REAL(1.0)\n\n");
    end_program(&program, problem, code, out);
}

void emit_for_points(struct problem *problem, bool hessian, struct objective_code *code,
                     struct text *out)
{
    struct graph *graph = &problem->graph;
    struct program_text program = begin_program(problem, code);
    node_id objective = shape_objective(graph, problem->objective, &code->target);
    node_id gradient = derive_gradient(graph, objective, problem->input);

    struct function both = { .unit = &program.unit };
    code->unrolled = function_add_array(&both, gradient, "gradient");
    function_add(&both, objective, (struct destination){ .statement = "return " });
    function_finish(&both, NULL);
    code->work = estimate_work(graph, both.outputs.items, both.outputs.count);
    add_function(&program,
                 "vreal objective_evaluate(" ARGUMENTS ", STATE vreal *restrict gradient)", &both);

    text_printf(&program.functions, "#define HESSIAN %d\n", hessian);
    if (hessian) {
        struct function row = { .unit = &program.unit };
        node_id direction = node_symbol(graph, SYMBOL_DIRECTION);
        function_add_array(&row, derive_tangent(graph, gradient, problem->input, direction), "row");
        function_finish(&row, NULL);
        add_function(&program,
                     "void objective_hessian_row(" ARGUMENTS
                     ", int which, STATE vreal *restrict row)",
                     &row);
    }
    end_program(&program, problem, code, out);
}
