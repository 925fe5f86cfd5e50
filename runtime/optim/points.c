#include "optim/points.h"

#include "codegen/objective.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "optim/launch.h"

#include <math.h>
#include <stdlib.h>

/* For one launch: reals in a buffer, and instructions, which a display's watchdog limits. */
#define BLOCK_REALS ((size_t)1 << 21)
#define BLOCK_WORK 2e10

struct evaluation {
    struct points *points;
    size_t n, lanes;
    bool f64;
    size_t block_packs, block_directions, group_size;
    struct program *program;
    struct kernel *kernel;
    struct buffer *x, *params, *values, *derivatives;
    double *staging;

    size_t first_row, rows, packs; /* of the current block */
};

static bool evaluate_on_host(struct problem *problem, struct points *points, struct error *error)
{
    struct graph *graph = &problem->graph;
    size_t n = problem->variable_count;
    node_id outputs[] = { problem->objective,
                          derive_gradient(graph, problem->objective, problem->input) };
    struct evaluator *first = evaluator_create(graph, outputs, COUNT_OF(outputs));
    struct evaluator *second = NULL;
    if (points->hessians) {
        node_id row =
            derive_tangent(graph, outputs[1], problem->input, node_symbol(graph, SYMBOL_DIRECTION));
        second = evaluator_create(graph, &row, 1);
    }
    bool ok = (first && (second || !points->hessians) && !graph->failed) || fail_memory(error);
    for (size_t r = 0; ok && r < points->rows; r++) {
        struct bindings bindings = problem_bindings(problem, points->x + r * n);
        evaluator_run(first, &bindings,
                      (double *[]){ points->values + r, points->gradients + r * n });
        for (size_t i = 0; second && i < n; i++) {
            bindings.symbol[SYMBOL_DIRECTION] = (double)i;
            evaluator_run(second, &bindings, (double *[]){ points->hessians + (r * n + i) * n });
        }
    }
    evaluator_free(first);
    evaluator_free(second);
    points->on_host = true;
    return ok;
}

static bool prepare(struct evaluation *job, struct problem *problem, struct device *device,
                    const struct target *target, struct error *error)
{
    struct objective_code code = { .target = *target, .in_global = true, .strided = true };
    struct text source = { 0 };
    emit_for_points(problem, job->points->hessians != NULL, &code, &source);
    add_skeleton(&source, "kernels/optim/evaluate.cl");
    if (!build_source(&job->program, device, target, &source, error) ||
        !program_kernel(&job->kernel, job->program, "evaluate", error))
        return false;
    job->group_size = choose_group_size(device, job->kernel);

    size_t pack_reals = (job->n ? job->n : 1) * job->lanes;
    size_t items =
        (size_t)fmax(1, fmin((double)BLOCK_REALS / (double)pack_reals, BLOCK_WORK / code.work));
    job->block_packs = lesser(items, divide_up(job->points->rows, job->lanes));
    job->block_directions = job->points->hessians ? lesser(job->n, items / job->block_packs) : 0;
    size_t reals = pack_reals * job->block_packs;
    size_t derivative_reals = reals * (job->block_directions ? job->block_directions : 1);
    size_t size = real_size(job->f64);
    job->staging = ALLOCATE(double, derivative_reals);
    return (job->staging || fail_memory(error)) &&
           upload_params(&job->params, device, job->f64, problem, error) &&
           buffer_create(&job->x, device, reals * size, error) &&
           buffer_create(&job->values, device, job->block_packs * job->lanes * size, error) &&
           buffer_create(&job->derivatives, device, derivative_reals * size, error);
}

/* Spare lanes repeat the last row. */
static bool send_block(struct evaluation *job, struct error *error)
{
    size_t width = job->packs * job->lanes;
    for (size_t r = 0; r < width; r++) {
        const double *row = job->points->x + (job->first_row + lesser(r, job->rows - 1)) * job->n;
        for (size_t i = 0; i < job->n; i++)
            job->staging[i * width + r] = row[i];
    }
    return buffer_write_reals(job->x, job->f64, 0, job->n * width, job->staging, error);
}

/* Runs the kernel, and puts each row's derivatives at `to`, `row_length` apart. */
static bool run_block(struct evaluation *job, size_t first_direction, size_t directions, double *to,
                      size_t row_length, struct error *error)
{
    int32_t numbers[] = { (int32_t)job->packs, (int32_t)first_direction, (int32_t)directions };
    struct argument arguments[] = { BUFFER_ARGUMENT(job->x),      BUFFER_ARGUMENT(job->params),
                                    BUFFER_ARGUMENT(job->values), BUFFER_ARGUMENT(job->derivatives),
                                    VALUE_ARGUMENT(numbers[0]),   VALUE_ARGUMENT(numbers[1]),
                                    VALUE_ARGUMENT(numbers[2]) };
    size_t repeats = directions ? directions : 1;
    size_t width = job->packs * job->lanes;
    size_t count = repeats * job->n;
    if (!kernel_launch(job->kernel, arguments, COUNT_OF(arguments), job->packs * repeats,
                       job->group_size, error) ||
        !buffer_read_reals(job->derivatives, job->f64, 0, count * width, job->staging, error))
        return false;
    for (size_t r = 0; r < job->rows; r++)
        for (size_t i = 0; i < count; i++)
            to[(job->first_row + r) * row_length + i] = job->staging[i * width + r];
    return true;
}

static bool evaluate_block(struct evaluation *job, struct error *error)
{
    const struct points *points = job->points;
    size_t n = job->n;
    bool ok = send_block(job, error) && run_block(job, 0, 0, points->gradients, n, error) &&
              buffer_read_reals(job->values, job->f64, 0, job->rows,
                                points->values + job->first_row, error);
    for (size_t i = 0; ok && points->hessians && i < n; i += job->block_directions)
        ok = run_block(job, i, lesser(job->block_directions, n - i), points->hessians + i * n,
                       n * n, error);
    return ok;
}

bool evaluate_points(struct problem *problem, struct device *device,
                     const struct points_options *options, struct points *points,
                     struct error *error)
{
    bool f64 = options->precision != PRECISION_F32;
    if (options->precision == PRECISION_AUTO && !device_describe(device)->has_f64)
        return evaluate_on_host(problem, points, error);
    struct target target;
    if (!choose_target(&target, device, f64, options->lanes, error) ||
        (!f64 && !problem_fits_float(problem, problem->objective, error)))
        return false;
    if (points->rows == 0)
        return true;

    struct evaluation job = {
        .points = points, .n = problem->variable_count, .lanes = (size_t)target.lanes, .f64 = f64
    };
    bool ok = prepare(&job, problem, device, &target, error);
    for (; ok && job.first_row < points->rows; job.first_row += job.rows) {
        job.rows = lesser(job.block_packs * job.lanes, points->rows - job.first_row);
        job.packs = divide_up(job.rows, job.lanes);
        ok = evaluate_block(&job, error);
    }
    free(job.staging);
    buffer_free(job.x);
    buffer_free(job.params);
    buffer_free(job.values);
    buffer_free(job.derivatives);
    program_free(job.program);
    return ok;
}
