#include "commands/commands.h"
#include "job/messages.h"
#include "job/progress.h"
#include "print/json.h"
#include "print/table.h"

#include <stdio.h>

#define MAX_HESSIAN_SHOWN 8
#define HESSIAN_DIGITS 8

struct view {
    const struct job *job;
    const scree_evaluation *evaluation;
    size_t variables;
};

static struct cell gradient_cell(const void *context, size_t row, size_t column)
{
    static const char *const titles[] = { "variable", "at", "derivative" };
    const struct view *view = context;
    if (row == 0)
        return text_cell(titles[column]);
    if (column == 0)
        return text_cell(scree_problem_variable_name(view->job->problem, row - 1));
    const double *values = column == 1 ? scree_points_values(view->job->points)
                                       : scree_evaluation_gradients(view->evaluation);
    return exact_cell(values[row - 1]);
}

static struct cell hessian_cell(const void *context, size_t row, size_t column)
{
    const struct view *view = context;
    if (row == 0 && column == 0)
        return text_cell("hessian");
    if (row == 0 || column == 0)
        return text_cell(scree_problem_variable_name(view->job->problem, row + column - 1));
    const double *hessian = scree_evaluation_hessians(view->evaluation);
    return rounded_cell(hessian[(row - 1) * view->variables + column - 1], HESSIAN_DIGITS);
}

static void print_tables(const struct view *view)
{
    printf("value = %s\n", exact_cell(*scree_evaluation_values(view->evaluation)).text);
    if (view->variables == 0)
        return;
    size_t shown = at_most(view->variables, MAX_LISTED_VARIABLES);
    putchar('\n');
    print_table(&(struct table){ shown + 1, 3, 1, gradient_cell, view });
    print_omitted(shown, view->variables, "variables");

    if (scree_evaluation_hessians(view->evaluation)) {
        shown = at_most(view->variables, MAX_HESSIAN_SHOWN);
        putchar('\n');
        print_table(&(struct table){ shown + 1, shown + 1, 1, hessian_cell, view });
        print_omitted(shown, view->variables, "rows and columns");
    }
}

static void add_derivatives(struct json *json, const scree_evaluation *evaluation, size_t n)
{
    const double *hessian = scree_evaluation_hessians(evaluation);
    json_number(json, "value", *scree_evaluation_values(evaluation));
    json_numbers(json, "gradient", scree_evaluation_gradients(evaluation), n);
    if (!hessian)
        return;
    json_begin_array(json, "hessian");
    for (size_t row = 0; row < n; row++)
        json_numbers(json, NULL, hessian + row * n, n);
    json_end_array(json);
}

static void print_json(const struct view *view)
{
    const struct job *job = view->job;
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_variables(&json, job->problem);
    if (job->points_path)
        json_count(&json, "rows", scree_points_count(job->points));
    else
        add_derivatives(&json, view->evaluation, view->variables);
    bool on_host = scree_evaluation_on_host(view->evaluation);
    json_string(&json, "device", on_host ? "host" : scree_device_name(job->device));
    json_end_object(&json);
}

static bool load_points(struct job *job)
{
    if (job->points_path)
        return job_read_points(job);
    if (!job->at && scree_problem_variable_count(job->problem))
        return fail_usage(job, "'scree eval' needs a point: --at '%s=1,...', or --points FILE",
                          scree_problem_variable_name(job->problem, 0));
    return job_check(
        job, scree_points_parse(&job->points, job->problem, job->at ? job->at : "", &job->error));
}

static bool check_flags(struct job *job)
{
    if (job->at && job->points_path)
        return fail_usage(job, "--at and --points both say where to evaluate: give only one");
    if (job->points_path && !job->output)
        return fail_usage(job, "--points needs -o OUT.npy or -o OUT.csv; -o - prints CSV");
    return true;
}

static void run(struct job *job)
{
    if (!check_flags(job) || !job_load_problem(job) || !load_points(job) || !job_open_device(job))
        return;
    scree_evaluation *evaluation = NULL;
    struct progress_bar bar = { 0 };
    if (job->points_path)
        progress_begin(&bar, job->options, COUNT_ROWS, job->quiet);
    scree_status status =
        scree_evaluate(&evaluation, job->problem, job->device, scree_points_values(job->points),
                       scree_points_count(job->points), job->options, &job->error);
    progress_end(&bar);
    if (!job_check_long_call(job, status))
        return;
    if (!evaluation) {
        (void)fail_with(job, EXIT_INTERRUPTED, "interrupted before there was a result");
        return;
    }
    job_show_data_notes(job);
    struct view view = { job, evaluation, scree_problem_variable_count(job->problem) };
    if (job->json)
        print_json(&view);
    else if (!job->output)
        print_tables(&view);
    scree_evaluation_free(evaluation);
}

const struct command eval_command = {
    .name = "eval",
    .bit = FOR_EVAL,
    .operands = "FILE (--at POINT | --points FILE -o FILE) [FLAG...]",
    .summary = "compute the value and the derivatives at given points",
    .details = "Computes the value and the gradient with the generated kernel, ignoring bounds.\n"
               "The default precision is f64. FILE is - for standard input.\n",
    .run = run,
};
