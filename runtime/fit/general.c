/* Fits that are searched as any other objective is: those with constraints, a named method, very
 * many variables or a sum over the data. */
#include "fit/fitting.h"
#include "ir/lower/lower.h"

#include "ir/derive.h"
#include "ir/relations.h"
#include "optim/sampled.h"
#include "support/clock.h"
#include "support/sizes.h"

#include <stdlib.h>

bool bind_rows(struct problem *problem, const struct dataset *data, size_t set, struct error *error)
{
    size_t length = dataset_rows(data, set);
    if (length > (size_t)MAX_WHOLE / 2 / data->count)
        return fail_input(
            error, "a sum over the data can take %.0f numbers, and there are %zu rows of %zu",
            MAX_WHOLE / 2, length, data->count);
    free(problem->rows);
    problem->rows = allocate(length, data->count * sizeof(double));
    if (!problem->rows)
        return fail_memory(error);
    problem->graph.data_rows = (double)dataset_gather(data, set, 0, length, problem->rows);
    if (check_evaluation_work(problem, error))
        return true;
    problem->graph.data_rows = 0;
    return false;
}

static bool ask_leader(void *worker, const struct search_progress *progress)
{
    (void)progress;
    return !worker_is_interrupted(worker);
}

bool search_in_general(struct worker *worker, size_t set, struct search_result *found,
                       struct error *error)
{
    struct fitting *fitting = worker->fitting;
    struct problem *problem = fitting->model.problem;
    struct search_options options = *fitting->options;
    found->status = SEARCH_UNDEFINED;
    if (!bind_rows(problem, fitting->data, set, error))
        return false;
    if (problem->graph.data_rows == 0)
        return true;
    options.method = options.method == METHOD_LM ? METHOD_BFGS : options.method;
    if (fitting->data->is_batch) {
        options.initial = options.initial ? guess_for(fitting, set) : NULL;
        options.starts = options.initial ? 1 : options.starts;
        options.time_limit /= (double)divide_up(fitting->data->sets, cluster_size(options.ranks));
        options.progress = ask_leader;
        options.end_points = NULL;
        options.context = worker;
    }
    if (!search_over_data(problem, fitting->device, &options, found, error))
        return false;
    watch_built(&fitting->watch, clock_seconds() - found->compile_seconds);
    fitting->interrupted = fitting->interrupted || found->status == SEARCH_INTERRUPTED;
    if (fitting->data->is_batch)
        tally_add(&worker->tally, (struct tally){ found->starts, found->converged, found->undefined,
                                                  found->evaluations });
    return true;
}

bool find_pins(struct problem *problem, const double *x, struct pins *pins, struct error *error)
{
    struct graph *graph = &problem->graph;
    struct relations relations;
    bool ok = relations_make(&relations, problem, CONSTRAINTS, error);
    if (!ok || relations.equalities == 0) {
        relations_free(&relations);
        return ok;
    }
    size_t n = problem->variable_count;
    node_id slopes =
        derive_tangent(graph, relations_array(graph, &relations, member_residual, NULL),
                       problem->input, node_symbol(graph, SYMBOL_DIRECTION));
    struct evaluator *evaluator = graph->failed ? NULL : evaluator_create(graph, &slopes, 1);
    double *column = ALLOCATE(double, relations.size);
    *pins =
        (struct pins){ allocate(relations.equalities, n * sizeof(double)), relations.equalities };
    ok = (evaluator && column && pins->slopes) || fail_memory(error);
    for (size_t i = 0; ok && i < n; i++) {
        struct bindings bindings = problem_bindings(problem, x);
        bindings.symbol[SYMBOL_DIRECTION] = (double)i;
        evaluator_run(evaluator, &bindings, &column);
        for (size_t j = 0; j < pins->count; j++)
            pins->slopes[j * n + i] = column[j];
    }
    free(column);
    evaluator_free(evaluator);
    relations_free(&relations);
    return ok;
}
