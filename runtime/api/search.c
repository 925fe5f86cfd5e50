#include "api/shared_search.h"
#include "fit/fit.h"
#include "io/matrix.h"
#include "optim/crew.h"
#include "optim/sampled.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum quest { QUEST_MINIMA, QUEST_ROOTS, QUEST_FIT };

struct scree_result {
    struct search_result found;
    struct fit_result fit;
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
    scree_progress view = { .fraction = progress->fraction,
                            .starts = progress->starts,
                            .seconds = progress->seconds };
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

static bool make_views(scree_result *result, const struct source *source, size_t sets,
                       struct error *error)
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
    const struct fit_result *fit = &result->fit;
    result->best = view_point(&found->best);
    result->best.standard_errors = fit->errors;
    result->best.covariance = fit->covariance;
    result->best.degrees_of_freedom = fit->freedom;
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
                                       .chance_of_new = found->chance_of_new,
                                       .rows = fit->rows,
                                       .rows_left_out = fit->rows_left_out,
                                       .sets = sets,
                                       .sets_converged = fit->sets[SET_CONVERGED],
                                       .sets_not_converged = fit->sets[SET_NOT_CONVERGED],
                                       .sets_undefined = fit->sets[SET_UNDEFINED] };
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

static bool check_quest(scree_problem *handle, enum quest quest, struct error *error)
{
    const struct problem *problem = &handle->problem;
    if (!check_not_network(problem, error))
        return false;
    if (quest != QUEST_FIT && problem->goal == GOAL_FIT) {
        (void)fail_at(error, problem->fits.items[0].span, "the file asks for a fit, not for %s",
                      quest == QUEST_ROOTS ? "roots" : "a minimum");
        error_hint(error, "use the fit command");
        return false;
    }
    if (quest == QUEST_FIT && problem->goal != GOAL_FIT) {
        (void)fail_input(error, "the source has no 'fit' statement");
        error_hint(
            error,
            problem->first_data.end
                ? "for another goal over data, use the minimize or solve command, with --data"
                : "a fit is written as in 'data x, y; var a, b; fit y = a*x + b'");
        return false;
    }
    return (quest == QUEST_FIT ? check_data_given(handle, error)
                               : ready_objective(handle, error)) &&
           (problem->variable_count || fail_input(error, "there are no variables to search over"));
}

static size_t batch_sets(const scree_problem *problem)
{
    return problem->data.is_batch ? problem->data.sets : 0;
}

static bool lead(scree_result *result, enum quest quest, scree_problem *problem,
                 struct device *device, const scree_options *options, struct error *error)
{
    size_t variables = problem->problem.variable_count;
    size_t sets = batch_sets(problem);
    struct listener listener = { options, NULL };
    struct search_options search = options->search;
    search.progress = options->progress ? on_progress : NULL;
    search.end_points = options->output && !sets ? on_end_points : NULL;
    search.context = &listener;

    if (options->output &&
        !(sets ? open_fit_table(&listener.writer, problem, options->output, error)
               : matrix_writer_open(&listener.writer, options->output, variables, problem->names,
                                    error)))
        return false;
    bool ok = quest == QUEST_FIT
                  ? fit_run(&problem->problem, &problem->data, device, &search, &result->found,
                            &result->fit, error)
                  : search_over_data(&problem->problem, device, &search, &result->found, error);
    if (ok && listener.writer)
        ok = (!result->fit.table ||
              add_fit_table(listener.writer, problem, result->fit.table, error)) &&
             finish_output(listener.writer, options->output, &result->found, error);
    matrix_writer_free(listener.writer);
    return ok && make_views(result, &problem->source, sets, error);
}

static bool follow(scree_result *result, scree_problem *problem, struct device *device,
                   const struct search_options *search, struct error *error)
{
    return search->ranks ? fit_run(&problem->problem, &problem->data, device, search,
                                   &result->found, &result->fit, error)
                         : crew_serve(search->crew, device, error);
}

static bool run(scree_result *result, enum quest quest, scree_problem *problem,
                scree_device *device, scree_options *options, struct error *error)
{
    struct search_options *search = &options->search;
    struct thread_ranks *threads = NULL;
    search->solve = quest == QUEST_ROOTS;
    if (!check_quest(problem, quest, error) ||
        (options->init && !take_init(search, options, problem->problem.variable_count, error)) ||
        !check_same_search(device, problem, search, error) ||
        !enlist(&threads, device, batch_sets(problem) > 0, search, error))
        return false;
    bool ok = cluster_rank(device->cluster) == 0
                  ? lead(result, quest, problem, device->device, options, error)
                  : follow(result, problem, device->device, search, error);
    return dismiss(threads, ok, error);
}

static scree_status search(scree_result **out, enum quest quest, scree_problem *problem,
                           scree_device *device, const scree_options *options, scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct error cause;
    *out = ALLOCATE(scree_result, 1);
    bool ok = *out ? run(*out, quest, problem, device, &settings, &cause) : fail_memory(&cause);
    ok = agree_on_call(device->cluster, ok, &cause);
    if (!ok || cluster_rank(device->cluster) > 0) {
        scree_result_free(*out);
        *out = NULL;
    }
    return ok ? SCREE_OK : report_problem_failure(error, &cause, problem);
}

scree_status scree_minimize(scree_result **out, scree_problem *problem, scree_device *device,
                            const scree_options *options, scree_error **error)
{
    return search(out, QUEST_MINIMA, problem, device, options, error);
}

scree_status scree_solve(scree_result **out, scree_problem *problem, scree_device *device,
                         const scree_options *options, scree_error **error)
{
    return search(out, QUEST_ROOTS, problem, device, options, error);
}

scree_status scree_fit(scree_result **out, scree_problem *problem, scree_device *device,
                       const scree_options *options, scree_error **error)
{
    return search(out, QUEST_FIT, problem, device, options, error);
}

const double *scree_result_table(const scree_result *result)
{
    return result->fit.table;
}

const scree_summary *scree_result_describe(const scree_result *result)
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
    fit_result_free(&result->fit);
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
