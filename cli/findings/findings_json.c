#include "findings/findings.h"
#include "print/json.h"

#include <math.h>

static void add_active_bounds(struct json *json, const struct findings *found, const double *x)
{
    const scree_problem *problem = found->job->problem;
    json_begin_object(json, "active_bounds");
    for (size_t i = 0; i < found->variables; i++) {
        const char *side = active_bound(problem, x, i);
        if (side)
            json_string(json, scree_problem_variable_name(problem, i), side);
    }
    json_end_object(json);
}

static void add_solution(struct json *json, const struct findings *found,
                         const scree_solution *solution)
{
    json_begin_object(json, NULL);
    json_numbers(json, "x", solution->x, found->variables);
    if (found->quarry == ROOTS)
        json_number(json, "residual", solution->residual);
    else
        json_number(json, "value", solution->value);
    json_count(json, "hits", solution->hits);
    if (found->quarry != ROOTS)
        json_number(json, "gradient_norm", solution->gradient_norm);
    add_active_bounds(json, found, solution->x);
    json_end_object(json);
}

static void add_uncertainty(struct json *json, const struct findings *found,
                            const scree_solution *best)
{
    json_numbers(json, "stderr", best->standard_errors, found->variables);
    json_begin_array(json, "covariance");
    for (size_t i = 0; i < found->variables; i++)
        json_numbers(json, NULL, best->covariance + i * found->variables, found->variables);
    json_end_array(json);
    json_number(json, "dof", best->degrees_of_freedom);
}

static void add_best(struct json *json, const struct findings *found)
{
    const scree_solution *best = scree_result_best(found->result);
    if (!best) {
        json_null(json, "best");
        return;
    }
    json_begin_object(json, "best");
    json_numbers(json, "x", best->x, found->variables);
    json_number(json, "value", best->value);
    if (found->quarry == ROOTS)
        json_number(json, "residual", best->residual);
    if (best->standard_errors)
        add_uncertainty(json, found, best);
    json_number(json, "violation", best->violation);
    add_active_bounds(json, found, best->x);
    json_end_object(json);
}

static void add_answer(struct json *json, const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    add_best(json, found);
    json_begin_array(json, found->quarry == ROOTS ? "roots" : "minima");
    for (size_t i = 0; i < summary->solution_count; i++)
        add_solution(json, found, scree_result_solution(found->result, i));
    json_end_array(json);
    json_count(json, "dimension", summary->dimension);
    if (isnan(summary->chance_of_new))
        json_null(json, "chance_of_new");
    else
        json_number(json, "chance_of_new", summary->chance_of_new);
}

static void add_batch(struct json *json, const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    json_begin_object(json, "sets");
    json_count(json, "count", summary->sets);
    json_count(json, "converged", summary->sets_converged);
    json_count(json, "not_converged", summary->sets_not_converged);
    json_count(json, "undefined", summary->sets_undefined);
    json_end_object(json);
    if (found->job->output || !scree_result_table(found->result))
        return;
    json_begin_array(json, "fits");
    for (size_t set = 0; set < summary->sets; set++) {
        struct set_fit fit = fit_of_set(found, set);
        struct cell number;
        json_begin_object(json, NULL);
        json_string(json, "name", name_of_set(found, set, &number));
        json_string(json, "status", scree_outcome_name(fit.outcome));
        json_numbers(json, "x", fit.x, found->variables);
        json_numbers(json, "stderr", fit.errors, found->variables);
        json_number(json, "value", fit.value);
        json_end_object(json);
    }
    json_end_array(json);
}

void print_findings_json(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_string(&json, "status", scree_outcome_name(summary->outcome));
    json_variables(&json, found->job->problem);
    (summary->sets ? add_batch : add_answer)(&json, found);
    if (found->quarry == FITS) {
        json_count(&json, "rows", summary->rows);
        json_count(&json, "rows_left_out", summary->rows_left_out);
    }

    json_count(&json, "starts", summary->starts);
    json_count(&json, "converged", summary->converged);
    json_count(&json, "diverged", summary->diverged);
    json_count(&json, "undefined", summary->undefined);
    json_count(&json, "evaluations", summary->evaluations);
    json_begin_object(&json, "seconds");
    json_number(&json, "compile", summary->compile_seconds);
    json_number(&json, "search", summary->search_seconds);
    json_number(&json, "total", seconds_now() - found->job->began);
    json_end_object(&json);
    json_string(&json, "device", scree_device_name(found->job->device));
    json_count(&json, "devices", scree_device_count(found->job->device));
    json_count(&json, "ranks", scree_cluster_size(found->job->cluster));
    json_end_object(&json);
}
