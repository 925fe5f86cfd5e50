#include "tests/support/samples.h"

#include "codegen/objective.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "launch/launch.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Arrays are [element][pack], and the values follow the gradients. */
static const char search_kernel[] =
    "kernel void sample(global vreal *x, global const real *params, global vreal *out, int packs)\n"
    "{\n"
    "    int pack = get_global_id(0);\n"
    "    if (pack >= packs)\n"
    "        return;\n"
    "#if STRIDED\n"
    "    global vreal *point = x + pack, *slope = out + pack;\n"
    "    int stride = packs;\n"
    "#else\n"
    "    vreal point[VARIABLES], slope[VARIABLES];\n"
    "    int stride = 1;\n"
    "    for (int i = 0; i < VARIABLES; i++)\n"
    "        point[i] = x[i * packs + pack];\n"
    "#endif\n"
    "    out[VARIABLES * packs + pack] = objective_value(point, params, stride);\n"
    "    objective_gradient(point, params, stride, slope);\n"
    "    for (int i = 0; i < VARIABLES; i++)\n"
    "        out[i * packs + pack] = GRADIENT_SCALE(i) * slope[i * stride];\n"
    "}\n";

struct points samples_create(const double *x, size_t rows, size_t n, bool hessians)
{
    struct points samples = { .rows = rows,
                              .x = x,
                              .values = ALLOCATE(double, rows),
                              .gradients = ALLOCATE(double, rows *n),
                              .hessians = hessians ? ALLOCATE(double, rows *n *n) : NULL };
    ck_assert(samples.values && samples.gradients && (samples.hessians || !hessians));
    return samples;
}

void samples_free(struct points *samples)
{
    free(samples->values);
    free(samples->gradients);
    free(samples->hessians);
}

void sample_on_host(struct problem *problem, node_id objective, struct points *samples)
{
    struct graph *graph = &problem->graph;
    size_t n = problem->variable_count;
    node_id outputs[] = { objective, derive_gradient(graph, objective, problem->input) };
    node_id row =
        derive_tangent(graph, outputs[1], problem->input, node_symbol(graph, SYMBOL_DIRECTION));
    struct evaluator *first = evaluator_create(graph, outputs, COUNT_OF(outputs));
    struct evaluator *second = evaluator_create(graph, &row, 1);
    ck_assert(first && second);
    for (size_t r = 0; r < samples->rows; r++) {
        struct bindings bindings = { .input = { samples->x + r * n, problem->params } };
        evaluator_run(first, &bindings,
                      (double *[]){ samples->values + r, samples->gradients + r * n });
        for (size_t i = 0; samples->hessians && i < n; i++) {
            bindings.symbol[SYMBOL_DIRECTION] = (double)i;
            evaluator_run(second, &bindings, (double *[]){ samples->hessians + (r * n + i) * n });
        }
    }
    evaluator_free(first);
    evaluator_free(second);
}

void sample_in_kernel(struct problem *problem, struct device *device, bool f64, int lanes,
                      struct points *samples)
{
    struct error error;
    struct points_options options = { f64 ? PRECISION_F64 : PRECISION_F32, lanes };
    MUST(evaluate_points(problem, device, &options, samples, &error));
}

static struct program *build_search(struct problem *problem, struct device *device,
                                    struct objective_code *code)
{
    struct error error;
    struct text source = { 0 };
    struct program *program = NULL;
    emit_for_descent(problem, problem->objective, code, &source);
    text_add(&source, search_kernel);
    MUST(build_source(&program, device, &code->target, &source, &error));
    return program;
}

void sample_as_search(struct problem *problem, struct device *device, bool f64, int lanes,
                      bool in_global, struct points *samples)
{
    struct error error;
    struct objective_code code = { .in_global = in_global, .strided = in_global };
    MUST(choose_target(&code.target, device, f64, lanes, &error));
    code.target.searching = true;
    struct program *program = build_search(problem, device, &code);

    size_t n = problem->variable_count;
    int32_t packs = (int32_t)divide_up(samples->rows, (size_t)code.target.lanes);
    size_t width = (size_t)packs * (size_t)code.target.lanes;
    double *staging = ALLOCATE(double, (n + 1) * width);
    ck_assert_ptr_nonnull(staging);
    for (size_t i = 0; i < samples->rows * n; i++)
        staging[i % n * width + i / n] = samples->x[i];

    struct buffer *x = NULL;
    struct buffer *params = NULL;
    struct buffer *out = NULL;
    struct kernel *kernel = NULL;
    MUST(upload_reals(&x, device, f64, staging, n * width, &error) &&
         upload_reals(&params, device, f64, problem->params, problem->param_names.count, &error) &&
         upload_reals(&out, device, f64, staging, (n + 1) * width, &error) &&
         program_kernel(&kernel, program, "sample", &error));
    struct argument arguments[] = { BUFFER_ARGUMENT(x), BUFFER_ARGUMENT(params),
                                    BUFFER_ARGUMENT(out), VALUE_ARGUMENT(packs) };
    MUST(kernel_launch(kernel, arguments, COUNT_OF(arguments), (size_t)packs, 1, &error) &&
         buffer_read_reals(out, f64, 0, (n + 1) * width, staging, &error));

    for (size_t i = 0; i < samples->rows * n; i++)
        samples->gradients[i] = staging[i % n * width + i / n];
    for (size_t r = 0; r < samples->rows; r++)
        samples->values[r] = staging[n * width + r];
    free(staging);
    free(code.scales);
    buffer_free(x);
    buffer_free(params);
    buffer_free(out);
    program_free(program);
}

static void assert_rows_agree(const double *got, const double *expected, size_t rows, size_t length,
                              double tolerance, const char *kind, const char *label)
{
    for (size_t r = 0; r < rows; r++, got += length, expected += length) {
        double scale = 0;
        for (size_t i = 0; i < length; i++)
            scale = fmax(scale, fabs(expected[i]));
        for (size_t i = 0; i < length; i++)
            if (!(fabs(got[i] - expected[i]) <= tolerance * (1 + scale)))
                ck_abort_msg("row %zu, %s %zu: got %.17g, expected %.17g, in %.3000s", r, kind, i,
                             got[i], expected[i], label);
    }
}

void assert_samples_agree(const struct points *got, const struct points *expected, size_t n,
                          double tolerance, const char *label)
{
    assert_rows_agree(got->values, expected->values, got->rows, 1, tolerance, "value", label);
    assert_rows_agree(got->gradients, expected->gradients, got->rows, n, tolerance, "gradient",
                      label);
    if (got->hessians)
        assert_rows_agree(got->hessians, expected->hessians, got->rows, n * n, tolerance, "Hessian",
                          label);
}

struct device *open_test_device(void)
{
    struct error error;
    struct device *device = NULL;
    MUST(device_open(&device, NULL, &error));
    return device;
}

struct device *open_for(bool f64)
{
    struct device *device = open_test_device();
    if (!f64 || device_describe(device)->has_f64)
        return device;
    puts("skipped: the device has no f64");
    device_close(device);
    return NULL;
}
