/* Any text is refused with a place, or else is differentiated, evaluated and emitted. */
#include "codegen/diff/print_derivatives.h"
#include "codegen/layer_functions.h"
#include "codegen/objective.h"
#include "codegen/standalone.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "ir/first_nan.h"
#include "ir/lower/lower.h"
#include "tests/fuzz/support/fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* These keep each input quick. */
#define SHARE_OF_LIMITS 1e-4
#define MOST_NODES 3000
#define MOST_WORK 1e5

#define ROWS 3
#define DEFINE_MARK '\x01' /* What follows it is given as -D n=. */

static void require_shown(const struct source *source, const struct error *error)
{
    struct text shown = { 0 };
    require_refusal(error);
    REQUIRE(error->span.begin <= error->span.end && error->span.end <= source->length + 1);
    source_render(source, error, SEVERITY_ERROR, &shown);
    REQUIRE(strstr(text_string(&shown), error->message));
    text_free(&shown);
}

/* Exactly as long as they need be, so that a read past the end is caught. */
static double *make_numbers(size_t count, double first)
{
    double *numbers = ALLOCATE(double, count);
    REQUIRE(numbers);
    for (size_t k = 0; k < count; k++)
        numbers[k] = first + 0.37 * (double)(k % 7);
    return numbers;
}

static void evaluate(struct problem *problem, const struct source *source)
{
    struct graph *graph = &problem->graph;
    size_t n = problem->loss_by_row ? problem->minimum_columns : problem->variable_count;
    double *x = make_numbers(n, -0.6);
    double *targets = make_numbers(n, 0);
    double *gradient = make_numbers(n, 0);
    double *row = make_numbers(n, 0);
    double value = 0;
    node_id outputs[3] = { problem->objective };
    outputs[1] = derive_gradient(graph, outputs[0], problem->input);
    outputs[2] =
        derive_tangent(graph, outputs[1], problem->input, node_symbol(graph, SYMBOL_DIRECTION));
    struct evaluator *evaluator = evaluator_create(graph, outputs, n ? 3 : 1);
    REQUIRE(evaluator);
    struct bindings bindings = problem_bindings(problem, x);
    bindings.input[INPUT_TARGETS] = targets;
    bindings.symbol[SYMBOL_COLUMNS] = (double)n;
    evaluator_run(evaluator, &bindings, (double *[]){ &value, gradient, row });

    struct error cause = { 0 };
    REQUIRE(find_first_nan(problem, n && !isnan(value) ? outputs[1] : outputs[0], x, &cause));
    if (cause.kind != ERROR_NONE)
        require_shown(source, &cause);
    evaluator_free(evaluator);
    free(x);
    free(targets);
    free(gradient);
    free(row);
}

/* The text of the derivatives must load again. */
static void print(struct problem *problem, const struct source *source, bool hessian)
{
    struct text text = { 0 };
    struct error error;
    if (!print_derivatives(problem, hessian, &text, &error)) {
        require_shown(source, &error);
        text_free(&text);
        return;
    }
    struct source printed;
    struct problem again;
    REQUIRE(source_decode(&printed, "printed", text.bytes, text.length, &error));
    bool loaded = problem_from_source(&again, &printed, NULL, 0, &error);
    if (!loaded)
        (void)fprintf(stderr, "%s\n%s\n", text.bytes, error.message);
    REQUIRE(loaded);
    problem_free(&again);
    source_free(&printed);
    text_free(&text);
}

static void compile(struct problem *problem, const struct source *source, uint64_t choices)
{
    struct standalone_options options = { "f", choices & 1, choices & 2,
                                          (enum language)(choices / 4 % 3) };
    struct text text = { 0 };
    struct error error;
    if (emit_standalone(problem, &options, &text, &error))
        REQUIRE(strstr(text.bytes, problem->goal == GOAL_LOSS ? "f_loss" : "f_gradient"));
    else
        require_shown(source, &error);
    text_free(&text);
}

static void emit_search(struct problem *problem, const struct source *source, uint64_t choices)
{
    struct objective_code code = { .target = { .f64 = choices & 1,
                                               .lanes = choices & 2 ? 8 : 1,
                                               .fma = true,
                                               .own_math = choices & 4,
                                               .searching = choices & 8 } };
    bool solves = problem->goal == GOAL_SOLVE && (choices & 16);
    struct relations relations;
    struct text text = { 0 };
    struct error error;
    if (!relations_make(&relations, problem, CONSTRAINTS | (solves ? EQUATIONS : 0), &error))
        require_shown(source, &error);
    else if (problem->goal == GOAL_FIT && (choices & 16))
        emit_for_fit(problem, &code, &text);
    else if (solves && relations.size)
        emit_for_marquardt(problem, &relations, &code, &text);
    else if (relations.size)
        emit_for_bfgs(problem, problem->objective, &relations, &code, &text);
    else if (choices & 32)
        emit_for_descent(problem, problem->objective, &code, &text);
    else
        emit_for_points(problem, choices & 64, &code, &text);
    REQUIRE(!text.failed);
    free(code.scales);
    relations_free(&relations);
    text_free(&text);
}

static void emit_layers(struct problem *problem)
{
    struct unit unit = { &problem->graph, { .lanes = 8, .fma = true }, "scree" };
    struct text text = { 0 };
    for (size_t k = 0; k < problem->network.layers.count; k++)
        if (problem->network.layers.items[k].activation)
            emit_activation(&unit, problem->network.layers.items[k].activation, &text);
    if (problem->goal == GOAL_LOSS)
        (problem->loss_by_row ? emit_row_loss : emit_element_loss)(&unit, problem->objective,
                                                                   &text);
    emit_shared(&unit, &text);
    REQUIRE(!text.failed);
    unit_free(&unit);
    text_free(&text);
}

static bool is_quick(struct problem *problem)
{
    double work = 0;
    for (node_id id = 1; id < problem->graph.nodes.count; id++)
        work += scope_passes(&problem->graph, node_at(&problem->graph, id)->scope);
    return problem->graph.nodes.count <= MOST_NODES && work <= MOST_WORK &&
           problem->minimum_columns <= 64;
}

static void use(struct problem *problem, const struct source *source, uint64_t choices)
{
    if (is_network(problem) || problem->goal == GOAL_LOSS)
        emit_layers(problem);
    if (!problem->objective)
        return;
    if (problem->first_data.end) {
        problem->rows = make_numbers((size_t)ROWS * problem->used_columns, 0.5);
        problem->graph.data_rows = ROWS;
    }
    if (!problem->maximum_columns || problem->minimum_columns <= problem->maximum_columns)
        evaluate(problem, source);
    if (!problem->variable_count && problem->goal != GOAL_LOSS)
        return;
    bool stands_alone = !problem->first_data.end;
    if (stands_alone && !is_network(problem) && choices % 3 == 0)
        print(problem, source, choices / 3 % 2);
    else if (stands_alone && (choices % 3 == 1 || problem->goal == GOAL_LOSS))
        compile(problem, source, choices / 3);
    else if (problem->goal != GOAL_LOSS)
        emit_search(problem, source, choices / 3);
    REQUIRE(!problem->graph.failed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *mark = size ? memchr(data, DEFINE_MARK, size) : NULL;
    size_t length = mark ? (size_t)(mark - data) : size;
    char *define = mark ? strndup((const char *)mark + 1, size - length - 1) : NULL;
    struct definition_override override = { "n", define };
    struct source source;
    struct problem problem = { 0 };
    struct error error;
    if (!source_decode(&source, "f.expr", data, length, &error) ||
        !problem_from_source_within(&problem, &source, &override, define != NULL, SHARE_OF_LIMITS,
                                    &error))
        require_shown(&source, &error);
    else if (is_quick(&problem))
        use(&problem, &source, XXH3_64bits(data, size));
    for (size_t k = 0; k < problem.warnings.count; k++)
        require_shown(&source, &problem.warnings.items[k]);
    problem_free(&problem);
    source_free(&source);
    free(define);
    return 0;
}
