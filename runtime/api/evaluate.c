#include "ir/evaluate.h"
#include "api/handles.h"
#include "io/matrix.h"
#include "optim/points.h"

#include <stdlib.h>
#include <string.h>

struct scree_evaluation {
    struct points points;
};

static double *allocate_rows(size_t rows, size_t columns)
{
    return columns && rows > SIZE_MAX / columns ? NULL : allocate(rows * columns, sizeof(double));
}

static bool allocate_results(struct points *points, size_t n, bool hessian, struct error *error)
{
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

static bool write_output(struct matrix_writer *writer, const struct points *points, size_t n,
                         struct error *error)
{
    double *row = ALLOCATE(double, output_columns(points, n));
    bool ok = row || fail_memory(error);
    for (size_t r = 0; ok && r < points->rows; r++) {
        row[0] = points->values[r];
        memcpy(row + 1, points->gradients + r * n, n * sizeof *row);
        if (points->hessians)
            memcpy(row + 1 + n, points->hessians + r * n * n, n * n * sizeof *row);
        ok = matrix_writer_add(writer, row, 1, error);
    }
    free(row);
    return ok && matrix_writer_commit(writer, error);
}

/* With no variables there is no gradient, and nothing for a kernel to vary. */
static bool evaluate_without_variables(struct problem *problem, enum precision precision,
                                       struct points *points, struct error *error)
{
    double value = 0;
    struct bindings bindings = problem_bindings(problem, NULL);
    if (!evaluate_once(&problem->graph, problem->objective, &bindings, &value))
        return fail_memory(error);
    for (size_t r = 0; r < points->rows; r++)
        points->values[r] = precision == PRECISION_F32 ? (float)value : value;
    points->on_host = true;
    return true;
}

static bool evaluate(struct points *points, scree_problem *problem, struct device *device,
                     const scree_options *options, struct error *error)
{
    size_t n = problem->problem.variable_count;
    struct points_options how = { .precision = options->search.precision };
    struct matrix_writer *writer = NULL;
    bool ok = ready_objective(problem, error) &&
              allocate_results(points, n, options->hessian, error) &&
              (!options->output || open_output(&writer, problem, points, options->output, error)) &&
              (n ? evaluate_points(&problem->problem, device, &how, points, error)
                 : evaluate_without_variables(&problem->problem, how.precision, points, error)) &&
              (!writer || write_output(writer, points, n, error));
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
    if (*out ? evaluate(&(*out)->points, problem, device->device, &settings, &cause)
             : fail_memory(&cause))
        return SCREE_OK;
    scree_evaluation_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, problem);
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
