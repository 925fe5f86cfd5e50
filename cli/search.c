#include "search.h"

#include "interrupt.h"
#include "json.h"
#include "messages.h"
#include "progress.h"
#include "table.h"

#include <inttypes.h>
#include <stdio.h>

#define SAMPLE_OF_ROOTS 10
#define MAX_COORDINATES 8
#define SAMPLE_OF_COORDINATES 4
#define BEST_DIGITS 12
#define VALUE_DIGITS 10
#define COORDINATE_DIGITS 7
#define RESIDUAL_DIGITS 2

struct view {
    const struct job *job;
    enum quarry quarry;
    const scree_result *result;
    size_t variables;
};

static void add_solution(struct json *json, const struct view *view, const scree_solution *solution)
{
    json_begin_object(json, NULL);
    json_numbers(json, "x", solution->x, view->variables);
    if (view->quarry == ROOTS)
        json_number(json, "residual", solution->residual);
    else
        json_number(json, "value", solution->value);
    json_count(json, "hits", solution->hits);
    if (view->quarry == MINIMA)
        json_number(json, "gradient_norm", solution->gradient_norm);
    json_end_object(json);
}

static void add_best(struct json *json, const struct view *view)
{
    const scree_solution *best = scree_result_best(view->result);
    if (!best) {
        json_null(json, "best");
        return;
    }
    json_begin_object(json, "best");
    json_numbers(json, "x", best->x, view->variables);
    json_number(json, "value", best->value);
    if (view->quarry == ROOTS)
        json_number(json, "residual", best->residual);
    json_end_object(json);
}

static void print_json(const struct view *view)
{
    const scree_summary *summary = scree_result_summary(view->result);
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_string(&json, "status", scree_outcome_name(summary->outcome));
    json_variables(&json, view->job->problem);
    add_best(&json, view);
    json_begin_array(&json, view->quarry == ROOTS ? "roots" : "minima");
    for (size_t i = 0; i < summary->solution_count; i++)
        add_solution(&json, view, scree_result_solution(view->result, i));
    json_end_array(&json);

    json_count(&json, "starts", summary->starts);
    json_count(&json, "converged", summary->converged);
    json_count(&json, "diverged", summary->diverged);
    json_count(&json, "undefined", summary->undefined);
    json_count(&json, "evaluations", summary->evaluations);
    json_begin_object(&json, "seconds");
    json_number(&json, "compile", summary->compile_seconds);
    json_number(&json, "search", summary->search_seconds);
    json_number(&json, "total", seconds_now() - view->job->began);
    json_end_object(&json);
    json_string(&json, "device", scree_device_name(view->job->device));
    json_count(&json, "ranks", 1);
    json_end_object(&json);
}

static struct cell best_cell(const void *context, size_t row, size_t column)
{
    const struct view *view = context;
    if (column == 0)
        return text_cell(scree_problem_variable_name(view->job->problem, row));
    return rounded_cell(scree_result_best(view->result)->x[row], BEST_DIGITS);
}

static const char *verdict_of(const struct view *view)
{
    static const char *const verdicts[] = {
        [SCREE_CONVERGED] = "converged", [SCREE_NOT_CONVERGED] = "not converged",
        [SCREE_UNBOUNDED] = "unbounded", [SCREE_NO_ROOT] = "no root found",
        [SCREE_UNDEFINED] = "undefined", [SCREE_INTERRUPTED] = "interrupted"
    };
    return verdicts[scree_result_summary(view->result)->outcome];
}

static void print_best(const struct view *view)
{
    const scree_solution *best = scree_result_best(view->result);
    if (!best) {
        printf("%s: no start ended at a number\n", verdict_of(view));
        return;
    }
    if (view->quarry == MINIMA)
        printf("%s: best value %s at\n", verdict_of(view),
               rounded_cell(best->value, BEST_DIGITS).text);
    else
        printf("%s: %s residual %s at\n", verdict_of(view),
               scree_result_summary(view->result)->solution_count ? "a root with" : "least",
               rounded_cell(best->residual, RESIDUAL_DIGITS).text);
    size_t shown = at_most(view->variables, MAX_LISTED_VARIABLES);
    print_table(&(struct table){ shown, 2, 1, best_cell, view });
    print_omitted(shown, view->variables, "variables");
}

static size_t coordinates_shown(const struct view *view)
{
    return view->variables <= MAX_COORDINATES ? view->variables : SAMPLE_OF_COORDINATES;
}

/* The columns: the value or residual, the hits, the first coordinates, and a remark. */
static struct cell solution_cell(const void *context, size_t row, size_t column)
{
    const struct view *view = context;
    bool roots = view->quarry == ROOTS;
    const scree_solution *solution = row ? scree_result_solution(view->result, row - 1) : NULL;
    if (column == 0 && !solution)
        return text_cell(roots ? "residual" : "value");
    if (column == 0)
        return roots ? rounded_cell(solution->residual, RESIDUAL_DIGITS)
                     : rounded_cell(solution->value, VALUE_DIGITS);
    if (column == 1)
        return solution ? count_cell(solution->hits) : text_cell("hits");

    size_t variable = column - 2;
    if (variable < coordinates_shown(view))
        return solution ? rounded_cell(solution->x[variable], COORDINATE_DIGITS)
                        : text_cell(scree_problem_variable_name(view->job->problem, variable));
    if (solution && !solution->converged && !roots)
        return text_cell("(not converged)");
    return text_cell(variable < view->variables ? "..." : "");
}

static void print_solutions(const struct view *view)
{
    const scree_summary *summary = scree_result_summary(view->result);
    size_t count = summary->solution_count;
    /* So many roots mostly lie on a curve or a surface, which a few show as well. */
    bool sample = view->quarry == ROOTS && summary->more_solutions && !view->job->top;
    size_t shown = sample ? at_most(count, SAMPLE_OF_ROOTS) : count;
    size_t remark = 2 + coordinates_shown(view);
    print_table(&(struct table){ shown + 1, remark + 1, 1U << remark, solution_cell, view });
    if (view->quarry == ROOTS && summary->more_solutions)
        printf("  ... %s--top N lists more\n", sample ? "a sample; " : "");
    print_omitted(coordinates_shown(view), view->variables, "variables");
}

/* A table of one row would only repeat the best, and no root is better than another. */
static void print_answer(const struct view *view)
{
    const scree_summary *summary = scree_result_summary(view->result);
    bool several =
        summary->solution_count > 1 || (view->quarry == ROOTS && summary->more_solutions);
    if (view->quarry == ROOTS && several) {
        printf("%s: %s%zu root%s\n", verdict_of(view), summary->more_solutions ? "more than " : "",
               summary->solution_count, summary->solution_count == 1 ? "" : "s");
    } else {
        print_best(view);
    }
    if (several) {
        putchar('\n');
        print_solutions(view);
    }
}

static void print_counts(const struct view *view)
{
    const scree_summary *summary = scree_result_summary(view->result);
    printf("\n%" PRIu64 " start%s: %" PRIu64 " converged", summary->starts,
           summary->starts == 1 ? "" : "s", summary->converged);
    if (summary->diverged)
        printf(", %" PRIu64 " diverged", summary->diverged);
    if (summary->undefined)
        printf(", %" PRIu64 " undefined", summary->undefined);
    printf("\n%" PRIu64 " gradient%s in %.3g s on %s\n", summary->evaluations,
           summary->evaluations == 1 ? "" : "s", summary->search_seconds,
           scree_device_name(view->job->device));
}

static void print_result(const struct view *view)
{
    const struct job *job = view->job;
    if (job->json) {
        print_json(view);
    } else if (!job_output_is_stdout(job)) {
        print_answer(view);
        print_counts(view);
    }
    if (job->quiet)
        return;
    (void)fflush(stdout); /* so that the notes come last, where they are seen */
    print_notes(scree_result_advice(view->result));
    if (job->json && view->quarry == ROOTS && scree_result_summary(view->result)->more_solutions)
        print_notes("there are more roots than those listed; --top N sets the limit\n");
}

static bool load_init(struct job *job)
{
    if (!job->points_path)
        return true;
    if (!job_read_points(job))
        return false;
    if (scree_points_count(job->points) == 0)
        return fail_usage(job, "'%s' has no rows to start from", job->points_path);
    return job_check(
        job, scree_options_set_matrix(job->options, "init", scree_points_values(job->points),
                                      scree_points_count(job->points),
                                      scree_problem_variable_count(job->problem), &job->error));
}

static enum exit_code exit_code_of(scree_outcome outcome)
{
    if (outcome == SCREE_INTERRUPTED)
        return EXIT_INTERRUPTED;
    return outcome == SCREE_CONVERGED ? EXIT_ANSWER : EXIT_NO_ANSWER;
}

void run_search(struct job *job, enum quarry quarry)
{
    if (!job_load_problem(job) || !load_init(job) || !job_open_device(job))
        return;
    struct progress_bar bar;
    scree_result *result = NULL;
    progress_begin(&bar, job->options, job->quiet);
    scree_status status = (quarry == ROOTS ? scree_solve : scree_minimize)(
        &result, job->problem, job->device, job->options, &job->error);
    progress_end(&bar);

    /* Ctrl-C also reaches the driver's compiler, whose failure is then no news. */
    if (status == SCREE_SYSTEM_FAILURE && was_interrupted()) {
        (void)fail_with(job, EXIT_INTERRUPTED, "interrupted before there was a result");
    } else if (job_check(job, status)) {
        print_result(
            &(struct view){ job, quarry, result, scree_problem_variable_count(job->problem) });
        job->exit_code = exit_code_of(scree_result_summary(result)->outcome);
    }
    scree_result_free(result);
}
