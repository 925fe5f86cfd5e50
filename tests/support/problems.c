#include "tests/support/problems.h"

#include "io/file.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "tests/support/suite.h"

#include <math.h>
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
    struct text text = { 0 };
    struct error error;
    MUST(file_read_all(&text, path, &error));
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

static bool agrees(double got, double want)
{
    if (!isfinite(want))
        return isnan(want) ? isnan(got) : got == want;
    return fabs(got - want) <= 1e-13 * fabs(want);
}

void check_sample(const struct sample *sample)
{
    struct problem problem;
    load_problem(&problem, sample->text);
    ck_assert_msg(problem.warnings.count == 0, "%s: %s", sample->text,
                  problem.warnings.items[0].message);
    ck_assert_uint_le(problem.variable_count, MAX_SAMPLE_VARIABLES);
    double gradient[MAX_SAMPLE_VARIABLES] = { 0 };
    double value = objective_at(&problem, sample->at, problem.variable_count ? gradient : NULL);
    ck_assert_msg(agrees(value, sample->value), "%s: got %.17g, want %.17g", sample->text, value,
                  sample->value);
    for (int k = 0; k < MAX_SAMPLE_VARIABLES && !isnan(value); k++)
        ck_assert_msg(agrees(gradient[k], sample->gradient[k]),
                      "%s, derivative %d: got %.17g, want %.17g", sample->text, k, gradient[k],
                      sample->gradient[k]);
    problem_free(&problem);
}

static bool line_holds(const char *line, const char *part)
{
    const char *found = line ? strstr(line, part) : NULL;
    return found && found < line + strcspn(line, "\n");
}

static void check_diagnosis(const struct diagnosis *expected,
                            const struct definition_override *override, bool is_warning)
{
    struct problem problem;
    struct text printed = { 0 };
    struct text start = { 0 };
    bool loaded = try_problem(&problem, expected->text, override, override != NULL, &printed);
    text_printf(&start, "t%s%s: %s: ", expected->place ? ":" : "",
                expected->place ? expected->place : "", is_warning ? "warning" : "error");
    const char *got = text_string(&printed);
    const char *hint = strstr(got, "\nhint: ");
    bool matches = loaded == is_warning && strncmp(got, text_string(&start), start.length) == 0 &&
                   line_holds(got, expected->message) &&
                   (!expected->hint || line_holds(hint ? hint + 1 : NULL, expected->hint));
    ck_assert_msg(matches, "%.200s\nwant %s%s (%s), got:\n%s", expected->text, text_string(&start),
                  expected->message, expected->hint ? expected->hint : "any hint", got);
    text_free(&start);
    text_free(&printed);
    problem_free(&problem);
}

void check_error(const struct diagnosis *expected, const struct definition_override *override)
{
    check_diagnosis(expected, override, false);
}

void check_warning(const struct diagnosis *expected)
{
    check_diagnosis(expected, NULL, true);
}
