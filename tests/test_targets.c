/* The C and CUDA that `scree compile` writes: built with every warning, and run. */
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "ir/ops.h"
#include "tests/support/edge_cases.h"
#include "tests/support/native.h"
#include "tests/support/problems.h"
#include "tests/support/random_expression.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define WARNINGS " -Wall -Wextra -Wpedantic -Wconversion -Wdouble-promotion -Wshadow -Werror"
#define NVCC "nvcc -Werror all-warnings -Xcompiler -fPIC,-Wall,-Wextra"
#define STALE 55.0 /* in each output beforehand */

enum { N = EDGE_VARIABLES, ROWS = 37 };

struct formula {
    const char *name, *text;
    bool hessian;
};

/* Their names are reserved words too. */
static const struct formula functions[] = {
    { "class",
      "param new = 2\nparam errno = 0.5\nparam idle = 1\n"
      "var class, y0, j1, gamma, threadIdx, I, linux, NAN, _, __LINE_, unused, x, params, v1, θ\n"
      "minimize new*class*y0 + j1^2*sin(gamma) + errno*threadIdx*I + lgamma(3 + linux)*NAN"
      " + _*__LINE_ + x*params + v1*θ",
      true },
    { "_", "f(x, y) = x*y + x", true },
    { "float", "var x, y\nminimize 3", true },
    { "x", "var x[20]\nminimize sum(x)", true },
    { "team",
      "const order = [3, 0, 2, 1]\nconst top = [1.5, inf, 0.25, inf]\nvar x[4]\n"
      "minimize sum(min(x[order[i]]^2, top[i])*x[abs(i - 2)]*x[min(i, 2)] + x[max(i - 1, 0)]"
      "*x[relu(2 - i)]*x[mod(i - 3, 4)]*sign(i - 1)*x[floor(i/2)] for i in 0..3)",
      true },
    { "threadIdx",
      "var p[1..13, 1..3]\nr2(i, j) = 0.5 + sum((sin(p[i, k]) - sin(p[j, k]))^2 for k in 1..3)\n"
      "minimize 4*sum(r2(i, j)^-6 - r2(i, j)^-3 for i in 1..13 for j in i + 1..13)",
      false },
    /* Fusing the products would round the two sides differently. */
    { "tie", "var x\nminimize max(0.1*x + 0.7*x^2, 0.7*x^2 + 0.1*x, 0.3*x*x + x/3)", false },
};

static const char *const losses[] = {
    "loss = log_cosh",
    "param k = 1.5\nloss(y, t) = k*abs(y)^3",
    "loss(y, t) = t",
    "loss = cross_entropy",
    "loss = focal",
    "loss(y[k], t[k]) = y[0]*t[2]",
    "loss(y[k], t[k]) = sum(abs(y[i + 1] - y[i])*t[i] for i in 0..k - 2) + max(y) - min(y)",
    "loss(y[k], t[k]) = prod(1 + y[i]*t[i]/k for i in 0..k - 1) + norm(y)*mean(t)",
    "loss(y[k], t[k]) = sum(exp2(y[i])*exp2(y[j])*t[j] for i in 0..2 for j in 0..2)",
    "const w[3] = [3, 5, 7]\nloss(y[k], t[k]) = sum(w[i]*y[i] for i in 0..k - 1)",
};

static void add_every_function(struct text *out)
{
    static const char *const arguments[] = { "", "u", "u, y", "u, y - 1, y" };
    text_add(out, "var x, y in [0.2, 0.8]\nu = (x + y)/2\nminimize polygamma(1, u) + acosh(1 + u)");
    for (int op = 0; op < OP_COUNT; op++)
        if ((op_table[op].traits & TRAIT_CALLABLE) && op != OP_ACOSH)
            text_printf(out, " + %s(%s)", op_table[op].name, arguments[op_table[op].arity]);
}

static void fill(double *values, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void run_function(const struct native *native, int call, struct problem *problem, double *x,
                         struct points *got)
{
    size_t n = problem->variable_count;
    struct native_array arrays[] = { { x, got->rows * n },
                                     { problem->params, problem->param_names.count },
                                     { got->values, got->rows },
                                     { got->gradients, got->rows * n },
                                     { got->hessians, got->hessians ? got->rows * n * n : 0 } };
    for (size_t k = 2; k < NATIVE_ARRAYS; k++)
        fill(arrays[k].values, arrays[k].count, STALE);
    native_run(native, call, arrays, (unsigned)got->rows, 0);
}

/* Against the OpenCL kernel if there is a device, and else against the host. */
static void check_function(const struct native *native, int call, struct formula formula,
                           size_t rows, struct device *device)
{
    struct problem problem;
    load_problem(&problem, formula.text);
    size_t n = problem.variable_count;
    double *x = ALLOCATE(double, rows *n);
    ck_assert_ptr_nonnull(x);
    random_points(rows, rows * n, x);
    for (size_t i = 0; i < rows * n; i++)
        if (isfinite(problem.upper[i % n] - problem.lower[i % n]))
            x[i] = (x[i] + 4) / 8;
    struct points got = samples_create(x, rows, n, formula.hessian);
    struct points expected = samples_create(x, rows, n, formula.hessian);
    run_function(native, call, &problem, x, &got);
    if (device)
        sample_in_kernel(&problem, device, native->f64, 1, &expected);
    else
        sample_on_host(&problem, problem.objective, &expected);
    assert_samples_agree(&got, &expected, n, native->f64 ? 1e-11 : 3e-4, formula.text);
    samples_free(&got);
    samples_free(&expected);
    free(x);
    problem_free(&problem);
}

static void loss_on_host(struct problem *problem, const double *y, const double *t,
                         unsigned columns, struct points *out)
{
    struct graph *graph = &problem->graph;
    node_id outputs[] = { problem->objective,
                          derive_gradient(graph, problem->objective, problem->input) };
    struct evaluator *evaluator = evaluator_create(graph, outputs, COUNT_OF(outputs));
    ck_assert_ptr_nonnull(evaluator);
    unsigned step = problem->loss_by_row ? columns : 1;
    for (size_t at = 0; at < out->rows * columns; at += step) {
        double value = 0;
        struct bindings bindings = { { y + at, problem->params, t + at }, { step } };
        evaluator_run(evaluator, &bindings, (double *[]){ &value, out->gradients + at });
        out->values[at / columns] += value;
    }
    evaluator_free(evaluator);
}

static void check_loss(const struct native *native, int call, const char *formula, unsigned columns)
{
    struct problem problem;
    load_problem(&problem, formula);
    size_t count = (size_t)ROWS * columns;
    double *y = ALLOCATE(double, 2 * count);
    ck_assert_ptr_nonnull(y);
    random_points(columns, 2 * count, y);
    struct points got = samples_create(y, ROWS, columns, false);
    struct points expected = samples_create(y, ROWS, columns, false);
    fill(got.gradients, count, STALE);
    struct native_array arrays[] = { { y, count },
                                     { y + count, count },
                                     { problem.params, problem.param_names.count },
                                     { got.values, ROWS },
                                     { got.gradients, count } };
    native_run(native, call, arrays, ROWS, columns);
    if (columns < problem.minimum_columns ||
        (problem.maximum_columns && columns > problem.maximum_columns)) {
        ck_assert(isnan(got.values[ROWS - 1]) && isnan(got.gradients[count - 1]));
    } else {
        loss_on_host(&problem, y, y + count, columns, &expected);
        assert_samples_agree(&got, &expected, columns, native->f64 ? 1e-11 : 3e-4, formula);
    }
    samples_free(&got);
    samples_free(&expected);
    free(y);
    problem_free(&problem);
}

/* How a test builds its source. A loop's index counts through these, and then the precisions. */
enum way { AS_C, AS_CUDA, WAY_COUNT };

static struct native begin(int index)
{
    (void)enter_scratch();
    return (struct native){ .language = index % WAY_COUNT == AS_C ? LANGUAGE_C : LANGUAGE_CUDA,
                            .f64 = index / WAY_COUNT % 2 };
}

static bool build_c(struct native *native)
{
    (void)native_check(native, "gcc -std=c11 -fsyntax-only" WARNINGS);
    (void)native_check(native, "clang -std=c11 -fsyntax-only -fopenmp" WARNINGS);
    (void)native_check(native, "g++ -std=c++11 -fsyntax-only -x c++" WARNINGS);
    (void)native_check(native, "clang++ -std=c++11 -fsyntax-only -x c++" WARNINGS);
    /* Outside ISO mode, GCC fuses what it can. */
    return native_load(native, "cc -std=gnu11 -O2 -march=native -fopenmp -fPIC" WARNINGS);
}

static bool build(struct native *native)
{
    if (native->language == LANGUAGE_C)
        return build_c(native);
    if (has_cuda_device() && native_load(native, NVCC " -arch=native"))
        return true;
    puts("skipped: there is no CUDA device or no nvcc, so the CUDA source runs as C++");
    (void)native_check(native, NVCC " -G --ptx");
    return native_load(native, "c++ -ffp-contract=off -fPIC -x c++");
}

START_TEST(functions_and_losses_share_a_unit_and_agree_with_opencl)
{
    struct native native = begin(_i);
    struct text every = { 0 };
    char name[32];
    add_every_function(&every);
    for (size_t k = 0; k < COUNT_OF(functions); k++)
        native_add_function(&native, functions[k].name, functions[k].text, functions[k].hessian);
    for (size_t k = 0; k < COUNT_OF(losses); k++) {
        (void)snprintf(name, sizeof name, "loss%zu", k);
        native_add_loss(&native, name, losses[k]);
    }
    int last = native_add_function(&native, "every", text_string(&every), true);
    if (native.language == LANGUAGE_CUDA)
        native_check_with_nvrtc(&native);
    if (build(&native)) {
        int call = 0;
        for (size_t k = 0; k < COUNT_OF(functions); k++)
            check_function(&native, call++, functions[k], ROWS, NULL);
        for (size_t k = 0; k < COUNT_OF(losses); k++, call++)
            for (unsigned columns = 1; columns < 100; columns *= 3)
                check_loss(&native, call, losses[k], columns);
        struct formula formula = { "every", text_string(&every), true };
        struct device *device = open_for(native.f64);
        check_function(&native, last, formula, ROWS, device);
        device_close(device);
    }
    text_free(&every);
    native_free(&native);
}
END_TEST

START_TEST(random_expressions_agree_with_the_host)
{
    struct native native = begin(_i);
    struct text formulas[4] = { 0 };
    char name[32];
    for (int k = 0; k < (int)COUNT_OF(formulas); k++) {
        random_problem(7000 + (uint64_t)_i * COUNT_OF(formulas) + (uint64_t)k, 4, &formulas[k]);
        (void)snprintf(name, sizeof name, "random%d", k);
        native_add_function(&native, name, text_string(&formulas[k]), k == 0);
    }
    bool built = build(&native);
    for (int k = 0; k < (int)COUNT_OF(formulas); k++) {
        if (built)
            check_function(&native, k, (struct formula){ "", text_string(&formulas[k]), k == 0 }, 9,
                           NULL);
        text_free(&formulas[k]);
    }
    native_free(&native);
}
END_TEST

static int add_edge(struct native *native, const struct edge_case *edge)
{
    char name[32];
    struct text source = { 0 };
    (void)snprintf(name, sizeof name, "edge%d", native->call_count);
    text_printf(&source, EDGE_PARAMS "var v[%d]\nminimize ", N);
    add_edge_formula(edge, 0, &source);
    int call = native_add_function(native, name, text_string(&source), true);
    text_free(&source);
    return call;
}

START_TEST(the_rules_for_edges_hold)
{
    struct native native = begin(_i);
    size_t count = 0;
    struct edge_case *cases = edge_cases(native.f64, &count);
    int *calls = ALLOCATE(int, count);
    ck_assert_ptr_nonnull(calls);
    for (size_t i = 0; i < count; i++)
        calls[i] = i && strcmp(cases[i].formula, cases[i - 1].formula) == 0
                       ? calls[i - 1]
                       : add_edge(&native, &cases[i]);
    int faults = 0;
    bool built = build(&native);
    for (size_t i = 0; built && i < count; i++) {
        struct edge_case edge = cases[i];
        double params[] = { 0, 1, 2, 3 }, value = STALE, gradient[N] = { 0 };
        double hessian[N * N] = { 0 };
        struct native_array arrays[] = { { edge.at, N },
                                         { params, COUNT_OF(params) },
                                         { &value, 1 },
                                         { gradient, N },
                                         { hessian, COUNT_OF(hessian) } };
        native_run(&native, calls[i], arrays, 1, 0);
        faults += count_edge_faults(&cases[i], native.f64, value, gradient, hessian, N);
    }
    free(calls);
    free(cases);
    native_free(&native);
    ck_assert_int_eq(faults, 0);
}
END_TEST

/* A row is larger than the stack. */
START_TEST(batches_work_at_any_size)
{
    static const struct formula large = {
        "large",
        "const n = 1100000\nvar x[n]\n"
        "minimize sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in 0..n - 2)",
        false
    };
    struct native native = begin(WAY_COUNT + _i);
    int call = native_add_function(&native, large.name, large.text, false);
    if (build(&native))
        check_function(&native, call, large, 2, NULL);
    native_free(&native);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, functions_and_losses_share_a_unit_and_agree_with_opencl, 0,
                        2 * WAY_COUNT);
    tcase_add_loop_test(tests, random_expressions_agree_with_the_host, 0,
                        seed_count(2 * WAY_COUNT));
    tcase_add_loop_test(tests, the_rules_for_edges_hold, 0, 2 * WAY_COUNT);
    tcase_add_loop_test(tests, batches_work_at_any_size, 0, WAY_COUNT);
}
