#include "optim/points.h"

#include "ir/derive.h"
#include "ir/evaluate.h"
#include "launch/launch.h"
#include "optim/points_kernel.h"

#include <stdlib.h>

#define LAUNCH_NANOSECONDS 5e4 /* about, with its transfers */
#define REPORT_NANOSECONDS 2e7

/* What the host computes, with an evaluator that is made when it is first needed. */
struct host_formula {
    node_id outputs[2];
    size_t count;
    double nanoseconds;
    struct evaluator *evaluator;
};

struct points_runner {
    struct problem *problem;
    struct device *device;
    struct target target;
    bool hessian;
    enum { ON_DEVICE, ON_HOST, ON_THE_QUICKER } place;
    struct points_kernel *kernel;
    struct host_formula gradient, hessian_row;
    double *unwanted; /* room for a gradient */
};

static bool derive_for_host(struct points_runner *runner, struct error *error)
{
    struct problem *problem = runner->problem;
    struct graph *graph = &problem->graph;
    struct host_formula *first = &runner->gradient;
    struct host_formula *second = &runner->hessian_row;
    first->outputs[first->count++] = problem->objective;
    if (problem->variable_count)
        first->outputs[first->count++] = derive_gradient(graph, problem->objective, problem->input);
    if (problem->variable_count && runner->hessian)
        second->outputs[second->count++] = derive_tangent(graph, first->outputs[1], problem->input,
                                                          node_symbol(graph, SYMBOL_DIRECTION));
    if (graph->failed)
        return fail_memory(error);
    first->nanoseconds = estimate_host_work(graph, first->outputs, first->count);
    second->nanoseconds = estimate_host_work(graph, second->outputs, second->count);
    runner->unwanted = ALLOCATE(double, problem->variable_count);
    return runner->unwanted || fail_memory(error);
}

static bool ready_formula(struct host_formula *formula, struct graph *graph)
{
    if (!formula->evaluator && formula->count)
        formula->evaluator = evaluator_create(graph, formula->outputs, formula->count);
    return (formula->evaluator || !formula->count) && !graph->failed;
}

static bool goes_on_after(const struct host_formula *formula, double *unreported,
                          struct points *points, size_t rows_done)
{
    *unreported += formula->nanoseconds + 1;
    if (*unreported < REPORT_NANOSECONDS)
        return true;
    *unreported = 0;
    return points_go_on(points, rows_done);
}

static bool run_on_host(struct points_runner *runner, struct points *points, struct error *error)
{
    struct problem *problem = runner->problem;
    size_t n = problem->variable_count;
    if (!ready_formula(&runner->gradient, &problem->graph) ||
        (points->hessians && !ready_formula(&runner->hessian_row, &problem->graph)))
        return fail_memory(error);
    double unreported = 0;
    for (size_t r = 0; r < points->rows; r++) {
        struct bindings bindings = problem_bindings(problem, n ? points->x + r * n : NULL);
        double *gradient = points->gradients ? points->gradients + r * n : runner->unwanted;
        evaluator_run(runner->gradient.evaluator, &bindings,
                      (double *[]){ points->values + r, gradient });
        if (!runner->target.f64)
            points->values[r] = (float)points->values[r];
        for (size_t i = 0; points->hessians && i < n; i++) {
            bindings.symbol[SYMBOL_DIRECTION] = (double)i;
            evaluator_run(runner->hessian_row.evaluator, &bindings,
                          (double *[]){ points->hessians + (r * n + i) * n });
            if (!goes_on_after(&runner->hessian_row, &unreported, points, r))
                return true;
        }
        if (!goes_on_after(&runner->gradient, &unreported, points, r + 1))
            break;
    }
    return true;
}

/* With no variables there is nothing for a kernel to vary. */
static bool start(struct points_runner *runner, const struct points_options *options,
                  bool may_choose, struct error *error)
{
    struct problem *problem = runner->problem;
    bool is_automatic = options->precision == PRECISION_AUTO;
    bool f64 = options->precision != PRECISION_F32;
    if (!problem->variable_count || (is_automatic && !device_describe(runner->device)->has_f64)) {
        runner->place = ON_HOST;
        runner->target.f64 = f64;
        return derive_for_host(runner, error);
    }
    runner->place = is_automatic && may_choose ? ON_THE_QUICKER : ON_DEVICE;
    return choose_target(&runner->target, runner->device, f64, options->lanes, error) &&
           (f64 || problem_fits_float(problem, problem->objective, error)) &&
           (runner->place == ON_DEVICE || derive_for_host(runner, error));
}

static bool create(struct points_runner **out, struct points_runner request,
                   const struct points_options *options, bool may_choose, struct error *error)
{
    *out = ALLOCATE(struct points_runner, 1);
    if (!*out)
        return fail_memory(error);
    **out = request;
    if (start(*out, options, may_choose, error))
        return true;
    points_runner_free(*out);
    *out = NULL;
    return false;
}

bool points_runner_create(struct points_runner **out, struct problem *problem,
                          struct device *device, const struct points_options *options, bool hessian,
                          struct error *error)
{
    struct points_runner request = { .problem = problem, .device = device, .hessian = hessian };
    return create(out, request, options, true, error);
}

static bool suits_host(const struct points_runner *runner, const struct points *points)
{
    double directions = points->hessians ? runner->problem->variable_count : 0;
    double each = runner->gradient.nanoseconds + directions * runner->hessian_row.nanoseconds;
    return runner->place == ON_HOST ||
           (runner->place == ON_THE_QUICKER && (double)points->rows * each <= LAUNCH_NANOSECONDS);
}

bool points_runner_run(struct points_runner *runner, struct points *points, struct error *error)
{
    points->on_host = suits_host(runner, points);
    if (points->rows == 0)
        return true;
    if (points->on_host)
        return run_on_host(runner, points, error);
    return (runner->kernel || points_kernel_create(&runner->kernel, runner->problem, runner->device,
                                                   &runner->target, runner->hessian, error)) &&
           points_kernel_run(runner->kernel, points, error);
}

void points_runner_free(struct points_runner *runner)
{
    if (!runner)
        return;
    points_kernel_free(runner->kernel);
    evaluator_free(runner->gradient.evaluator);
    evaluator_free(runner->hessian_row.evaluator);
    free(runner->unwanted);
    free(runner);
}

bool evaluate_points(struct problem *problem, struct device *device,
                     const struct points_options *options, struct points *points,
                     struct error *error)
{
    struct points_runner request = { .problem = problem,
                                     .device = device,
                                     .hessian = points->hessians != NULL };
    struct points_runner *runner = NULL;
    bool ok =
        create(&runner, request, options, false, error) && points_runner_run(runner, points, error);
    points_runner_free(runner);
    return ok;
}
