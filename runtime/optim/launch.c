#include "optim/launch.h"

#include "codegen/objective.h"
#include "codegen/pipeline.h"
#include "optim/layout.h"
#include "support/embedded.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define GPU_GROUP_SIZE 128

bool choose_target(struct target *target, const struct device *device, bool f64, int lanes,
                   struct error *error)
{
    const struct device_info *info = device_describe(device);
    if (f64 && !info->has_f64) {
        error_set(error, ERROR_SYSTEM, (struct span){ 0, 0 }, "%s cannot compute in f64",
                  info->name);
        error_hint(error, "leave out --precision, or choose another device");
        return false;
    }
    if (!lanes)
        lanes = f64 ? info->f64_lanes : info->f32_lanes;
    *target = (struct target){ .f64 = f64,
                               .lanes = lanes,
                               .fma = info->has_fma,
                               .own_math = info->kind == DEVICE_CPU,
                               .nvidia_capability = info->nvidia_capability };
    return true;
}

void add_skeleton(struct text *source, const char *path)
{
    const char *text = embedded_text(path);
    source->failed |= !text;
    if (text)
        text_add(source, text);
}

void add_define(struct text *source, const char *name, size_t value)
{
    text_printf(source, "#define %s %zu\n", name, value);
}

void add_defines(struct text *source, const struct named_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_define(source, values[i].name, values[i].value);
}

void add_search_prelude(struct text *source)
{
    static const struct named_value names[] = { NAMED(REVIEW_PERIOD) OUTCOMES(NAMED) STAGES(NAMED)
                                                    PLANES(NAMED) RECORDS(NAMED) COUNTS(NAMED)
                                                        BOX_ROWS(NAMED) SETTINGS(NAMED)
                                                            JOB_FIELDS(NAMED) POOL_SETTINGS(NAMED)
                                                                QUEUE_COUNTERS(NAMED) };
    add_defines(source, names, COUNT_OF(names));
    add_skeleton(source, "kernels/optim/common.cl");
}

bool build_source(struct program **out, struct device *device, const struct target *target,
                  struct text *source, struct error *error)
{
    bool ok = source->failed ? fail_memory(error)
                             : (target->searching ? program_build_flushing : program_build)(
                                   out, device, text_string(source), error);
    text_free(source);
    return ok;
}

size_t choose_group_size(const struct device *device, const struct kernel *kernel)
{
    size_t size = device_describe(device)->kind == DEVICE_CPU ? 1 : GPU_GROUP_SIZE;
    while (size > 1 && size > kernel_max_group_size(kernel))
        size /= 2;
    return size;
}

bool upload_reals(struct buffer **out, struct device *device, bool f64, const double *values,
                  size_t count, struct error *error)
{
    return buffer_create(out, device, count * real_size(f64), error) &&
           buffer_write_reals(*out, f64, 0, count, values, error);
}

struct objective_inputs inputs_of(const struct problem *problem)
{
    return (struct objective_inputs){ problem->params, problem->rows, problem->param_names.count,
                                      (size_t)problem->graph.data_rows, problem->used_columns };
}

bool upload_inputs(struct buffer **out, struct device *device, bool f64,
                   const struct objective_inputs *inputs, struct error *error)
{
    size_t params = inputs->param_count;
    double rows = (double)inputs->row_count;
    const double digits[] = { floor(rows / ROW_COUNT_BASE), fmod(rows, ROW_COUNT_BASE) };
    size_t head = params + COUNT_OF(digits);
    size_t numbers = inputs->row_count * inputs->columns;
    return buffer_create(out, device, (head + numbers) * real_size(f64), error) &&
           buffer_write_reals(*out, f64, 0, params, inputs->params, error) &&
           buffer_write_reals(*out, f64, params, COUNT_OF(digits), digits, error) &&
           buffer_write_reals(*out, f64, head, numbers, inputs->rows, error);
}

bool upload_params(struct buffer **out, struct device *device, bool f64,
                   const struct problem *problem, struct error *error)
{
    struct objective_inputs inputs = inputs_of(problem);
    return upload_inputs(out, device, f64, &inputs, error);
}

bool upload_box(struct buffer **out, struct device *device, bool f64, const struct box *box,
                struct error *error)
{
    double *rows = ALLOCATE(double, BOX_ROW_COUNT * box->count);
    if (!rows)
        return fail_memory(error);
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        struct side bounds = bounds_on_device(side, f64);
        const double column[BOX_ROW_COUNT] = {
            [BOX_LOWER] = bounds.lower,
            [BOX_UPPER] = bounds.upper,
            [BOX_GUESS] = side_clamp(&bounds, side->guess),
            [BOX_FROM] = side->from,
            [BOX_TO] = side->to,
            [BOX_OPEN] = side->open,
            [BOX_SCALE] = fmin(side->scale, f64 ? DBL_MAX : FLT_MAX),
            [BOX_INVERSE_SCALE] = 1 / side->scale,
            [BOX_LEAP] = bounds.lower < bounds.upper ? 0.999 * (bounds.upper - bounds.lower) : NAN,
        };
        for (size_t row = 0; row < BOX_ROW_COUNT; row++)
            rows[row * box->count + i] = column[row];
    }
    bool ok = upload_reals(out, device, f64, rows, BOX_ROW_COUNT * box->count, error);
    free(rows);
    return ok;
}

bool create_cleared(struct buffer **out, struct device *device, size_t bytes, struct error *error)
{
    return buffer_create(out, device, bytes, error) && buffer_clear(*out, error);
}

bool problem_fits_float(struct problem *problem, node_id objective, struct error *error)
{
    for (size_t i = 0; i < problem->param_names.count; i++) {
        if (fits_float(problem->params[i]))
            continue;
        error_set(error, ERROR_INPUT, (struct span){ 0, 0 },
                  "the param %s is %g, which is outside the range of f32",
                  problem->param_names.items[i], problem->params[i]);
        error_hint(error, "use --precision f64");
        return false;
    }
    return constants_fit_float(&problem->graph, objective, error);
}
