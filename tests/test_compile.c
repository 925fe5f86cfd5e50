/* The source that `scree compile` writes: built, and called as its header says. */
#include "codegen/standalone.h"
#include "io/file.h"
#include "launch/launch.h"
#include "tests/support/problems.h"
#include "tests/support/random_expression.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNTOUCHED 77.0
#define SPARE 5 /* work-items, and elements of each output, beyond those needed */

struct rig {
    bool f64;
    struct device *device;
    struct text source;
    struct program *program;
};

static void add_compiled(struct text *out, const char *formula, struct standalone_options options)
{
    struct error error;
    struct problem problem;
    load_problem(&problem, formula);
    MUST(emit_standalone(&problem, &options, out, &error));
    problem_free(&problem);
}

static void close_rig(struct rig *rig)
{
    program_free(rig->program);
    device_close(rig->device);
}

static bool open_rig(struct rig *rig, bool f64)
{
    *rig = (struct rig){ .f64 = f64, .device = open_for(f64) };
    return rig->device != NULL;
}

static void build_rig(struct rig *rig)
{
    struct error error;
    MUST(program_build(&rig->program, rig->device, text_string(&rig->source), &error));
    text_free(&rig->source);
}

/* A null buffer where `count` is 0. */
struct array {
    const double *in;
    double *out;
    size_t count;
};

static struct buffer *make_buffer(const struct rig *rig, struct array array)
{
    struct error error;
    struct buffer *buffer = NULL;
    double *padded = ALLOCATE(double, array.count + SPARE);
    ck_assert_ptr_nonnull(padded);
    for (size_t i = 0; i < array.count + SPARE; i++)
        padded[i] = array.in && i < array.count ? array.in[i] : UNTOUCHED;
    if (array.count)
        MUST(upload_reals(&buffer, rig->device, rig->f64, padded, array.count + SPARE, &error));
    free(padded);
    return buffer;
}

/* With the driver's choice of group size. `sizes` starts with the rows. */
static void run(const struct rig *rig, const char *name, const struct array *arrays, size_t count,
                const uint32_t *sizes, size_t size_count, size_t items)
{
    struct error error;
    struct buffer *buffers[5] = { NULL };
    struct argument arguments[COUNT_OF(buffers) + 2];
    for (size_t k = 0; k < count; k++) {
        buffers[k] = make_buffer(rig, arrays[k]);
        arguments[k] = BUFFER_ARGUMENT(buffers[k]);
    }
    for (size_t k = 0; k < size_count; k++)
        arguments[count + k] = VALUE_ARGUMENT(sizes[k]);
    struct kernel *kernel = NULL;
    MUST(program_kernel(&kernel, rig->program, name, &error) &&
         kernel_launch(kernel, arguments, count + size_count, items, 0, &error));
    for (size_t k = 0; k < count; k++) {
        double beyond = UNTOUCHED;
        if (arrays[k].out)
            MUST(buffer_read_reals(buffers[k], rig->f64, 0, arrays[k].count, arrays[k].out,
                                   &error) &&
                 buffer_read_reals(buffers[k], rig->f64, arrays[k].count, 1, &beyond, &error));
        ck_assert_double_eq(beyond, UNTOUCHED);
        buffer_free(buffers[k]);
    }
}

/* `kernel` is like NAME_batch, but with Hessians after the gradients if they are wanted. */
static void check_rows(const struct rig *rig, const char *kernel, const char *formula,
                       uint32_t rows, size_t items, bool hessians)
{
    struct problem problem;
    load_problem(&problem, formula);
    size_t n = problem.variable_count;
    double *x = ALLOCATE(double, rows *n);
    ck_assert_ptr_nonnull(x);
    random_points(rows, rows * n, x);
    for (size_t i = 0; i < rows * n; i++) { /* Into the box, if there is one. */
        double width = problem.upper[i % n] - problem.lower[i % n];
        if (isfinite(width))
            x[i] = problem.lower[i % n] + (x[i] + 2) / 4 * width;
    }
    struct points expected = samples_create(x, rows, n, hessians);
    struct points got = samples_create(x, rows, n, hessians);
    sample_on_host(&problem, problem.objective, &expected);
    struct array arrays[] = { { x, NULL, rows * n },
                              { problem.params, NULL, problem.param_names.count },
                              { NULL, got.values, rows },
                              { NULL, got.gradients, rows * n },
                              { NULL, got.hessians, rows * n * n } };
    run(rig, kernel, arrays, hessians ? 5 : 4, &rows, 1, items);
    for (size_t r = 0; !hessians && r < rows; r++) {
        if (!isnan(got.values[r]) || !isnan(expected.values[r]))
            continue;
        got.values[r] = expected.values[r] = 0; /* Both find the point outside the domain. */
        memset(&got.gradients[r * n], 0, n * sizeof(double));
        memset(&expected.gradients[r * n], 0, n * sizeof(double));
    }
    assert_samples_agree(&got, &expected, n, rig->f64 ? 1e-11 : 3e-4, formula);
    samples_free(&expected);
    samples_free(&got);
    free(x);
    problem_free(&problem);
}

static const char reserved_names[] =
    "param kernel = 2\nparam x = 0.5\nvar local, half, float4, M_PI, gradient, row, v1, i, _, θ\n"
    "minimize kernel*local*half + float4^2*sin(M_PI) + x*gradient*row + lgamma(3 + v1)*i + _*θ";
static const char rosenbrock[] =
    "const n = 1000\nvar x[n]\n"
    "minimize sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in 0..n - 2)";
static const char cluster[] =
    "var p[1..13, 1..3]\nr2(i, j) = 0.5 + sum((p[i, k] - p[j, k])^2 for k in 1..3)\n"
    "minimize 4*sum(r2(i, j)^-6 - r2(i, j)^-3 for i in 1..13 for j in i + 1..13)";
/* It fills the room for temporaries, which a whole group may keep on one stack. */
static const char chain[] =
    "var x[16]\nu(i) = exp(sin(x[mod(i, 16)] + i))\n"
    "minimize sum(u(i)*u(j) for i in 0..63 for j in i..63 if j < i + 2) + lgamma(3 + x[0])";

START_TEST(batch_kernels_share_a_program_and_take_any_global_size)
{
    struct rig rig;
    if (!open_rig(&rig, _i))
        return;
    const char *names[] = { "half", "rosenbrock", "cluster", "chain" };
    const char *formulas[] = { reserved_names, rosenbrock, cluster, chain };
    for (size_t k = 0; k < COUNT_OF(names); k++)
        add_compiled(&rig.source, formulas[k],
                     (struct standalone_options){ names[k], _i, false, LANGUAGE_OPENCL });
    build_rig(&rig);
    check_rows(&rig, "half_batch", reserved_names, 1, 64, false);
    check_rows(&rig, "half_batch", reserved_names, 1001, 1001, false);
    check_rows(&rig, "rosenbrock_batch", rosenbrock, 8192, 8192, false);
    check_rows(&rig, "cluster_batch", cluster, 17, 17 + SPARE, false);
    check_rows(&rig, "chain_batch", chain, 100, 1 << 16, false);
    close_rig(&rig);
}
END_TEST

static void check_files(struct rig *rig, const glob_t *files)
{
    for (int built = 0; built < 2; built++) {
        for (size_t k = 0; k < files->gl_pathc; k++) {
            char name[64];
            struct error error;
            struct text formula = { 0 };
            MUST(file_read_all(&formula, files->gl_pathv[k], &error));
            (void)snprintf(name, sizeof name, "problem%zu%s", k, built ? "_batch" : "");
            if (built)
                check_rows(rig, name, text_string(&formula), 200, 256, false);
            else
                add_compiled(&rig->source, text_string(&formula),
                             (struct standalone_options){ name, rig->f64, false, LANGUAGE_OPENCL });
            text_free(&formula);
        }
        if (!built)
            build_rig(rig);
    }
}

START_TEST(published_problems_run_as_batch_kernels)
{
    const char *shared = getenv("SCREE_SHARED");
    struct text pattern = { 0 };
    glob_t files = { 0 };
    struct rig rig;
    text_printf(&pattern, "%s/problems/minimize/*.expr", shared ? shared : "../shared");
    if (glob(text_string(&pattern), 0, NULL, &files) != 0) {
        printf("skipped: there is no %s\n", text_string(&pattern));
    } else if (open_rig(&rig, true)) {
        check_files(&rig, &files);
        close_rig(&rig);
    }
    globfree(&files);
    text_free(&pattern);
}
END_TEST

/* Takes the value from NAME_value, and the gradient from NAME_hessian; and checks the others. */
static void add_caller(struct rig *rig, const char *name, int n)
{
    const char *real = rig->f64 ? "double" : "float";
    text_printf(&rig->source,
                "#define real %s\n#define N %d\n"
                "kernel void call_%s(global const real *x, global const real *params,\n"
                "    global real *value, global real *gradient, global real *hessian, uint rows)\n"
                "{\n    size_t r = get_global_id(0);\n"
                "    real point[N], own[] = { params ? params[0] : 0 }, g[N], again[N], h[N * N];\n"
                "    for (int i = 0; i < N; i++) point[i] = x[r * N + i];\n"
                "    real v = %s_value(point, params ? own : 0);\n"
                "    value[r] = v + (%s_gradient(point, params ? own : 0, g) - v)\n"
                "                 + (%s_hessian(point, params ? own : 0, again, h) - v);\n"
                "    for (int i = 0; i < N; i++) gradient[r * N + i] = (g[i] + again[i]) / 2;\n"
                "    for (int i = 0; i < N * N; i++) hessian[r * N * N + i] = h[i];\n}\n"
                "#undef real\n#undef N\n",
                real, n, name, name, name, name);
}

START_TEST(functions_can_be_called_from_the_users_kernel)
{
    struct rig rig;
    if (!open_rig(&rig, _i % 2))
        return;
    const char *small = "f(x, y, z) = x^3*y - exp(y*z) + hypot(x, z)";
    struct text looped = { 0 };
    random_problem(1000 + (uint64_t)_i, 4, &looped);
    add_compiled(&rig.source, small,
                 (struct standalone_options){ "small", rig.f64, true, LANGUAGE_OPENCL });
    add_caller(&rig, "small", 3);
    add_compiled(&rig.source, text_string(&looped),
                 (struct standalone_options){ "looped", rig.f64, true, LANGUAGE_OPENCL });
    add_caller(&rig, "looped", RANDOM_VARIABLE_COUNT);
    build_rig(&rig);
    check_rows(&rig, "call_small", small, 9, 9, true);
    check_rows(&rig, "call_looped", text_string(&looped), 9, 9, true);
    check_rows(&rig, "looped_batch", text_string(&looped), 9, 16, false);
    text_free(&looped);
    close_rig(&rig);
}
END_TEST

static void run_loss(const struct rig *rig, const char *kernel, const double *y, const double *t,
                     const double *param, double *loss, double *dy, uint32_t rows, uint32_t columns)
{
    size_t count = (size_t)rows * columns;
    struct array arrays[] = { { y, NULL, count },
                              { t, NULL, count },
                              { param, NULL, param != NULL },
                              { NULL, loss, rows },
                              { NULL, dy, count } };
    run(rig, kernel, arrays, COUNT_OF(arrays), (uint32_t[]){ rows, columns }, 2, rows + SPARE);
}

static void assert_near(const double *got, const double *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - expected[i]) <= tolerance * fabs(expected[i])))
            ck_abort_msg("element %zu: got %.17g, expected %.17g", i, got[i], expected[i]);
}

static void check_large_logits(const struct rig *rig)
{
    const double y[] = { 1e8, 1e8, -1e8, -1e8, -1e8, -INFINITY, 1e8, -1e8, 0 };
    const double t[] = { 1, 0, 0, 0, 1, 0, 0, 1, 0 };
    double loss[3];
    double dy[9];
    run_loss(rig, "entropy_loss", y, t, NULL, loss, dy, 3, 3);
    assert_near(loss, (double[]){ M_LN2, M_LN2, 2e8 }, 3, 1e-6);
    assert_near(dy, (double[]){ -0.5, 0.5, 0, 0.5, -0.5, 0, 1, -1, 0 }, 9, 1e-6);
}

static void check_long_row(const struct rig *rig)
{
    enum { COLUMNS = 10000, CLASS = 1234 };
    static double y[COLUMNS], t[COLUMNS], dy[COLUMNS], expected[COLUMNS];
    random_points(1, COLUMNS, y);
    t[CLASS] = 1;
    double total = 0;
    for (size_t i = 0; i < COLUMNS; i++)
        total += exp(y[i]);
    for (size_t i = 0; i < COLUMNS; i++)
        expected[i] = exp(y[i]) / total - t[i];
    double loss = 0;
    run_loss(rig, "entropy_loss", y, t, NULL, &loss, dy, 1, COLUMNS);
    assert_near(&loss, &(double){ log(total) - y[CLASS] }, 1, rig->f64 ? 1e-13 : 1e-6);
    assert_near(dy, expected, COLUMNS, rig->f64 ? 1e-13 : 2e-5);
}

START_TEST(loss_kernels_give_each_rows_loss_and_its_derivative)
{
    struct rig rig;
    if (!open_rig(&rig, _i))
        return;
    add_compiled(&rig.source, "loss = cross_entropy",
                 (struct standalone_options){ "entropy", _i, false, LANGUAGE_OPENCL });
    add_compiled(&rig.source, "param k = 1\nloss(y, t) = k*(y - t)^2/2",
                 (struct standalone_options){ "square", _i, false, LANGUAGE_OPENCL });
    add_compiled(&rig.source,
                 "loss(y[k], t[k]) = sum(exp2(y[i])*exp2(y[j])*t[j] for i in 0..2 for j in 0..2)",
                 (struct standalone_options){ "pairs", _i, false, LANGUAGE_OPENCL });
    add_compiled(&rig.source,
                 "const w[2] = [3, 5]; loss(y[k], t[k]) = sum(w[i]*y[i] for i in 0..k-1)",
                 (struct standalone_options){ "weighed", _i, false, LANGUAGE_OPENCL });
    build_rig(&rig);
    check_large_logits(&rig);
    check_long_row(&rig);

    const double y[] = { 1, 2, 3, 0, -1, 5 };
    const double t[] = { 0, 2, 1, 1, 1, 1 };
    double loss[3];
    double dy[6];
    run_loss(&rig, "square_loss", y, t, &(double){ 4 }, loss, dy, 2, 3);
    assert_near(loss, (double[]){ 10, 42 }, 2, 0);
    assert_near(dy, (double[]){ 4, 0, 8, -4, -8, 16 }, 6, 0);

    run_loss(&rig, "pairs_loss", y, t, NULL, loss, dy, 1, 4);
    assert_near(loss, (double[]){ 14 * 16 }, 1, 1e-6);
    assert_near(dy, (double[]){ 32 * M_LN2, 176 * M_LN2, 240 * M_LN2, 0 }, 4, 1e-6);
    run_loss(&rig, "pairs_loss", y, t, NULL, loss, dy, 3, 2);
    ck_assert(isnan(loss[2]) && isnan(dy[5]));

    run_loss(&rig, "weighed_loss", y, t, NULL, loss, dy, 3, 2);
    assert_near(loss, (double[]){ 13, 9, 22 }, 3, 0);
    run_loss(&rig, "weighed_loss", y, t, NULL, loss, dy, 2, 3);
    ck_assert(isnan(loss[1]) && isnan(dy[5]));
    close_rig(&rig);
}
END_TEST

static size_t length_without_digits(const char *formula, int n)
{
    struct text source = { 0 };
    struct text out = { 0 };
    text_printf(&source, "const n = %d\nvar x[n]\nminimize %s", n, formula);
    add_compiled(&out, text_string(&source),
                 (struct standalone_options){ "f", false, true, LANGUAGE_OPENCL });
    size_t length = 0;
    for (const char *at = text_string(&out); *at; at++)
        length += *at < '0' || *at > '9';
    text_free(&source);
    text_free(&out);
    return length;
}

START_TEST(source_does_not_grow_with_the_problem)
{
    static const char *const formulas[] = {
        "sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in 0..n - 2)",
        "sum(x[i]^2 for i in 0..n - 1)/4000 - prod(cos(x[i]/sqrt(i + 1)) for i in 0..n - 1)",
        "logsumexp(x) + max(x) + sum(sin(x[i])*exp(x[j]) for i in 0..n - 1 for j in 0..i)",
    };
    for (size_t k = 0; k < COUNT_OF(formulas); k++)
        ck_assert_uint_le(length_without_digits(formulas[k], 10000),
                          length_without_digits(formulas[k], 1000));
}
END_TEST

/* Check gives each test the usual stack, which recursion over these would overflow. */
START_TEST(long_formulas_compile)
{
    struct text formula = { 0 };
    struct text out = { 0 };
    text_add(&formula, "1");
    for (int k = 1; k < 20000; k++)
        text_printf(&formula, " + %d*x^%d*y^%d*z%d", k, k % 28, k / 28 % 28, k / 784);
    for (int k = 0; k < 100000; k++)
        text_printf(&formula, " + u%d", k);
    add_compiled(&out, text_string(&formula), (struct standalone_options){ .name = "f" });
    ck_assert_ptr_nonnull(strstr(text_string(&out), "gradient[99999] += 1.0f;"));
    text_free(&formula);
    text_free(&out);
}
END_TEST

START_TEST(row_losses_have_no_loop_inside_another)
{
    static const char *const losses[] = {
        "loss = cross_entropy",
        ("loss(y[k], t[k]) = sum((exp(y[i])/sum(exp(y[j]) for j in 0..k - 1) - t[i])^2"
         " for i in 0..k - 1)"),
        "loss(y[k], t[k]) = sum(relu(y[i] - dot(y, t) + max(y))*norm(y) for i in 0..k - 1)",
    };
    for (size_t k = 0; k < COUNT_OF(losses); k++) {
        struct text out = { 0 };
        add_compiled(&out, losses[k], (struct standalone_options){ .name = "f" });
        ck_assert_ptr_nonnull(strstr(text_string(&out), "for (int i"));
        ck_assert_ptr_null(strstr(text_string(&out), "for (int j"));
        text_free(&out);
    }
}
END_TEST

/* To renew one: scree compile tests/golden/NAME.expr [--hessian] -o tests/golden/NAME.cl */
static const struct standalone_options golden[] = {
    { .name = "himmelblau", .hessian = true },
    { .name = "cluster" },
    { .name = "cross_entropy" },
};

START_TEST(source_matches_its_golden_file)
{
    char path[128];
    struct error error;
    struct problem problem;
    struct text out = { 0 };
    struct text expected = { 0 };
    (void)snprintf(path, sizeof path, "tests/golden/%s.expr", golden[_i].name);
    load_problem_file(&problem, path);
    MUST(emit_standalone(&problem, &golden[_i], &out, &error));
    (void)snprintf(path, sizeof path, "tests/golden/%s.cl", golden[_i].name);
    MUST(file_read_all(&expected, path, &error));
    ck_assert_msg(strcmp(text_string(&out), text_string(&expected)) == 0, "%s differs", path);
    text_free(&out);
    text_free(&expected);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, batch_kernels_share_a_program_and_take_any_global_size, 0, 2);
    tcase_add_loop_test(tests, functions_can_be_called_from_the_users_kernel, 0, seed_count(2));
    tcase_add_loop_test(tests, loss_kernels_give_each_rows_loss_and_its_derivative, 0, 2);
    tcase_add_test(tests, published_problems_run_as_batch_kernels);
    tcase_add_test(tests, source_does_not_grow_with_the_problem);
    tcase_add_test(tests, long_formulas_compile);
    tcase_add_test(tests, row_losses_have_no_loop_inside_another);
    tcase_add_loop_test(tests, source_matches_its_golden_file, 0, COUNT_OF(golden));
}
