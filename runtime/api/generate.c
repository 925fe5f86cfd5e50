/* The calls that turn a problem into text. */
#include "api/handles.h"
#include "codegen/diff/print_derivatives.h"
#include "codegen/standalone.h"
#include "io/file.h"

#include <stdlib.h>

typedef bool generator(struct problem *problem, const scree_options *options, struct text *out,
                       struct error *error);

static bool generate_derivatives(struct problem *problem, const scree_options *options,
                                 struct text *out, struct error *error)
{
    return check_not_network(problem, error) &&
           print_derivatives(problem, options->hessian, out, error);
}

static bool generate_code(struct problem *problem, const scree_options *options, struct text *out,
                          struct error *error)
{
    if (is_network(problem) && problem->goal != GOAL_LOSS) {
        (void)fail_input(error,
                         "the source is a network with no loss, so there is nothing to compile");
        error_hint(error,
                   "only a loss has a kernel of its own; use 'scree train' or 'scree predict'");
        return false;
    }
    if (problem->variable_count == 0 && problem->goal != GOAL_LOSS)
        return fail_input(error, "there are no variables, so there is no function to compile");
    struct standalone_options standalone = { .name = options->name ? options->name : "f",
                                             .f64 = options->search.precision == PRECISION_F64,
                                             .hessian = options->hessian,
                                             .language = options->language };
    return emit_standalone(problem, &standalone, out, error);
}

static bool check_no_data(const struct problem *problem, struct error *error)
{
    if (!problem->first_data.end)
        return true;
    (void)fail_at(error, problem->first_data,
                  "this depends on data, so it has no formula of its own to write");
    error_hint(error, "write one row's formula as a function, with a 'param' for each column");
    return false;
}

static scree_status generate(char **out, generator *write, scree_problem *problem,
                             const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct text text = { 0 };
    struct error cause;
    bool ok = check_no_data(&problem->problem, &cause) &&
              write(&problem->problem, &settings, &text, &cause);
    if (ok && text.failed)
        ok = fail_memory(&cause);
    if (ok && settings.output)
        ok = file_write_all(settings.output, text.bytes, text.length, &cause);
    if (!ok)
        text_free(&text);
    *out = text.bytes;
    return ok ? SCREE_OK : report_problem_failure(error, &cause, problem);
}

scree_status scree_diff(char **out, scree_problem *problem, const scree_options *options,
                        scree_error **error)
{
    return generate(out, generate_derivatives, problem, options, error);
}

scree_status scree_compile(char **out, scree_problem *problem, const scree_options *options,
                           scree_error **error)
{
    return generate(out, generate_code, problem, options, error);
}

void scree_text_free(char *text)
{
    free(text);
}
