#include "api/handles.h"
#include "io/matrix.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct scree_result {
    struct search_result found;
    scree_summary summary;
    scree_solution best, *solutions; /* views of `found` */
    scree_milestone *milestones;
    struct text cause;
};

/* What the search's callbacks need. */
struct listener {
    const scree_options *options;
    struct matrix_writer *writer;
};

static bool on_progress(void *context, const struct search_progress *progress)
{
    const scree_options *options = ((const struct listener *)context)->options;
    scree_progress view = { progress->fraction, progress->starts, progress->seconds };
    return options->progress(options->progress_context, &view);
}

static bool on_end_points(void *context, const double *rows, size_t count, struct error *error)
{
    return matrix_writer_add(((struct listener *)context)->writer, rows, count, error);
}

static bool take_init(struct search_options *search, const scree_options *options, size_t variables,
                      struct error *error)
{
    if (options->init_columns != variables)
        return fail_input(error, "init has %zu columns, but the number of variables is %zu",
                          options->init_columns, variables);
    if (search->starts && search->starts != options->init_rows)
        return fail_input(error, "starts is %" PRIu64 ", but init gives %zu", search->starts,
                          options->init_rows);
    if (!isnan(search->start_low))
        return fail_input(error, "init and start-in both say where to start: give only one");
    search->initial = options->init;
    search->starts = options->init_rows;
    return true;
}

static scree_solution view_point(const struct found_point *point)
{
    return (scree_solution){ .x = point->x,
                             .value = point->value,
                             .residual = point->residual,
                             .gradient_norm = point->gradient_norm,
                             .hits = point->hits,
                             .converged = point->converged,
                             .violation = point->violation };
}

static bool make_views(scree_result *result, const struct source *source, struct error *error)
{
    static const scree_outcome outcomes[] = {
        [SEARCH_CONVERGED] = SCREE_CONVERGED,  [SEARCH_NOT_CONVERGED] = SCREE_NOT_CONVERGED,
        [SEARCH_UNBOUNDED] = SCREE_UNBOUNDED,  [SEARCH_NO_ROOT] = SCREE_NO_ROOT,
        [SEARCH_UNDEFINED] = SCREE_UNDEFINED,  [SEARCH_INTERRUPTED] = SCREE_INTERRUPTED,
        [SEARCH_INFEASIBLE] = SCREE_INFEASIBLE
    };
    const struct search_result *found = &result->found;
    result->solutions = ALLOCATE(scree_solution, found->points.count);
    result->milestones = ALLOCATE(scree_milestone, found->history.count);
    if (found->cause.kind != ERROR_NONE)
        source_render(found->cause.span.end ? source : NULL, &found->cause, SEVERITY_NOTE,
                      &result->cause);
    if (!result->solutions || !result->milestones || result->cause.failed || found->advice.failed)
        return fail_memory(error);
    for (size_t i = 0; i < found->history.count; i++)
        result->milestones[i] =
            (scree_milestone){ found->history.items[i].evaluations, found->history.items[i].value,
                               found->history.items[i].roots };
    for (size_t i = 0; i < found->points.count; i++)
        result->solutions[i] = view_point(&found->points.items[i]);
    result->best = view_point(&found->best);
    result->summary = (scree_summary){ .outcome = outcomes[found->status],
                                       .starts = found->starts,
                                       .converged = found->converged,
                                       .diverged = found->diverged,
                                       .undefined = found->undefined,
                                       .evaluations = found->evaluations,
                                       .compile_seconds = found->compile_seconds,
                                       .search_seconds = found->search_seconds,
                                       .solution_count = found->points.count,
                                       .more_solutions = found->more_points,
                                       .dimension = found->dimension,
                                       .chance_of_new = found->chance_of_new };
    return true;
}

/* The end points of an interrupted search are only some, so they must not replace an old file. */
static bool finish_output(struct matrix_writer *writer, const char *path,
                          struct search_result *found, struct error *error)
{
    if (found->status != SEARCH_INTERRUPTED)
        return matrix_writer_commit(writer, error);
    text_printf(&found->advice, "the search was interrupted, so '%s' was not written\n", path);
    return true;
}

static bool run(scree_result *result, scree_problem *problem, struct device *device,
                const scree_options *options, struct error *error)
{
    size_t variables = problem->problem.variable_count;
    struct listener listener = { options, NULL };
    struct search_options search = options->search;
    search.progress = options->progress ? on_progress : NULL;
    search.end_points = options->output ? on_end_points : NULL;
    search.context = &listener;

    if (!check_not_loss(&problem->problem, error))
        return false;
    if (variables == 0)
        return fail_input(error, "there are no variables to search over");
    if (options->init && !take_init(&search, options, variables, error))
        return false;
    if (options->output &&
        !matrix_writer_open(&listener.writer, options->output, variables, problem->names, error))
        return false;
    bool ok = search_run(&problem->problem, device, &search, &result->found, error);
    if (ok && listener.writer)
        ok = finish_output(listener.writer, options->output, &result->found, error);
    matrix_writer_free(listener.writer);
    return ok && make_views(result, &problem->source, error);
}

static scree_status search(scree_result **out, bool solve, scree_problem *problem,
                           scree_device *device, const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    settings.search.solve = solve;
    struct error cause;
    *out = ALLOCATE(scree_result, 1);
    if (*out ? run(*out, problem, device->device, &settings, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_result_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, problem);
}

scree_status scree_minimize(scree_result **out, scree_problem *problem, scree_device *device,
                            const scree_options *options, scree_error **error)
{
    return search(out, false, problem, device, options, error);
}

scree_status scree_solve(scree_result **out, scree_problem *problem, scree_device *device,
                         const scree_options *options, scree_error **error)
{
    return search(out, true, problem, device, options, error);
}

const scree_summary *scree_result_summary(const scree_result *result)
{
    return &result->summary;
}

const scree_solution *scree_result_best(const scree_result *result)
{
    return result->best.x ? &result->best : NULL;
}

const scree_solution *scree_result_solution(const scree_result *result, size_t index)
{
    return index < result->summary.solution_count ? &result->solutions[index] : NULL;
}

const scree_milestone *scree_result_milestone(const scree_result *result, size_t index)
{
    return index < result->found.history.count ? &result->milestones[index] : NULL;
}

const char *scree_result_cause(const scree_result *result)
{
    return text_string(&result->cause);
}

const char *scree_result_advice(const scree_result *result)
{
    return text_string(&result->found.advice);
}

void scree_result_free(scree_result *result)
{
    if (!result)
        return;
    search_result_free(&result->found);
    free(result->solutions);
    free(result->milestones);
    text_free(&result->cause);
    free(result);
}

const char *scree_outcome_name(scree_outcome outcome)
{
    static const char *const names[] = {
        [SCREE_CONVERGED] = "converged",  [SCREE_NOT_CONVERGED] = "not_converged",
        [SCREE_UNBOUNDED] = "unbounded",  [SCREE_NO_ROOT] = "no_root",
        [SCREE_UNDEFINED] = "undefined",  [SCREE_INTERRUPTED] = "interrupted",
        [SCREE_INFEASIBLE] = "infeasible"
    };
    return (size_t)outcome < COUNT_OF(names) ? names[outcome] : NULL;
}
