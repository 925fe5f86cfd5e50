/* What names mean: scopes, shadowing, calls, diff, suggestions and warnings. */
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <math.h>

static const struct sample meanings[] = {
    { "var gamma, e, sign; minimize gamma*e + sign", { 2, 3, 4 }, 10, { 3, 2, 1 } },
    { "half*local + float", { 2, 3, 4 }, 14, { 1, 4, 3 } },
    { "gamma*x", { 2, 3 }, 6, { 3, 2 } },
    { "const pi = 3; minimize pi*x + np.pi", { 1 }, 3 + M_PI, { 3 } },
    { "abs(x) = 2x; f(x) = abs(x) + np.abs(x)", { -1 }, -1, { 1 } },
    { "f(e) = e^2", { 3 }, 9, { 6 } },
    { "var x; minimize e*x", { 1 }, M_E, { M_E } },
    { "e^x + np.e", { 0 }, 1 + M_E, { 1 } },
    { "var E, I, sinx; minimize E*I + sinx", { 2, 3, 4 }, 10, { 3, 2, 1 } },
    { "var x, y, xy; minimize xy", { 2, 3, 4 }, 4, { 0, 0, 1 } },
    { "cost + x + x2", { 2, 3, 4 }, 9, { 1, 1, 1 } },
    { "data = 1; input = 2; layer = 3; weighted = 4; by = 5; to = 6; row = 7\n"
      "minimize data + input + layer + weighted + by + to + row",
      { 0 },
      28,
      { 0 } },
    { "var x; g(x) = x^2; minimize g(3) + x", { 2 }, 11, { 1 } },
    { "var x; r = 2x; g(x) = r + x; minimize g(10)", { 2 }, 14, { 2 } },
    { "g(u, v) = u - v; h(v, u) = g(v, u)*g(u, 1); minimize h(x, y)", { 5, 3 }, 4, { 2, 0 } },
    { "var x[2]; total(v) = sum(v); y = x; minimize total(y)*y[1]", { 2, 3 }, 15, { 3, 8 } },
    { "inside = 0 < x < 3; minimize if(inside, x, 0)", { 2 }, 2, { 1 } },

    { "diff(x^3*y, x)", { 2, 5 }, 60, { 60, 12 } },
    { "diff(diff(diff(x^4*y^2, x), y), x)", { 2, 5 }, 480, { 480, 96 } },
    { "g(t) = t^3; f(x) = diff(g(2x), x)", { 1 }, 24, { 48 } },
    { "slope(t) = diff(t^3, t); f(x) = slope(2x) + slope(1)", { 2 }, 51, { 48 } },
    { "var x; by_t(t) = diff(x^2*t, t); minimize by_t(x)", { 3 }, 9, { 6 } },
    { "param k = 3; var x; minimize diff(k^2*x, k)", { 2 }, 12, { 6 } },
    { "var x[3]; f = sum(x[i]^2 for i in 0..2)*x[0]\n"
      "minimize sum(diff(f, x[i]) for i in 0..2)",
      { 2, 3, 4 },
      65,
      { 26, 10, 12 } },
};

START_TEST(a_name_has_its_meaning)
{
    check_sample(&meanings[_i]);
}
END_TEST

static const struct diagnosis faults[] = {
    { "var alpha\nminimize alpah", "2:10", "'alpah' is not declared", "did you mean 'alpha'?" },
    { "var x, y\nminimize X", "2:10", "'X' is not declared", "did you mean 'x'?" },
    { "var x\nminimize x + z", "2:14", "'z' is not declared", "declare it with" },
    { "var x, y\nminimize xy", "2:10", "'xy' is not declared", "write x*y" },
    { "var x\nminimize E**x", "2:10", "'E' is not declared", "exp(x)" },
    { "var x\nminimize \u0445", "2:10", "is not declared", "Cyrillic" },
    { "var x\nminimize sin*x", "2:10", "'sin' is not declared", "sin(x)" },
    { "f(rate) = rat", "1:11", "'rat' is not declared", "did you mean 'rate'?" },
    { "const c = n; minimize x", "1:11", "'n' is not declared", NULL },
    { "minimize x; g(t) = t*z", "1:22", "'z' is not declared", NULL },
    { "var x[2]; g = x[i]; minimize sum(g for i in 0..1)", "1:17", "'i' is not declared",
      "pass it as an argument" },
    { "x[0]^2", "1:1", "the array 'x' is not declared", "'var x[10]'" },
    { "f(x) = x[0]", "1:8", "'x' is not an array", "'var x[10]'" },
    { "var x[2]; minimize x(1)", "1:20", "reads as a call", "x[1]" },
    { "var x[2]; minimize sum(x^2)", "1:24", "'x' is an array", "x[i]^2" },
    { "sqtr(x)", "1:1", "no function named 'sqtr'", "did you mean 'sqrt'?" },
    { "cot(x)", "1:1", "no function named 'cot'", "1/tan(x)" },
    { "xsin(x)", "1:1", "no function named 'xsin'", "x*sin(x)" },
    { "a(x + 1)", "1:1", "no function named 'a'", "a*(x + 1)" },
    { "g(t) = t; minimize g", "1:20", "needs its arguments", "g(t)" },
    { "g(t) = t; minimize g(x, y)", "1:20", "'g' takes 1 argument, not 2", NULL },
    { "log(x, 2)", "1:1", "takes 1 argument, not 2", "log(x)/log(b)" },
    { "max()", "1:1", "at least one argument", NULL },
    { "sin(i for i in 1..2)", "1:1", "does not take a generator", "sum, prod" },
    { "var x\nconst x = 1", "2:7", "already declared, on line 1", NULL },
    { "var x\nx = 1", "2:1", "already declared", "'solve'" },
    { "f(x, x) = x", "1:6", "already the name of an argument", NULL },
    { "f(n) = n*f(n - 1)", "1:10", "'f' is defined in terms of itself", NULL },
    { "a = b; b = a; minimize a", "1:12", "in terms of itself", "a uses b uses a" },
    { "(x > 0)*x", "1:1", "not a condition", "if(condition, 1, 0)" },
    { "if(x, 1, 2)", "1:4", "expected a condition", "x != 0" },
    { "[x + 1]*2", "1:1", "a table cannot stand here", "( and )" },
    { "u = x^2; minimize diff(u^2, u)", "1:29", "diff needs a variable", NULL },
    { "polygamma(x, 1)", "1:11", "whole constant", NULL },
};

START_TEST(a_misused_name_is_refused)
{
    check_error(&faults[_i], NULL);
}
END_TEST

static const struct diagnosis doubts[] = {
    { "c*x^2 + d*x + e", "1:15", "Euler's number, 2.718..., not a variable", "exp(1)" },
    { "d^2 + e^2", "1:7", "Euler's number", NULL },
    { "E**x", "1:1", "a variable, not Euler's number", "exp(x)" },
    { "2*Pi*r", "1:3", "a variable, not the constant", "'pi'" },
    { "min(x, oo)", "1:8", "a variable, not infinity", "'inf'" },
    { "x + 2j", "1:6", "not the imaginary unit", "real" },
    { "sinx + 1", "1:1", "a variable, not a call", "sin(x)" },
    { "t*cos2t", "1:3", "a variable, not a call", "cos(2t)" },
    { "x^2 % objective", "1:7", "a variable, not a comment", "'#'" },
    { "g = i*x; minimize sum(g for i in 1..2)", "1:5", "not the index", "argument" },
    { "gamma(x + 1) + gamma", "1:16", "a variable, not the function", NULL },
    { "var gamma, x; minimize gamma(x + 1)", "1:24", "the function, not the value", "'*'" },
    { "g = e; f(e) = g*e", "1:5", "the built-in constant", "'var'" },
    { "f(x) = a*x\na = 2", "1:8", "so it is the file's function", "state a goal" },
    { "solve x + y = 3; sin(x) = y", "1:18", "a new definition, which nothing uses", "'solve'" },
    { "max (x*y)", "1:1", "a function of one number", "'maximize'" },
    { "g = x^2; h(x) = diff(g, x); minimize h(x)", "1:22", "its derivative is 0", NULL },
};

START_TEST(a_doubtful_name_gets_a_warning)
{
    check_warning(&doubts[_i]);
}
END_TEST

START_TEST(a_warning_is_given_once)
{
    struct problem problem;
    load_problem(&problem, "e*x + e*y + E + E");
    ck_assert_uint_eq(problem.warnings.count, 2);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_name_has_its_meaning, 0, COUNT_OF(meanings));
    tcase_add_loop_test(tests, a_misused_name_is_refused, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, a_doubtful_name_gets_a_warning, 0, COUNT_OF(doubts));
    tcase_add_test(tests, a_warning_is_given_once);
}
