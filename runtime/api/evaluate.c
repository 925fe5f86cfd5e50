#include "api/handles.h"
#include "io/matrix.h"
#include "optim/points.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NUMBERS_BETWEEN_REPORTS 65536 /* that are written */

struct scree_evaluation {
    struct points points;
};

struct scree_evaluator {
    scree_problem *problem;
    struct points_runner *runner;
    bool hessian;
};

/* With a file to write, the rows are gone through twice. */
struct listener {
    const scree_options *options;
    double began;
    size_t rows, passes, pass;
};

static bool on_rows(void *context, size_t done)
{
    const struct listener *listener = context;
    double passes_done = (double)listener->pass + (double)done / (double)listener->rows;
    scree_progress progress = { .fraction = passes_done / (double)listener->passes,
                                .seconds = clock_seconds() - listener->began,
                                .rows = listener->pass ? listener->rows : done };
    return listener->options->progress(listener->options->progress_context, &progress);
}

static void listen_to(struct points *points, struct listener *listener,
                      const scree_options *options, size_t passes)
{
    if (!options || !options->progress)
        return;
    *listener = (struct listener){ options, clock_seconds(), points->rows, passes, 0 };
    points->progress = on_rows;
    points->context = listener;
}

static double *allocate_rows(size_t rows, size_t columns)
{
    return columns && rows > SIZE_MAX / columns ? NULL : allocate(rows * columns, sizeof(double));
}

static bool allocate_results(struct points *points, size_t n, bool hessian, struct error *error)
{
    if (hessian && n > MAX_HESSIAN_VARIABLES)
        return fail_input(error, "the Hessian of %zu variables is too large: the limit is %d", n,
                          MAX_HESSIAN_VARIABLES);
    points->values = allocate_rows(points->rows, 1);
    points->gradients = allocate_rows(points->rows, n);
    points->hessians = hessian ? allocate_rows(points->rows, n * n) : NULL;
    return (points->values && points->gradients && (points->hessians || !hessian)) ||
           fail_memory(error);
}

static size_t output_columns(const struct points *points, size_t n)
{
    return 1 + n + (points->hessians ? n * n : 0);
}

/* The names follow one another in `out`, each with its NUL. */
static void name_columns(const scree_problem *problem, bool hessian, struct text *out)
{
    size_t n = problem->problem.variable_count;
    text_printf(out, "value%c", '\0');
    for (size_t i = 0; i < n; i++)
        text_printf(out, "df_d%s%c", problem->names[i], '\0');
    for (size_t i = 0; hessian && i < n * n; i++)
        text_printf(out, "d2f_d%s_d%s%c", problem->names[i / n], problem->names[i % n], '\0');
}

static bool open_output(struct matrix_writer **writer, const scree_problem *problem,
                        const struct points *points, const char *path, struct error *error)
{
    size_t columns = output_columns(points, problem->problem.variable_count);
    struct text bytes = { 0 };
    name_columns(problem, points->hessians != NULL, &bytes);
    const char **names = split_names(&bytes, columns);
    bool ok =
        (names || fail_memory(error)) && matrix_writer_open(writer, path, columns, names, error);
    free((void *)names);
    text_free(&bytes);
    return ok;
}

static bool write_output(struct matrix_writer *writer, struct points *points, size_t n,
                         struct error *error)
{
    size_t columns = output_columns(points, n);
    size_t period = NUMBERS_BETWEEN_REPORTS / columns + 1;
    double *row = ALLOCATE(double, columns);
    bool ok = row || fail_memory(error);
    for (size_t r = 0; ok && r < points->rows && (r % period || points_go_on(points, r)); r++) {
        row[0] = points->values[r];
        memcpy(row + 1, points->gradients + r * n, n * sizeof *row);
        if (points->hessians)
            memcpy(row + 1 + n, points->hessians + r * n * n, n * n * sizeof *row);
        ok = matrix_writer_add(writer, row, 1, error);
    }
    free(row);
    return ok && (points->interrupted || matrix_writer_commit(writer, error));
}

static bool evaluate(struct points *points, scree_problem *problem, struct device *device,
                     const scree_options *options, struct error *error)
{
    size_t n = problem->problem.variable_count;
    struct points_options how = { .precision = options->search.precision };
    struct matrix_writer *writer = NULL;
    struct listener listener;
    listen_to(points, &listener, options, options->output ? 2 : 1);
    bool ok = ready_objective(problem, error) &&
              allocate_results(points, n, options->hessian, error) &&
              (!options->output || open_output(&writer, problem, points, options->output, error)) &&
              evaluate_points(&problem->problem, device, &how, points, error);
    listener.pass = 1;
    ok = ok && (!writer || points->interrupted || write_output(writer, points, n, error));
    points->context = NULL;
    matrix_writer_free(writer);
    return ok;
}

scree_status scree_evaluate(scree_evaluation **out, scree_problem *problem, scree_device *device,
                            const double *x, size_t rows, const scree_options *options,
                            scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct error cause;
    *out = ALLOCATE(scree_evaluation, 1);
    if (*out)
        (*out)->points = (struct points){ .rows = rows, .x = x };
    bool ok = *out ? evaluate(&(*out)->points, problem, device->device, &settings, &cause)
                   : fail_memory(&cause);
    if (!ok || (*out)->points.interrupted) {
        scree_evaluation_free(*out);
        *out = NULL;
    }
    return ok ? SCREE_OK : report_problem_failure(error, &cause, problem);
}

const double *scree_evaluation_values(const scree_evaluation *evaluation)
{
    return evaluation->points.values;
}

const double *scree_evaluation_gradients(const scree_evaluation *evaluation)
{
    return evaluation->points.gradients;
}

const double *scree_evaluation_hessians(const scree_evaluation *evaluation)
{
    return evaluation->points.hessians;
}

bool scree_evaluation_on_host(const scree_evaluation *evaluation)
{
    return evaluation->points.on_host;
}

void scree_evaluation_free(scree_evaluation *evaluation)
{
    if (!evaluation)
        return;
    free(evaluation->points.values);
    free(evaluation->points.gradients);
    free(evaluation->points.hessians);
    free(evaluation);
}

scree_status scree_evaluator_create(scree_evaluator **out, scree_problem *problem,
                                    scree_device *device, const scree_options *options,
                                    scree_error **error)
{
    struct scree_options settings = options_or_defaults(options);
    struct points_options how = { .precision = settings.search.precision };
    struct error cause;
    *out = ALLOCATE(scree_evaluator, 1);
    if (*out)
        **out = (scree_evaluator){ .problem = problem, .hessian = settings.hessian };
    if ((*out || fail_memory(&cause)) && ready_objective(problem, &cause) &&
        points_runner_create(&(*out)->runner, &problem->problem, device->device, &how,
                             settings.hessian, &cause))
        return SCREE_OK;
    scree_evaluator_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, problem);
}

scree_status scree_evaluator_run(double *values, double *gradients, double *hessians,
                                 scree_evaluator *evaluator, const double *x, size_t rows,
                                 const scree_options *options, scree_error **error)
{
    struct points points = { .rows = rows, .x = x };
    points.values = values;
    points.gradients = gradients;
    points.hessians = hessians;
    struct listener listener;
    struct error cause;
    listen_to(&points, &listener, options, 1);
    bool ok = (!hessians || evaluator->hessian ||
               fail_input(&cause, "the evaluator was made without the option 'hessian'")) &&
              points_runner_run(evaluator->runner, &points, &cause);
    for (size_t r = 0; points.interrupted && r < rows; r++)
        values[r] = NAN;
    return ok ? SCREE_OK : report_problem_failure(error, &cause, evaluator->problem);
}

void scree_evaluator_free(scree_evaluator *evaluator)
{
    if (evaluator)
        points_runner_free(evaluator->runner);
    free(evaluator);
}
