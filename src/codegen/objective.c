#include "codegen/objective.h"

#include "codegen/function.h"
#include "codegen/passes.h"
#include "codegen/pipeline.h"
#include "codegen/prelude.h"
#include "codegen/spelling.h"
#include "ir/build.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "ir/fit_terms.h"
#include "support/number.h"

#include <stdio.h>
#include <stdlib.h>

#define ARGUMENTS "STATE const vreal *restrict x, global const real *restrict params, int stride"
#define OUT ", STATE vreal *restrict out"

struct program_text {
    struct unit unit;
    struct frame frame;
    struct text functions;
};

static struct program_text begin_program(struct problem *problem, const struct objective_code *code)
{
    return (struct program_text){
        .unit = { .graph = &problem->graph, .target = code->target, .prefix = "scree" },
        .frame = { .inputs = { "x", "params", "penalties", "DATA" },
                   .symbols = { [SYMBOL_DIRECTION] = "which", [SYMBOL_ROWS] = "DATA_ROWS" },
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
    size_t params = problem->param_names.count;
    if (problem->first_data.end)
        text_printf(out,
                    "#define DATA_ROWS ((int)params[%zu] * %d + (int)params[%zu])\n#define DATA "
                    "(params + %zu)\n",
                    params, ROW_COUNT_BASE, params + 1, params + 2);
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

static void add_value(struct program_text *program, node_id objective)
{
    struct function value = { .unit = &program->unit };
    function_add(&value, objective, (struct destination){ .statement = "return " });
    function_finish(&value, NULL);
    add_function(program, "vreal objective_value(" ARGUMENTS ")", &value);
}

void emit_for_descent(struct problem *problem, node_id objective, struct objective_code *code,
                      struct text *out)
{
    struct graph *graph = &problem->graph;
    struct program_text program = begin_program(problem, code);
    objective = shape_objective(graph, objective, &code->target);
    add_value(&program, objective);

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

/* Returns its work. `signature` names the array `out`. */
static double add_array_function(struct program_text *program, const char *signature, node_id array)
{
    struct function function = { .unit = &program->unit };
    function_add_array(&function, array, "out");
    function_finish(&function, NULL);
    double work =
        estimate_work(program->unit.graph, function.outputs.items, function.outputs.count);
    add_function(program, signature, &function);
    return work;
}

/* Returns the gradient. */
static node_id add_evaluation(struct program_text *program, const char *signature,
                              const struct problem *problem, node_id objective,
                              struct objective_code *code)
{
    struct graph *graph = program->unit.graph;
    objective = shape_objective(graph, objective, &code->target);
    node_id gradient = derive_gradient(graph, objective, problem->input);
    struct function both = { .unit = &program->unit };
    code->unrolled = function_add_array(&both, gradient, "out");
    function_add(&both, objective, (struct destination){ .statement = "return " });
    function_finish(&both, NULL);
    code->work = estimate_work(graph, both.outputs.items, both.outputs.count);
    add_function(program, signature, &both);
    return gradient;
}

static node_id shape_relations(struct program_text *program, const struct relations *relations,
                               member_rule *rule)
{
    struct graph *graph = program->unit.graph;
    return shape_objective(graph, relations_array(graph, relations, rule, NULL),
                           &program->unit.target);
}

static node_id derive_by_which(struct problem *problem, node_id array)
{
    return derive_tangent(&problem->graph, array, problem->input,
                          node_symbol(&problem->graph, SYMBOL_DIRECTION));
}

void emit_for_bfgs(struct problem *problem, node_id objective, const struct relations *constraints,
                   struct objective_code *code, struct text *out)
{
    struct program_text program = begin_program(problem, code);
    add_evaluation(&program,
                   "vreal objective_evaluate(" ARGUMENTS ", STATE const vreal *penalties" OUT ")",
                   problem, objective, code);
    if (constraints) {
        node_id plain = node_times(&problem->graph, problem->goal == GOAL_MAXIMIZE ? -1 : 1,
                                   problem->objective);
        add_value(&program, shape_objective(&problem->graph, plain, &code->target));
        add_array_function(&program, "void relation_residuals(" ARGUMENTS OUT ")",
                           shape_relations(&program, constraints, member_residual));
        add_array_function(&program, "void relation_terms(" ARGUMENTS OUT ")",
                           shape_relations(&program, constraints, member_magnitude));
    }
    text_printf(&program.functions, "#define UNROLLED %d\n", code->unrolled);
    end_program(&program, problem, code, out);
}

void emit_for_marquardt(struct problem *problem, const struct relations *relations,
                        struct objective_code *code, struct text *out)
{
    struct program_text program = begin_program(problem, code);
    node_id residuals = shape_relations(&program, relations, member_residual);
    code->work =
        add_array_function(&program, "void relation_residuals(" ARGUMENTS OUT ")", residuals);
    code->work += problem->variable_count * add_array_function(&program,
                                                               "void relation_slopes(" ARGUMENTS
                                                               ", int which" OUT ")",
                                                               derive_by_which(problem, residuals));
    end_program(&program, problem, code, out);
}

void emit_for_points(struct problem *problem, bool hessian, struct objective_code *code,
                     struct text *out)
{
    struct program_text program = begin_program(problem, code);
    node_id gradient = add_evaluation(&program, "vreal objective_evaluate(" ARGUMENTS OUT ")",
                                      problem, problem->objective, code);
    text_printf(&program.functions, "#define HESSIAN %d\n", hessian);
    if (hessian)
        add_array_function(&program, "void objective_hessian_row(" ARGUMENTS ", int which" OUT ")",
                           derive_by_which(problem, gradient));
    end_program(&program, problem, code, out);
}

void emit_for_fit(struct problem *problem, struct objective_code *code, struct text *out)
{
    struct graph *graph = &problem->graph;
    struct program_text program = begin_program(problem, code);
    struct function function = { .unit = &program.unit };
    struct digits *places = ALLOCATE(struct digits, problem->fits.count);
    graph->failed |= !places;
    program.frame.inputs[INPUT_TARGETS] = "row";
    code->unrolled = true;
    for (size_t k = 0; places && k < problem->fits.count; k++) {
        node_id parts[TERM_PART_COUNT];
        uint32_t n = problem->variable_count;
        fit_term_parts(problem, k, parts);
        parts[TERM_RESIDUAL] = shape_objective(graph, parts[TERM_RESIDUAL], &code->target);
        (void)snprintf(places[k].text, sizeof places[k].text, "out[%zu]", k);
        code->unrolled &= function_add_array(
            &function, derive_gradient(graph, parts[TERM_RESIDUAL], problem->input),
            places[k].text);
        for (uint32_t part = 0; part < TERM_PART_COUNT; part++)
            function_add(&function, parts[part],
                         (struct destination){ .array = places[k].text, .element = n + part });
    }
    function_finish(&function, NULL);
    hoist_divisions(graph, function.outputs.items, function.outputs.count);
    code->work = estimate_work(graph, function.outputs.items, function.outputs.count);
    text_printf(&program.functions,
                "#define UNROLLED %d\n#define FITS %zu\n#define TERM_WIDTH (VARIABLES + %d)\n",
                code->unrolled, problem->fits.count, TERM_PART_COUNT);
    add_function(&program,
                 "void fit_terms(const vreal *restrict x, global const real *restrict params, "
                 "const vreal *restrict row, vreal out[FITS][TERM_WIDTH])",
                 &function);
    end_program(&program, problem, code, out);
    free(places);
}
