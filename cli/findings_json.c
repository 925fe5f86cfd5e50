#include "findings.h"
#include "json.h"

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
    if (found->quarry == MINIMA)
        json_number(json, "gradient_norm", solution->gradient_norm);
    add_active_bounds(json, found, solution->x);
    json_end_object(json);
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
    json_number(json, "violation", best->violation);
    add_active_bounds(json, found, best->x);
    json_end_object(json);
}

void print_findings_json(const struct findings *found)
{
    const scree_summary *summary = scree_result_summary(found->result);
    struct json json = { 0 };
    json_begin_object(&json, NULL);
    json_string(&json, "status", scree_outcome_name(summary->outcome));
    json_variables(&json, found->job->problem);
    add_best(&json, found);
    json_begin_array(&json, found->quarry == ROOTS ? "roots" : "minima");
    for (size_t i = 0; i < summary->solution_count; i++)
        add_solution(&json, found, scree_result_solution(found->result, i));
    json_end_array(&json);
    json_count(&json, "dimension", summary->dimension);
    if (isnan(summary->chance_of_new))
        json_null(&json, "chance_of_new");
    else
        json_number(&json, "chance_of_new", summary->chance_of_new);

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
    json_count(&json, "ranks", 1);
    json_end_object(&json);
}
