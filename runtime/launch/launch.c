#include "launch/launch.h"

#include "codegen/pipeline.h"
#include "support/embedded.h"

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
