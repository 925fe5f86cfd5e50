/* Values and derivatives at the edges: on the host, and in each kind of generated code. */
#include "codegen/standalone.h"
#include "launch/launch.h"
#include "tests/support/edge_cases.h"
#include "tests/support/problems.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = EDGE_VARIABLES, RESULTS = 1 + N + N * N };

static bool has_new_formula(const struct edge_case *cases, size_t i)
{
    return i == 0 || strcmp(cases[i].formula, cases[i - 1].formula) != 0;
}

static void load_alone(struct problem *problem, const struct edge_case *edge)
{
    struct text source = { 0 };
    text_printf(&source, EDGE_PARAMS "var v[%d]\nminimize ", N);
    add_edge_formula(edge, 0, &source);
    load_problem(problem, text_string(&source));
    text_free(&source);
}

START_TEST(the_host_keeps_the_rules)
{
    size_t count = 0;
    struct edge_case *cases = edge_cases(true, &count);
    int faults = 0;
    for (size_t i = 0; i < count; i++) {
        struct problem problem;
        load_alone(&problem, &cases[i]);
        struct points got = samples_create(cases[i].at, 1, N, true);
        sample_on_host(&problem, problem.objective, &got);
        faults += count_edge_faults(&cases[i], true, got.values[0], got.gradients, got.hessians, N);
        samples_free(&got);
        problem_free(&problem);
    }
    free(cases);
    ck_assert_int_eq(faults, 0);
}
END_TEST

/* One function of them all: each formula has variables of its own, and v[0] chooses among them.
 * Row r is case r, whose variables start at first[r]. Returns how many variables there are. */
static size_t load_together(struct problem *problem, const struct edge_case *cases, size_t count,
                            size_t *first)
{
    struct text source = { 0 };
    size_t n = 1;
    text_add(&source, EDGE_PARAMS "minimize 0");
    for (size_t i = 0; i < count; i++) {
        if (has_new_formula(cases, i)) {
            text_printf(&source, " + if(v[0] == %zu, ", n);
            add_edge_formula(&cases[i], n, &source);
            text_add(&source, ", 0)");
            n += N;
        }
        first[i] = n - N;
    }
    text_printf(&source, "\nvar v[%zu]\n", n);
    load_problem(problem, text_string(&source));
    text_free(&source);
    return n;
}

static void check_together(bool f64, int lanes, bool searching)
{
    struct device *device = open_for(f64);
    if (!device)
        return;
    size_t count = 0;
    struct edge_case *cases = edge_cases(f64, &count);
    size_t *first = ALLOCATE(size_t, count);
    ck_assert_ptr_nonnull(first);
    struct problem problem;
    size_t n = load_together(&problem, cases, count, first);
    double *x = ALLOCATE(double, count *n);
    ck_assert_ptr_nonnull(x);
    for (size_t r = 0; r < count; r++) {
        x[r * n] = (double)first[r];
        memcpy(&x[r * n + first[r]], cases[r].at, sizeof cases[r].at);
    }

    struct points got = samples_create(x, count, n, !searching);
    if (searching)
        sample_as_search(&problem, device, f64, lanes, true, &got);
    else
        sample_in_kernel(&problem, device, f64, lanes, &got);
    int faults = 0;
    for (size_t r = 0; r < count; r++) {
        size_t at = r * n + first[r];
        /* A search flushes subnormals, which drivers use to scale the very largest numbers. */
        if (searching && fabs(cases[r].at[0]) * (f64 ? DBL_MIN : FLT_MIN) > 1)
            continue;
        faults += count_edge_faults(&cases[r], f64, got.values[r], &got.gradients[at],
                                    searching ? NULL : &got.hessians[at * n + first[r]], n);
    }
    samples_free(&got);
    problem_free(&problem);
    free(x);
    free(first);
    free(cases);
    device_close(device);
    ck_assert_int_eq(faults, 0);
}

START_TEST(vector_kernels_keep_the_rules)
{
    check_together(_i, 4, false);
}
END_TEST

START_TEST(search_functions_keep_the_rules)
{
    check_together(_i, _i ? 1 : 8, true);
}
END_TEST

/* Each formula compiled by itself, and a kernel that calls the right one for each case. */
static void write_standalone(const struct edge_case *cases, size_t count, bool f64,
                             struct text *source)
{
    struct text calls = { 0 };
    char name[32] = "";
    for (size_t i = 0; i < count; i++) {
        text_printf(&calls, "case %zu:\n", i);
        if (i + 1 < count && !has_new_formula(cases, i + 1))
            continue;
        struct error error;
        struct problem problem;
        load_alone(&problem, &cases[i]);
        (void)snprintf(name, sizeof name, "edge%zu", i);
        MUST(emit_standalone(&problem,
                             &(struct standalone_options){ name, f64, true, LANGUAGE_OPENCL },
                             source, &error));
        text_printf(&calls, "r[0] = %s_hessian(x, params, r + 1, r + %d); break;\n", name, 1 + N);
        problem_free(&problem);
    }
    text_printf(source,
                "#undef kernel\ntypedef %s real;\n"
                "__kernel void run(global real *all) {\n"
                "    all += get_global_id(0) * %d;\n"
                "    real x[] = { all[0], all[1], all[2] }, params[] = { 0, 1, 2, 3 }, r[%d];\n"
                "    switch (get_global_id(0)) {\n%s}\n"
                "    for (int i = 0; i < %d; i++) all[i] = r[i];\n}\n",
                f64 ? "double" : "float", RESULTS, RESULTS, text_string(&calls), RESULTS);
    text_free(&calls);
}

START_TEST(compiled_source_keeps_the_rules)
{
    bool f64 = _i;
    struct device *device = open_for(f64);
    if (!device)
        return;
    size_t count = 0;
    struct edge_case *cases = edge_cases(f64, &count);
    double *all = ALLOCATE(double, count *RESULTS);
    ck_assert_ptr_nonnull(all);
    for (size_t i = 0; i < count; i++)
        memcpy(&all[i * RESULTS], cases[i].at, sizeof cases[i].at);

    /* Each formula's own kernel is not called, and would take long to build. */
    struct text source = { 0 };
    text_add(&source, "#undef kernel\n#define kernel static\n");
    write_standalone(cases, count, f64, &source);
    struct error error;
    struct program *program = NULL;
    struct kernel *kernel = NULL;
    struct buffer *buffer = NULL;
    MUST(program_build(&program, device, text_string(&source), &error) &&
         program_kernel(&kernel, program, "run", &error) &&
         upload_reals(&buffer, device, f64, all, count * RESULTS, &error) &&
         kernel_launch(kernel, &BUFFER_ARGUMENT(buffer), 1, count, 1, &error) &&
         buffer_read_reals(buffer, f64, 0, count * RESULTS, all, &error));

    int faults = 0;
    for (size_t i = 0; i < count; i++) {
        const double *got = &all[i * RESULTS];
        faults += count_edge_faults(&cases[i], f64, got[0], got + 1, got + 1 + N, N);
    }
    text_free(&source);
    buffer_free(buffer);
    program_free(program);
    device_close(device);
    free(all);
    free(cases);
    ck_assert_int_eq(faults, 0);
}
END_TEST

/* Fusing the products would round the two sides differently. A search is free to. */
START_TEST(a_tie_of_rounded_terms_is_a_tie_in_kernels)
{
    enum { ROWS = 64 };
    double x[ROWS][2];
    for (int r = 0; r < ROWS; r++)
        x[r][0] = x[r][1] = (r + 1) / 7.0;
    struct problem problem;
    load_problem(&problem, "max(0.1*x + 0.7*y, 0.7*x + 0.1*y)");
    struct device *device = open_test_device();
    struct points got = samples_create(x[0], ROWS, 2, false);
    sample_in_kernel(&problem, device, false, 0, &got);
    for (int i = 0; i < 2 * ROWS; i++)
        ck_assert_double_eq_tol(got.gradients[i], 0.4, 1e-6);
    samples_free(&got);
    device_close(device);
    problem_free(&problem);
}
END_TEST

static const struct {
    const char *source;
    int guards;
} guarded[] = {
    { "3*x^3 - 2*x^2*y + x*y*z", 0 },
    { "var x[100]\nminimize sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in 0..98)", 0 },
    { "var x[100]\nminimize sum(x[i]^2 - 10*cos(2*pi*x[i]) for i in 0..99)", 0 },
    { "var x[9]\nminimize sum((x[i] - x[j])^-12 - (x[i] - x[j])^-6 for i in 0..8 for j in i+1..8)",
      0 },
    { "x*sqrt(1 + y^2) + hypot(x, 2) + cbrt(2 + sin(x*y))", 0 },
    { "x*exp(-y*x) + y*log(x) + x/y + tanh(x*y) + 2^x", 0 },
    { "(1 + x^2)^(1.5 + sin(y))", 0 },
    { "sqrt(x^2 + y^2 + z^2)", 1 },
};

START_TEST(guards_are_only_where_an_edge_can_be_reached)
{
    struct error error;
    struct problem problem;
    struct text source = { 0 };
    load_problem(&problem, guarded[_i].source);
    MUST(emit_standalone(&problem, &(struct standalone_options){ .name = "f" }, &source, &error));
    const char *end = strstr(text_string(&source), "kernel void");
    int guards = 0;
    for (const char *at = text_string(&source); at < end; at++)
        guards += *at == '?';
    ck_assert_msg(guards == guarded[_i].guards, "%s", text_string(&source));
    text_free(&source);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_host_keeps_the_rules);
    tcase_add_loop_test(tests, guards_are_only_where_an_edge_can_be_reached, 0, COUNT_OF(guarded));
    tcase_add_test(tests, a_tie_of_rounded_terms_is_a_tie_in_kernels);
    tcase_add_loop_test(tests, vector_kernels_keep_the_rules, 0, 2);
    tcase_add_loop_test(tests, search_functions_keep_the_rules, 0, 2);
    tcase_add_loop_test(tests, compiled_source_keeps_the_rules, 0, 2);
}
