#include "optim/points_kernel.h"

#include "codegen/objective.h"
#include "optim/inputs.h"
#include "optim/watch.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_REALS ((size_t)1 << 21) /* the most in a buffer */
#define FIRST_SLICE_WORK 5e7          /* instructions for each compute unit */
#define GROUPS_TO_FILL_A_GPU_UNIT 4

/* An item is a pack of points, or one row of their Hessians. */
struct points_kernel {
    struct problem *problem;
    struct device *device;
    size_t n, lanes, group_size;
    bool f64;
    struct program *program;
    struct kernel *kernel;

    struct buffer *params;
    double *params_sent;

    size_t slice, least_slice, most_slice; /* the items in a launch */
    size_t capacity;                       /* the items that these have room for */
    struct buffer *x, *values, *derivatives;
    double *staging;

    struct points *points;
    size_t first_row, rows, packs; /* of the current block */
};

static void set_slice(struct points_kernel *job, double items)
{
    job->slice = (size_t)fmin(fmax(items, (double)job->least_slice), (double)job->most_slice);
}

/* A launch too small to fill the device would end no sooner. */
static void plan_slices(struct points_kernel *job, double work)
{
    const struct device_info *info = device_describe(job->device);
    size_t units = info->compute_units ? info->compute_units : 1;
    job->least_slice =
        info->kind == DEVICE_CPU ? units : units * job->group_size * GROUPS_TO_FILL_A_GPU_UNIT;
    size_t reals = lesser(BLOCK_REALS, info->max_buffer_bytes / 2 / real_size(job->f64));
    job->most_slice = divide_up(reals, job->n * job->lanes);
    set_slice(job, (double)units * FIRST_SLICE_WORK / fmax(work, 1));
}

static bool prepare(struct points_kernel *job, const struct target *target, bool hessian,
                    struct error *error)
{
    struct problem *problem = job->problem;
    struct objective_code code = { .target = *target, .in_global = true, .strided = true };
    struct text source = { 0 };
    emit_for_points(problem, hessian, &code, &source);
    add_skeleton(&source, "kernels/optim/evaluate.cl");
    if (!build_source(&job->program, job->device, target, &source, error) ||
        !program_kernel(&job->kernel, job->program, "evaluate", error))
        return false;
    job->group_size = choose_group_size(job->device, job->kernel);
    plan_slices(job, code.work);

    job->params_sent = ALLOCATE(double, problem->param_names.count);
    if (!job->params_sent)
        return fail_memory(error);
    for (size_t i = 0; i < problem->param_names.count; i++)
        job->params_sent[i] = problem->params[i];
    return upload_params(&job->params, job->device, job->f64, problem, error);
}

bool points_kernel_create(struct points_kernel **out, struct problem *problem,
                          struct device *device, const struct target *target, bool hessian,
                          struct error *error)
{
    *out = ALLOCATE(struct points_kernel, 1);
    if (!*out)
        return fail_memory(error);
    **out = (struct points_kernel){ .problem = problem,
                                    .device = device,
                                    .n = problem->variable_count,
                                    .lanes = (size_t)target->lanes,
                                    .f64 = target->f64 };
    if (prepare(*out, target, hessian, error))
        return true;
    points_kernel_free(*out);
    *out = NULL;
    return false;
}

static void drop_buffers(struct points_kernel *job)
{
    buffer_free(job->x);
    buffer_free(job->values);
    buffer_free(job->derivatives);
    free(job->staging);
    job->x = job->values = job->derivatives = NULL;
    job->staging = NULL;
    job->capacity = 0;
}

void points_kernel_free(struct points_kernel *job)
{
    if (!job)
        return;
    drop_buffers(job);
    buffer_free(job->params);
    free(job->params_sent);
    program_free(job->program);
    free(job);
}

static bool make_room(struct points_kernel *job, size_t items, struct error *error)
{
    if (items <= job->capacity)
        return true;
    drop_buffers(job);
    size_t width = items * job->lanes;
    size_t size = real_size(job->f64);
    job->staging = ALLOCATE(double, width * job->n);
    bool ok = (job->staging || fail_memory(error)) &&
              buffer_create(&job->x, job->device, width * job->n * size, error) &&
              buffer_create(&job->values, job->device, width * size, error) &&
              buffer_create(&job->derivatives, job->device, width * job->n * size, error);
    job->capacity = ok ? items : 0;
    return ok;
}

static bool send_params(struct points_kernel *job, struct error *error)
{
    struct problem *problem = job->problem;
    size_t count = problem->param_names.count;
    if (count == 0 || memcmp(job->params_sent, problem->params, count * sizeof(double)) == 0)
        return true;
    if ((!job->f64 && !problem_fits_float(problem, problem->objective, error)) ||
        !buffer_write_reals(job->params, job->f64, 0, count, problem->params, error))
        return false;
    memcpy(job->params_sent, problem->params, count * sizeof(double));
    return true;
}

/* Spare lanes repeat the last row. */
static bool send_block(struct points_kernel *job, struct error *error)
{
    size_t width = job->packs * job->lanes;
    for (size_t r = 0; r < width; r++) {
        const double *row = job->points->x + (job->first_row + lesser(r, job->rows - 1)) * job->n;
        for (size_t i = 0; i < job->n; i++)
            job->staging[i * width + r] = row[i];
    }
    return buffer_write_reals(job->x, job->f64, 0, job->n * width, job->staging, error);
}

/* Runs the kernel and, unless `to` is NULL, puts each row's derivatives there, `row_length` apart.
 */
static bool run_block(struct points_kernel *job, size_t first_direction, size_t directions,
                      double *to, size_t row_length, struct error *error)
{
    int32_t numbers[] = { (int32_t)job->packs, (int32_t)first_direction, (int32_t)directions };
    struct argument arguments[] = { BUFFER_ARGUMENT(job->x),      BUFFER_ARGUMENT(job->params),
                                    BUFFER_ARGUMENT(job->values), BUFFER_ARGUMENT(job->derivatives),
                                    VALUE_ARGUMENT(numbers[0]),   VALUE_ARGUMENT(numbers[1]),
                                    VALUE_ARGUMENT(numbers[2]) };
    size_t repeats = directions ? directions : 1;
    size_t width = job->packs * job->lanes;
    size_t count = to ? repeats * job->n : 0;
    if (!kernel_launch(job->kernel, arguments, COUNT_OF(arguments), job->packs * repeats,
                       job->group_size, error) ||
        !buffer_read_reals(job->derivatives, job->f64, 0, count * width, job->staging, error))
        return false;
    for (size_t r = 0; r < job->rows; r++)
        for (size_t i = 0; i < count; i++)
            to[(job->first_row + r) * row_length + i] = job->staging[i * width + r];
    return true;
}

/* A launch that was short of a slice may lengthen it only as far as its own speed warrants. */
static void fit_slice(struct points_kernel *job, size_t items, double began)
{
    double growth = fmin(SLICE_SECONDS / (clock_seconds() - began), MAX_SLICE_GROWTH);
    double fitting = growth * (double)items;
    if (growth < 1 || fitting > (double)job->slice)
        set_slice(job, fitting);
}

static bool run_hessians(struct points_kernel *job, struct error *error)
{
    size_t n = job->n;
    for (size_t i = 0, directions = 0; i < n; i += directions) {
        if (i > 0 && !points_go_on(job->points, job->first_row))
            break;
        double began = clock_seconds();
        directions = lesser(n - i, lesser(job->slice, job->capacity) / job->packs);
        directions += directions == 0;
        if (!run_block(job, i, directions, job->points->hessians + i * n, n * n, error))
            return false;
        fit_slice(job, directions * job->packs, began);
    }
    return true;
}

static bool evaluate_block(struct points_kernel *job, struct error *error)
{
    const struct points *points = job->points;
    size_t items = lesser(job->slice, job->packs * (points->hessians ? job->n : 1));
    if (!make_room(job, items, error))
        return false;
    double began = clock_seconds();
    if (!send_block(job, error) || !run_block(job, 0, 0, points->gradients, job->n, error) ||
        !buffer_read_reals(job->values, job->f64, 0, job->rows, points->values + job->first_row,
                           error))
        return false;
    fit_slice(job, job->packs, began);
    return !points->hessians || run_hessians(job, error);
}

bool points_kernel_run(struct points_kernel *job, struct points *points, struct error *error)
{
    job->points = points;
    bool ok = send_params(job, error);
    for (job->first_row = 0; ok && !points->interrupted && job->first_row < points->rows &&
                             points_go_on(points, job->first_row);
         job->first_row += job->rows) {
        job->rows = lesser(job->slice * job->lanes, points->rows - job->first_row);
        job->packs = divide_up(job->rows, job->lanes);
        ok = evaluate_block(job, error);
    }
    return ok;
}
