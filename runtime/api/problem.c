#include "api/handles.h"
#include "io/file.h"
#include "support/number.h"
#include "support/suggest.h"

#include <stdlib.h>
#include <string.h>

static bool lower(scree_problem *handle, const assignment_list *defines, struct error *error)
{
    struct definition_override *overrides = ALLOCATE(struct definition_override, defines->count);
    if (!overrides)
        return fail_memory(error);
    for (size_t i = 0; i < defines->count; i++)
        overrides[i] =
            (struct definition_override){ defines->items[i].name, defines->items[i].value };
    bool ok =
        problem_from_source(&handle->problem, &handle->source, overrides, defines->count, error);
    free(overrides);
    return ok;
}

static bool set_param(struct problem *problem, const struct assignment *param, struct error *error)
{
    struct suggestion suggestion = { .typed = param->name };
    for (size_t i = 0; i < problem->param_names.count; i++) {
        if (strcmp(param->name, problem->param_names.items[i]) == 0) {
            problem->params[i] = parse_double(param->value, NULL);
            return true;
        }
        suggestion_offer(&suggestion, problem->param_names.items[i]);
    }
    (void)fail_input(error, "there is no param named '%s'", param->name);
    error_hint(error, "declare it with 'param %s = %s'; a const is set with -D", param->name,
               param->value);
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

static bool build(scree_problem *handle, const scree_options *options, struct error *error)
{
    struct problem *problem = &handle->problem;
    if (!lower(handle, &options->defines, error))
        return false;
    for (size_t i = 0; i < options->params.count; i++)
        if (!set_param(problem, &options->params.items[i], error))
            return false;
    for (size_t i = 0; i < problem->warnings.count; i++)
        source_render(&handle->source, &problem->warnings.items[i], SEVERITY_WARNING,
                      &handle->warnings);
    return handle->warnings.failed ? fail_memory(error) : name_scalars(handle, error);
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
    scree_status status = file_read_all(&contents, path, &cause)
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

bool scree_problem_maximizes(const scree_problem *problem)
{
    return problem->problem.goal == GOAL_MAXIMIZE;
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
    free(problem);
}
