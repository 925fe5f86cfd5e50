#include "fit/curve.h"
#include "api/handles.h"

#include <stdlib.h>
#include <string.h>

struct curve_handle {
    scree_curve view; /* first, so that the caller's pointer is the handle's */
    struct curve curve;
    char *measured;
};

static char *copy_span(const scree_problem *problem, struct span span)
{
    return strndup(problem->source.text + span.begin, span.end - span.begin);
}

static const char *column_title(const scree_problem *handle, size_t place)
{
    const struct data_column *column = problem_used_column(&handle->problem, (uint32_t)place);
    const struct table_column *read = handle->data.table.columns;
    const char *title = read ? read[column - handle->problem.columns.items].title : NULL;
    return title && *title ? title : column->name;
}

static const char *across_title(const scree_problem *handle, const struct curve *curve)
{
    if (curve->kind == ACROSS_COLUMN)
        return column_title(handle, curve->column);
    return curve->kind == ACROSS_ROW ? "row" : NULL;
}

/* A side that is just a column goes by that column's header. */
static const char *side_title(const scree_problem *handle, const char *text)
{
    for (uint32_t place = 0; place < handle->problem.used_columns; place++)
        if (strcmp(text, problem_used_column(&handle->problem, place)->name) == 0)
            return column_title(handle, place);
    return text;
}

static bool fill(struct curve_handle *handle, scree_problem *problem, size_t set, size_t statement,
                 const double *x, struct error *error)
{
    if (statement >= problem->problem.fits.count)
        return fail_input(error, "the source has %zu fit statements, so none has the index %zu",
                          problem->problem.fits.count, statement);
    if (!check_data_given(problem, error))
        return false;
    if (set >= problem->data.sets)
        return fail_input(error, "there are %zu data sets, so none has the index %zu",
                          problem->data.sets, set);
    const struct curve *curve = &handle->curve;
    if (!curve_make(&handle->curve, &problem->problem, &problem->data, set, statement, x, error))
        return false;
    const struct fit_statement *fit = &problem->problem.fits.items[statement];
    handle->measured =
        copy_span(problem, curve->measured_on_left ? fit->left_span : fit->right_span);
    if (!handle->measured)
        return fail_memory(error);
    handle->view = (scree_curve){ .across_title = across_title(problem, curve),
                                  .measured_title = side_title(problem, handle->measured),
                                  .count = curve->count,
                                  .across = curve->across,
                                  .measured = curve->measured,
                                  .residuals = curve->residual,
                                  .line_count = curve->line_count,
                                  .line_across = curve->line_across,
                                  .line_model = curve->line_model,
                                  .is_sample = curve->is_sample,
                                  .has_outliers = curve->has_outliers,
                                  .is_logarithmic = curve->is_logarithmic,
                                  .is_weighted = fit->weight_span.end != 0 };
    return true;
}

scree_status scree_curve_create(scree_curve **out, scree_problem *problem, size_t set,
                                size_t statement, const double *x, const scree_options *options,
                                scree_error **error)
{
    (void)options;
    struct error cause;
    struct curve_handle *handle = ALLOCATE(struct curve_handle, 1);
    *out = (scree_curve *)handle;
    if (handle ? fill(handle, problem, set, statement, x, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_curve_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, problem);
}

void scree_curve_free(scree_curve *curve)
{
    struct curve_handle *handle = (struct curve_handle *)curve;
    if (!handle)
        return;
    free(handle->curve.across);
    free(handle->measured);
    free(handle);
}
