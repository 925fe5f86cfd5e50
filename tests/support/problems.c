#include "tests/support/problems.h"

#include "ir/derive.h"
#include "ir/evaluate.h"

#include <check.h>
#include <stdio.h>
#include <string.h>

bool try_problem(struct problem *problem, const char *text,
                 const struct definition_override *overrides, size_t override_count,
                 struct text *diagnostics)
{
    struct source source;
    struct error error;
    *problem = (struct problem){ 0 };
    bool loaded = source_decode(&source, "t", text, strlen(text), &error) &&
                  problem_from_source(problem, &source, overrides, override_count, &error);
    if (!loaded)
        source_render(&source, &error, SEVERITY_ERROR, diagnostics);
    for (size_t k = 0; k < problem->warnings.count; k++)
        source_render(&source, &problem->warnings.items[k], SEVERITY_WARNING, diagnostics);
    source_free(&source);
    return loaded;
}

void load_problem(struct problem *problem, const char *text)
{
    struct text diagnostics = { 0 };
    bool loaded = try_problem(problem, text, NULL, 0, &diagnostics);
    ck_assert_msg(loaded, "%s", text_string(&diagnostics));
    text_free(&diagnostics);
}

void load_problem_file(struct problem *problem, const char *path)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    struct text text = { 0 };
    char block[4096];
    while (!feof(file) && !ferror(file))
        text_add_bytes(&text, block, fread(block, 1, sizeof block, file));
    ck_assert_int_eq(fclose(file), 0);
    load_problem(problem, text_string(&text));
    text_free(&text);
}

double objective_at(struct problem *problem, const double *point, double *gradient)
{
    node_id outputs[] = { problem->objective, NO_NODE };
    if (gradient)
        outputs[1] = derive_gradient(&problem->graph, problem->objective, problem->input);
    struct evaluator *evaluator = evaluator_create(&problem->graph, outputs, gradient ? 2 : 1);
    ck_assert_ptr_nonnull(evaluator);
    double value = 0;
    struct bindings bindings = {
        .input = { [INPUT_VARIABLES] = point, [INPUT_PARAMS] = problem->params }
    };
    evaluator_run(evaluator, &bindings, (double *[]){ &value, gradient });
    evaluator_free(evaluator);
    return value;
}
