#include "fit/model.h"

#include "codegen/pipeline.h"
#include "ir/derive.h"
#include "ir/relations.h"

#include <stdlib.h>

static bool add_outputs(struct model *model, size_t statement)
{
    struct problem *problem = model->problem;
    struct graph *graph = &problem->graph;
    node_id parts[TERM_PART_COUNT];
    fit_term_parts(problem, statement, parts);
    parts[TERM_RESIDUAL] = shape_for_host(graph, parts[TERM_RESIDUAL]);
    node_id slopes = derive_gradient(graph, parts[TERM_RESIDUAL], problem->input);
    bool ok = LIST_PUSH(&model->outputs, slopes);
    for (int part = 0; part < TERM_PART_COUNT; part++)
        ok = ok && LIST_PUSH(&model->outputs, parts[part]);
    return ok;
}

static void sort_columns(struct model *model)
{
    struct problem *problem = model->problem;
    for (size_t k = 0; k < model->fits; k++) {
        const struct fit_statement *fit = &problem->fits.items[k];
        find_loads(&problem->graph, measured_on_left(problem, k) ? fit->right : fit->left,
                   INPUT_TARGETS, model->explains);
    }
    const struct fit_statement *first = problem->fits.items;
    bool *measured = model->explains + model->columns;
    find_loads(&problem->graph, measured_on_left(problem, 0) ? first->left : first->right,
               INPUT_TARGETS, measured);
    for (size_t c = model->columns; c-- > 0;)
        if (measured[c])
            model->measured = c;
}

static bool count_constraints(struct model *model, struct error *error)
{
    struct relations relations;
    bool ok = relations_make(&relations, model->problem, CONSTRAINTS, error);
    model->equalities = relations.equalities;
    model->inequalities = relations.size - relations.equalities;
    relations_free(&relations);
    return ok;
}

bool model_make(struct model *model, struct problem *problem, double start_low, double start_high,
                struct error *error)
{
    struct graph *graph = &problem->graph;
    *model = (struct model){ .problem = problem,
                             .n = problem->variable_count,
                             .fits = problem->fits.count,
                             .columns = problem->used_columns,
                             .reads_all_rows = fits_need_all_rows(problem),
                             .all_linear = true };
    if (model->n > MAX_FIT_VARIABLES) {
        (void)fail_input(error, "a fit has at most %d variables, and this has %zu",
                         MAX_FIT_VARIABLES, model->n);
        error_hint(error, "write it as 'minimize sum((L - R)^2 for row in data)'");
        return false;
    }
    if (!box_make(&model->box, problem, start_low, start_high, error) ||
        !count_constraints(model, error))
        return false;
    model->linear = ALLOCATE(bool, model->n);
    model->explains = ALLOCATE(bool, 2 * model->columns);
    bool ok = model->linear && model->explains;
    for (size_t k = 0; ok && k < model->fits; k++)
        ok = add_outputs(model, k);
    if (!ok)
        return fail_memory(error);

    finish_for_host(graph, model->outputs.items, model->outputs.count);
    model->host_work = estimate_host_work(graph, model->outputs.items, model->outputs.count) +
                       (double)(model->fits * model->n * (model->n + 4));
    sort_columns(model);
    find_linear_variables(problem, model->linear);
    for (size_t i = 0; i < model->n; i++) {
        bool is_free = problem->lower[i] < problem->upper[i];
        model->free_count += is_free;
        model->any_linear |= is_free && model->linear[i];
        model->all_linear &= !is_free || model->linear[i];
    }
    return !graph->failed || fail_memory(error);
}

void model_free(struct model *model)
{
    free(model->box.sides);
    free(model->linear);
    free(model->explains);
    free(model->outputs.items);
}

bool row_evaluator_make(struct row_evaluator *rows, const struct model *model)
{
    *rows =
        (struct row_evaluator){ .model = model,
                                .evaluator =
                                    evaluator_create(&model->problem->graph, model->outputs.items,
                                                     model->outputs.count),
                                .terms = allocate(model->fits * term_width(model), sizeof(double)),
                                .outputs = ALLOCATE(double *, model->outputs.count) };
    if (!rows->evaluator || !rows->terms || !rows->outputs)
        return false;
    double **output = rows->outputs;
    for (size_t k = 0; k < model->fits; k++) {
        double *terms = *output++ = rows->terms + k * term_width(model);
        for (int part = 0; part < TERM_PART_COUNT; part++)
            *output++ = terms + model->n + part;
    }
    return true;
}

void row_evaluator_free(struct row_evaluator *rows)
{
    evaluator_free(rows->evaluator);
    free(rows->terms);
    free((void *)rows->outputs);
}

const double *evaluate_row(struct row_evaluator *rows, const double *x, const double *row)
{
    struct bindings bindings = problem_bindings(rows->model->problem, x);
    bindings.input[INPUT_TARGETS] = row;
    evaluator_run(rows->evaluator, &bindings, rows->outputs);
    return rows->terms;
}
