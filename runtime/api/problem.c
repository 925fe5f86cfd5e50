#include "api/handles.h"
#include "io/file.h"
#include "support/number.h"
#include "support/suggest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static bool lower(scree_problem *handle, const assignment_list *defines, struct error *error)
{
    struct definition_override *overrides = ALLOCATE(struct definition_override, defines->count);
    if (!overrides)
        return fail_memory(error);
    for (size_t i = 0; i < defines->count; i++) {
        const struct assignment *define = &defines->items[i];
        overrides[i] = (struct definition_override){ define->name, define->value };
        handle->defines_hash += XXH3_64bits_withSeed(
            define->value, strlen(define->value), XXH3_64bits(define->name, strlen(define->name)));
    }
    bool ok =
        problem_from_source(&handle->problem, &handle->source, overrides, defines->count, error);
    free(overrides);
    return ok;
}

static bool set_param(struct problem *problem, const char *name, double value, struct error *error)
{
    struct suggestion suggestion = { .typed = name };
    if (isnan(value))
        return fail_input(error, "the param '%s' must be a number, not NaN", name);
    for (size_t i = 0; i < problem->param_names.count; i++) {
        if (strcmp(name, problem->param_names.items[i]) == 0) {
            problem->params[i] = value;
            return true;
        }
        suggestion_offer(&suggestion, problem->param_names.items[i]);
    }
    (void)fail_input(error, "there is no param named '%s'", name);
    error_hint(error, "declare it with 'param %s = %s'; a const is set with -D", name,
               format_double(value).text);
    suggestion_hint(&suggestion, error);
    return false;
}

const char **split_names(const struct text *bytes, size_t count)
{
    const char **names = bytes->failed ? NULL : ALLOCATE(const char *, count);
    const char *name = text_string(bytes);
    for (size_t i = 0; names && i < count; i++, name += strlen(name) + 1)
        names[i] = name;
    return names;
}

static bool name_scalars(scree_problem *handle, struct error *error)
{
    uint32_t count = handle->problem.variable_count;
    for (uint32_t i = 0; i < count; i++) {
        problem_scalar_name(&handle->problem, i, &handle->name_bytes);
        text_add_bytes(&handle->name_bytes, "", 1);
    }
    handle->names = split_names(&handle->name_bytes, count);
    return handle->names || fail_memory(error);
}

static bool describe_columns(scree_problem *handle, struct error *error)
{
    size_t count = handle->problem.columns.count;
    handle->columns = ALLOCATE(scree_column, count);
    for (size_t i = 0; handle->columns && i < count; i++) {
        const struct data_column *column = &handle->problem.columns.items[i];
        handle->columns[i] =
            (scree_column){ column->name, column->header, column->number, column->used };
    }
    return handle->columns || fail_memory(error);
}

static bool build(scree_problem *handle, const scree_options *options, struct error *error)
{
    struct problem *problem = &handle->problem;
    if (!lower(handle, &options->defines, error))
        return false;
    for (size_t i = 0; i < options->params.count; i++) {
        const struct assignment *param = &options->params.items[i];
        if (!set_param(problem, param->name, parse_double(param->value, NULL), error))
            return false;
    }
    for (size_t i = 0; i < problem->warnings.count; i++)
        source_render(&handle->source, &problem->warnings.items[i], SEVERITY_WARNING,
                      &handle->warnings);
    return (!handle->warnings.failed || fail_memory(error)) && name_scalars(handle, error) &&
           describe_columns(handle, error);
}

scree_status scree_problem_parse(scree_problem **out, const char *name, const char *source,
                                 size_t length, const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct error cause;
    scree_problem *handle = ALLOCATE(scree_problem, 1);
    *out = NULL;
    if (!handle) {
        (void)fail_memory(&cause);
        return report_failure(error, &cause, NULL);
    }
    if (source_decode(&handle->source, name, source, length, &cause) &&
        build(handle, &settings, &cause)) {
        *out = handle;
        return SCREE_OK;
    }
    scree_status status = report_failure(error, &cause, &handle->source);
    scree_problem_free(handle);
    return status;
}

scree_status scree_problem_read(scree_problem **out, const char *path, const scree_options *options,
                                scree_error **error)
{
    struct text contents = { 0 };
    struct error cause;
    *out = NULL;
    scree_status status = file_read_up_to(&contents, path, MAX_SOURCE_BYTES, &cause)
                              ? scree_problem_parse(out, path, text_string(&contents),
                                                    contents.length, options, error)
                              : report_failure(error, &cause, NULL);
    text_free(&contents);
    return status;
}

bool check_not_network(const struct problem *problem, struct error *error)
{
    if (!is_network(problem))
        return true;
    (void)fail_input(error, "the source is a network, which this command does not take");
    error_hint(error, "use 'scree train' or 'scree predict'");
    return false;
}

bool check_not_loss(const struct problem *problem, struct error *error)
{
    if (!check_not_network(problem, error))
        return false;
    if (problem->goal != GOAL_LOSS)
        return true;
    (void)fail_input(error, "the source is a loss, which has no value without targets");
    error_hint(error, "'scree compile' writes its kernel; for a plain function, use another name "
                      "than 'loss'");
    return false;
}

const char *scree_problem_warnings(const scree_problem *problem)
{
    return text_string(&problem->warnings);
}

size_t scree_problem_variable_count(const scree_problem *problem)
{
    return problem->problem.variable_count;
}

const char *scree_problem_variable_name(const scree_problem *problem, size_t index)
{
    return index < problem->problem.variable_count ? problem->names[index] : NULL;
}

const double *scree_problem_lower_bounds(const scree_problem *problem)
{
    return problem->problem.lower;
}

const double *scree_problem_upper_bounds(const scree_problem *problem)
{
    return problem->problem.upper;
}

const double *scree_problem_guesses(const scree_problem *problem)
{
    return problem->problem.guess;
}

static bool check_variable(const char *name, double lower, double upper, double guess,
                           struct error *error)
{
    if (!(lower <= upper && lower < INFINITY && upper > -INFINITY))
        return fail_input(error, "no number lies within the bounds of %s, [%s, %s]", name,
                          format_double(lower).text, format_double(upper).text);
    if (isinf(guess))
        return fail_input(error, "the guess for %s is %s, but must be finite", name,
                          format_double(guess).text);
    if (guess < lower || guess > upper)
        return fail_input(error, "the guess for %s is %s, which is outside its bounds, [%s, %s]",
                          name, format_double(guess).text, format_double(lower).text,
                          format_double(upper).text);
    return true;
}

scree_status scree_problem_set_variables(scree_problem *problem, const double *lower,
                                         const double *upper, const double *guesses,
                                         scree_error **error)
{
    struct problem *inner = &problem->problem;
    struct error cause;
    lower = lower ? lower : inner->lower;
    upper = upper ? upper : inner->upper;
    guesses = guesses ? guesses : inner->guess;
    for (size_t i = 0; i < inner->variable_count; i++)
        if (!check_variable(problem->names[i], lower[i], upper[i], guesses[i], &cause))
            return report_failure(error, &cause, NULL);
    for (size_t i = 0; i < inner->variable_count; i++) {
        /* All three are read first, since they may be the problem's own in another order. */
        const double given[] = { lower[i], upper[i], guesses[i] };
        inner->lower[i] = given[0];
        inner->upper[i] = given[1];
        inner->guess[i] = given[2];
    }
    return SCREE_OK;
}

size_t scree_problem_param_count(const scree_problem *problem)
{
    return problem->problem.param_names.count;
}

const char *scree_problem_param_name(const scree_problem *problem, size_t index)
{
    return index < scree_problem_param_count(problem) ? problem->problem.param_names.items[index]
                                                      : NULL;
}

const double *scree_problem_param_values(const scree_problem *problem)
{
    return problem->problem.params;
}

scree_status scree_problem_set_param(scree_problem *problem, const char *name, double value,
                                     scree_error **error)
{
    struct error cause;
    if (!set_param(&problem->problem, name, value, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

scree_goal scree_problem_goal(const scree_problem *problem)
{
    static const scree_goal goals[] = {
        [GOAL_FUNCTION] = SCREE_GOAL_NONE,     [GOAL_MINIMIZE] = SCREE_GOAL_MINIMIZE,
        [GOAL_MAXIMIZE] = SCREE_GOAL_MAXIMIZE, [GOAL_SOLVE] = SCREE_GOAL_SOLVE,
        [GOAL_FIT] = SCREE_GOAL_FIT,           [GOAL_LOSS] = SCREE_GOAL_ELEMENT_LOSS
    };
    const struct problem *inner = &problem->problem;
    return inner->goal == GOAL_LOSS && inner->loss_by_row ? SCREE_GOAL_ROW_LOSS
                                                          : goals[inner->goal];
}

size_t scree_problem_fit_count(const scree_problem *problem)
{
    return problem->problem.fits.count;
}

void scree_problem_free(scree_problem *problem)
{
    if (!problem)
        return;
    problem_free(&problem->problem);
    source_free(&problem->source);
    dataset_free(&problem->data);
    text_free(&problem->data_notes);
    text_free(&problem->warnings);
    text_free(&problem->name_bytes);
    free((void *)problem->names);
    free(problem->columns);
    free(problem);
}
