/* How the text of `scree diff` reads, and how large it gets. */
#include "codegen/diff/print_derivatives.h"
#include "tests/support/problems.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <math.h>

static void print_source(const char *source, bool hessian, struct text *out)
{
    struct problem problem;
    struct error error;
    load_problem(&problem, source);
    bool printed = print_derivatives(&problem, hessian, out, &error);
    ck_assert_msg(printed, "%s", error.message);
    problem_free(&problem);
}

static const struct {
    const char *source, *text;
} readings[] = {
    { "3*x**3 - 2*x*y + x*y*z", "var x, y, z\n\n"
                                "f = 3*x^3 - 2*x*y + x*y*z\n"
                                "df_dx = 9*x^2 - 2*y + y*z\n"
                                "df_dy = x*z - 2*x\n"
                                "df_dz = x*y\n" },
    { "param k = 2; var a in [-pi/2, pi]; minimize log(a)*k", "param k = 2\n"
                                                              "var a in [-pi/2, pi]\n\n"
                                                              "f = log(a)*k\n"
                                                              "df_da = k/a\n" },
    { "var x[1..9]; minimize sum(x[i]*x[i + 1] for i in 1..8)",
      "var x[1..9]\n\n"
      "df_dx(k) = if(k <= 8, x[k + 1], 0) + if(k >= 2, x[k - 1], 0)\n"
      "f = sum(x[i]*x[i + 1] for i in 1..8)\n" },
    { "loss(t, y) = (t - y)^2", "# f is the loss of one output, whose target is t_.\n"
                                "param t_ = 0\n"
                                "var t\n\n"
                                "f = (t - t_)^2\n"
                                "df_dt = 2*(t - t_)\n" },
};

START_TEST(text_reads_as_a_person_would_write_it)
{
    struct text text = { 0 };
    print_source(readings[_i].source, false, &text);
    ck_assert_str_eq(text_string(&text), readings[_i].text);
    text_free(&text);
}
END_TEST

static size_t length_for_pairs(int n)
{
    struct text source = { 0 };
    struct text text = { 0 };
    text_printf(&source,
                "const n = %d; var x[n]\n"
                "minimize sum((x[i + 1] - x[i]^2)^2 for i in 0..n-2)"
                " + sum(1/(1 + (x[i] - x[j])^2) for i in 0..n-1 for j in i+1..n-1)",
                n);
    print_source(text_string(&source), true, &text);
    size_t length = text.length;
    text_free(&source);
    text_free(&text);
    return length;
}

START_TEST(loops_stay_loops)
{
    ck_assert_uint_lt(length_for_pairs(100000), length_for_pairs(10) + 100);
    ck_assert_uint_lt(length_for_pairs(10), 2000);
}
END_TEST

static size_t longest_line(const char *text)
{
    size_t longest = 0;
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1)
        longest = (size_t)(end - text) > longest ? (size_t)(end - text) : longest;
    return longest;
}

/* The last definition is the text's function: here, the derivative. */
static double derivative_at(const struct text *text, double x)
{
    struct problem problem;
    load_problem(&problem, text_string(text));
    double value = objective_at(&problem, &x, NULL);
    problem_free(&problem);
    return value;
}

START_TEST(a_long_sum_is_wrapped)
{
    struct text source = { 0 };
    struct text text = { 0 };
    double expected = 0;
    for (int k = 1; k <= 3000; k++) {
        text_printf(&source, "%ssin(%d*x)", k > 1 ? " + " : "", k);
        expected += k * cos(k * 0.25);
    }
    print_source(text_string(&source), false, &text);
    ck_assert_uint_le(longest_line(text_string(&text)), 100);
    ck_assert_double_eq_tol(derivative_at(&text, 0.25), expected, 1e-6);
    text_free(&source);
    text_free(&text);
}
END_TEST

START_TEST(shared_parts_are_written_once)
{
    struct text source = { 0 };
    struct text text = { 0 };
    double u = 0.25;
    double slope = 1;
    text_add(&source, "var u0\n");
    for (int k = 0; k < 200; k++) {
        text_printf(&source, "u%d = u%d + sin(u%d)/100\n", k + 1, k, k);
        slope *= 1 + cos(u) / 100;
        u += sin(u) / 100;
    }
    print_source(text_string(&source), false, &text);
    ck_assert_uint_lt(text.length, 5 * source.length);
    ck_assert_double_eq_tol(derivative_at(&text, 0.25), slope, 1e-12);
    text_free(&source);
    text_free(&text);
}
END_TEST

static const struct {
    const char *source, *message;
} refusals[] = {
    { "loss = cross_entropy", "loss by row" },
    { "2 + 3", "no variables" },
};

START_TEST(what_has_no_text_is_refused)
{
    struct problem problem;
    struct text text = { 0 };
    struct error error;
    load_problem(&problem, refusals[_i].source);
    ck_assert(!print_derivatives(&problem, false, &text, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, refusals[_i].message);
    text_free(&text);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_reads_as_a_person_would_write_it, 0, COUNT_OF(readings));
    tcase_add_test(tests, loops_stay_loops);
    tcase_add_test(tests, a_long_sum_is_wrapped);
    tcase_add_test(tests, shared_parts_are_written_once);
    tcase_add_loop_test(tests, what_has_no_text_is_refused, 0, COUNT_OF(refusals));
}
