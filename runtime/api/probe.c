#include "api/handles.h"
#include "ir/evaluate.h"
#include "ir/relations.h"

#include <stdlib.h>
#include <string.h>

struct scree_probe {
    const struct problem *problem;
    struct evaluator *evaluator;
    double cost;
    double *residuals;
    scree_relation *relations;
    size_t relation_count;
    struct text texts; /* of the relations, each with its NUL */
};

static scree_relation_kind kind_of(const struct problem *problem, const struct relation *relation)
{
    if (!relation->equality)
        return SCREE_INEQUALITY;
    for (size_t i = 0; i < problem->constraints.count; i++)
        if (problem->constraints.items[i].span.end == relation->span.end)
            return SCREE_EQUALITY;
    return SCREE_EQUATION;
}

static void add_text(struct text *out, const scree_problem *handle, struct span span)
{
    if (span.end)
        text_add_bytes(out, handle->source.text + span.begin, span.end - span.begin);
    else
        text_printf(out, "%s = 0", handle->problem.name);
    text_add_bytes(out, "", 1);
}

static bool describe(scree_probe *probe, const scree_problem *handle, const struct relations *all,
                     struct error *error)
{
    const struct family *families = all->families.items;
    size_t count = all->families.count;
    for (size_t i = 0; i < count; i++)
        add_text(&probe->texts, handle, families[i].relation.span);
    probe->relations = ALLOCATE(scree_relation, count);
    if (!probe->relations || probe->texts.failed)
        return fail_memory(error);
    const char *text = text_string(&probe->texts);
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1) {
        size_t end = i + 1 < count ? families[i + 1].first : all->size;
        probe->relations[i] = (scree_relation){ kind_of(&handle->problem, &families[i].relation),
                                                text, families[i].first, end - families[i].first };
    }
    probe->relation_count = count;
    return true;
}

static bool prepare(scree_probe *probe, struct problem *problem, const struct relations *all,
                    struct error *error)
{
    struct graph *graph = &problem->graph;
    node_id outputs[2] = { problem->objective };
    size_t count = 1;
    if (all->size)
        outputs[count++] = relations_array(graph, all, member_residual, NULL);
    if (graph->failed)
        return fail_memory(error);
    probe->problem = problem;
    probe->evaluator = evaluator_create(graph, outputs, count);
    probe->cost = estimate_work(graph, outputs, count) + all->size;
    probe->residuals = ALLOCATE(double, all->size);
    return (probe->evaluator && probe->residuals && !graph->failed) || fail_memory(error);
}

scree_status scree_probe_create(scree_probe **out, scree_problem *problem,
                                const scree_options *options, scree_error **error)
{
    (void)options;
    struct error cause;
    struct relations all = { 0 };
    *out = ALLOCATE(scree_probe, 1);
    bool ok = (*out || fail_memory(&cause)) && ready_objective(problem, &cause) &&
              relations_make(&all, &problem->problem, EQUATIONS | CONSTRAINTS, &cause) &&
              describe(*out, problem, &all, &cause) &&
              prepare(*out, &problem->problem, &all, &cause);
    relations_free(&all);
    if (ok)
        return SCREE_OK;
    scree_probe_free(*out);
    *out = NULL;
    return report_problem_failure(error, &cause, problem);
}

const scree_relation *scree_probe_relation(const scree_probe *probe, size_t index)
{
    return index < probe->relation_count ? &probe->relations[index] : NULL;
}

double scree_probe_cost(const scree_probe *probe)
{
    return probe->cost;
}

double scree_probe_run(scree_probe *probe, const double *x, const double **residuals)
{
    double value = 0;
    struct bindings bindings = problem_bindings(probe->problem, x);
    evaluator_run(probe->evaluator, &bindings, (double *[]){ &value, probe->residuals });
    if (residuals)
        *residuals = probe->residuals;
    return value;
}

void scree_probe_free(scree_probe *probe)
{
    if (!probe)
        return;
    evaluator_free(probe->evaluator);
    free(probe->residuals);
    free(probe->relations);
    text_free(&probe->texts);
    free(probe);
}
