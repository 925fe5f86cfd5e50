/* Generators, subscripts and their range checks. */
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OVER_X "var x[4]; minimize "
#define X                                                                                          \
    {                                                                                              \
        2, 3, 5, 7                                                                                 \
    }

static const struct sample reductions[] = {
    { OVER_X "sum(x)", X, 17, { 1, 1, 1, 1 } },
    { OVER_X "prod(x)", X, 210, { 105, 70, 42, 30 } },
    { OVER_X "mean(x)", X, 4.25, { 0.25, 0.25, 0.25, 0.25 } },
    { OVER_X "max(x) - min(x)", X, 5, { -1, 0, 0, 1 } },
    { OVER_X "dot(x, x)", X, 87, { 4, 6, 10, 14 } },
    { OVER_X "norm(x)", { 1, 2, 2, 4 }, 5, { 0.2, 0.4, 0.4, 0.8 } },
    { OVER_X "logsumexp(x)", { 0 }, 2 * M_LN2, { 0.25, 0.25, 0.25, 0.25 } },
    { OVER_X "logsumexp(x[i] for i in 0..3 if i > 1)", { 9, 9 }, M_LN2, { 0, 0, 0.5, 0.5 } },
    { OVER_X "max(x[0], x[3], x[1], 1) + min(x[2], 6)", X, 12, { 0, 0, 1, 1 } },
    { OVER_X "sum(x[i]*x[j] for i in 0..3 for j in i+1..3)", X, 101, { 15, 14, 12, 10 } },
    { OVER_X "sum(prod(x[j] for j in 0..3 if j != i) for i in 0..1)", X, 175, { 35, 35, 35, 25 } },
    { OVER_X "mean(x[j] for i in 0..1 for j in 0..i)", X, 7.0 / 3, { 2.0 / 3, 1.0 / 3 } },
    { OVER_X "mean(x[i] for i in 0..3 if x[i] > 4)", X, 6, { 0, 0, 0.5, 0.5 } },
    { OVER_X "sum(sum(x[i] for i in 0..i) for i in 0..3)", X, 34, { 4, 3, 2, 1 } },
    { OVER_X "sum(x[i]*sum(x) for i in 0..0)", X, 34, { 19, 2, 2, 2 } },
    { OVER_X "sum(max(x[j] for j in i+1..3) for i in 0..3 if i < 3)", X, 21, { 0, 0, 0, 3 } },
    { OVER_X "sum(x[9] for i in 1..0) + 3prod(x[i] for i in 0..3 if i > 3)", X, 3, { 0 } },
    { OVER_X "sum(i/4*x[i] for i in 0..3)", X, 8.5, { 0, 0.25, 0.5, 0.75 } },

    { OVER_X "sum(i*x[mod(i + 1, 4)] for i in 0..3)", X, 25, { 3, 0, 1, 2 } },
    { OVER_X "sum(x[(i - 1) % 4] for i in 0..1)", X, 9, { 1, 0, 0, 1 } },
    { OVER_X "sum(x[abs(l)] for l in -2..1)", X, 13, { 1, 2, 1, 0 } },
    { OVER_X "sum(x[floor(i/2)] for i in 0..4)", X, 15, { 2, 2, 1, 0 } },
    { OVER_X "sum(x[i/2] for i in 0..7 if i % 2 == 0)", X, 17, { 1, 1, 1, 1 } },
    { OVER_X "sum(x[i*(i + 1)/2] for i in 0..2)", X, 12, { 1, 1, 0, 1 } },
    { OVER_X "sum(x[2^i - 1] for i in 0..2)", X, 12, { 1, 1, 0, 1 } },
    { OVER_X "sum(x[round(sqrt(i))] for i in 0..4)", X, 18, { 1, 2, 2, 0 } },
    { OVER_X "sum(x[mod(5, i)] for i in 0..3 if i > 0)", X, 10, { 1, 1, 1, 0 } },
    { OVER_X "sum(i*x[p[i]] for i in 0..2); const p = [2, 0, 3]", X, 16, { 1, 0, 0, 2 } },
    { OVER_X "sum(if(i > 0, x[i - 1], 0) for i in 0..3)", X, 10, { 1, 1, 1, 0 } },
    { OVER_X "sum(if(i == 3 or x[i + 1] > 4, 1, 0) for i in 0..3)", X, 3, { 0 } },
    { OVER_X "sum(d(i, i + 1) for i in 0..2); d(i, j) = abs(x[i] - x[j])", X, 5, { -1, 0, 0, 1 } },
    { OVER_X "upto(1) + sum(upto(k) for k in 2..3); upto(k) = sum(x[i] for i in 0..k)",
      X,
      32,
      { 3, 3, 2, 1 } },
    { OVER_X "sum(sum(j*x[i + 1] for j in 1..2) for i in 0..3 if i < 3)", X, 45, { 0, 3, 3, 3 } },
    { "var s, p[1..2, -1..0]; minimize sum(i*p[i, j] for i in 1..2 for j in -1..0 if i + j != 1)",
      { 9, 2, 3, 5, 7 },
      16,
      { 0, 1, 0, 0, 2 } },
};

START_TEST(a_reduction_has_its_value_and_gradient)
{
    check_sample(&reductions[_i]);
}
END_TEST

#define BELOW_X "var x[4]; minimize\n"

static const struct diagnosis faults[] = {
    { BELOW_X "x[4]", "2:1", "x[4] is out of range", "its elements are x[0..3]" },
    { BELOW_X "x[-1]", "2:1", "x[-1] is out of range", NULL },
    { BELOW_X "sum(x[i] for i in 1..4)", "2:5", "x[4] is out of range when i = 4", NULL },
    { BELOW_X "sum(x[i + j] for i in 0..2 for j in 0..i)", "2:5", "when i = 2, j = 2", NULL },
    { BELOW_X "sum(if(x[i] > 0, x[i - 1], 0) for i in 0..3)", "2:18", "x[-1] is out of range",
      NULL },
    { BELOW_X "sum(x[p[i]] for i in 0..1); const p = [0, 4]", "2:5", "when i = 1", NULL },
    { BELOW_X "g(3) + g(4); g(i) = x[i]", "2:21", "x[4] is out of range", NULL },
    { BELOW_X "sum(g(i) for i in 0..4 if i < 4) + sum(g(i) for i in 0..4)\ng(i) = x[i]", "3:8",
      "x[4] is out of range", NULL },
    { "var p[2, 2]; minimize p[0, 2]", "1:23", "p[0, 2] is out of range", "p[0..1, 0..1]" },
    { "var p[2, 2]; minimize p[0]", "1:23", "takes 2 subscripts, not 1", NULL },
    { BELOW_X "sum(x[i/2] for i in 0..3)", "2:7", "this is 0.5 when i = 1", "floor" },
    { BELOW_X "x[0/0]", "2:3", "must be a whole number", NULL },
    { BELOW_X "x[1e10]", "2:3", "at most 2147483647", NULL },
    { BELOW_X "x[x[0]]", "2:3", "cannot depend on a variable", NULL },
    { "sum(x for i in 1..n)", "1:19", "cannot depend on a variable", "'const n = 10'" },
    { BELOW_X "sum(i for i in 0..2.5)", "2:19", "the end of a range must be a whole number", NULL },
    { BELOW_X "sum(i for i in 0..1 for i in 0..1)", "2:21", "already the name of an index", NULL },
    { BELOW_X "mean(x[i] for i in 1..0)", "2:1", "'mean' has no terms", NULL },
    { BELOW_X "min(x[i] for i in 0..3 if i > 3)", "2:1", "'min' has no terms", NULL },
    { BELOW_X "logsumexp(x[i] for i in 0..3 if i*i == 2)", "2:1", "has no terms", NULL },
    { BELOW_X "sum(max(x[j] for j in i+1..3) for i in 0..3)", "2:5", "no terms when i = 3", NULL },
    { BELOW_X "sum(x[0])", "2:5", "takes an array or a generator", NULL },
    { BELOW_X "dot(x, c); const c = [1, 2]", "2:1", "not x[0..3] and c[0..1]", NULL },
    { BELOW_X "sum(x[0] for i in 1..1e6 for j in 1..1e6)", "2:26", "about 1e+12 terms", NULL },
    { "x*sum(i for i in 1..1e9)", "1:3", "the limit for a constant", NULL },
};

START_TEST(a_faulty_index_is_refused)
{
    check_error(&faults[_i], NULL);
}
END_TEST

START_TEST(a_filter_on_the_subscript_itself_is_proved_at_any_size)
{
    struct problem problem;
    load_problem(&problem, "const n = 4000; var x[n]\n"
                           "minimize sum(x[i + j - k] for i in 1..n for j in 1..n for k in 1..n\n"
                           "             if 0 <= i + j - k < n)");
    ck_assert_uint_eq(problem.variable_count, 4000);
    problem_free(&problem);
}
END_TEST

#define RANDOM_CASES 4000
#define FORMS 8
#define COMPARISONS 6
#define SIZE 7

/* A whole-number function of i and j, as text and as C. */
struct form {
    int kind, a, b;
};

static int draw(uint64_t *state, int low, int high)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (int)(*state >> 33) % (high - low + 1);
}

static struct form draw_form(uint64_t *state)
{
    struct form form = { .kind = draw(state, 0, FORMS - 1) };
    form.a = draw(state, -2, 2);
    form.b = draw(state, -1, 6);
    return form;
}

static void write_form(struct text *out, struct form form)
{
    static const char *const texts[FORMS] = { "A*0 + B",
                                              "A*i + j + B",
                                              "abs(A*i - j) + B",
                                              "mod(A*i + j, B + 2)",
                                              "floor((A*i + j)/2) + B",
                                              "min(A*i, j) + B",
                                              "i*j + A + B",
                                              "if(i < A, j, B)" };
    for (const char *at = texts[form.kind]; *at; at++) {
        if (*at == 'A' || *at == 'B')
            text_printf(out, "(%d)", *at == 'A' ? form.a : form.b);
        else
            text_add_bytes(out, at, 1);
    }
}

static int form_at(struct form form, int i, int j)
{
    int scaled = form.a * i;
    int divisor = form.b + 2;
    int values[FORMS] = { form.b,
                          scaled + j + form.b,
                          abs(scaled - j) + form.b,
                          ((scaled + j) % divisor + divisor) % divisor,
                          (int)floor((scaled + j) / 2.0) + form.b,
                          (scaled < j ? scaled : j) + form.b,
                          i * j + form.a + form.b,
                          i < form.a ? j : form.b };
    return values[form.kind];
}

struct filter {
    struct form left, right;
    int comparison;
};

static struct filter draw_filter(uint64_t *state, struct form subscript, struct text *out)
{
    static const char *const signs[COMPARISONS] = { "<", "<=", ">", ">=", "==", "!=" };
    struct filter filter = { .left = draw(state, 0, 1) ? subscript : draw_form(state) };
    filter.right = draw_form(state);
    filter.right.kind *= draw(state, 0, 1);
    filter.comparison = draw(state, 0, COMPARISONS - 1);
    write_form(out, filter.left);
    text_printf(out, " %s ", signs[filter.comparison]);
    write_form(out, filter.right);
    return filter;
}

static bool filter_at(struct filter filter, int i, int j)
{
    int a = form_at(filter.left, i, j);
    int b = form_at(filter.right, i, j);
    return (
        bool[COMPARISONS]){ (a < b), a <= b, (a > b), a >= b, a == b, a != b }[filter.comparison];
}

/* Gives whether every subscript that is reached is in range. */
static bool check_random_sum(uint64_t *state)
{
    static const double point[SIZE] = { 1, 1e2, 1e4, 1e6, 1e8, 1e10, 1e12 };
    struct text text = { 0 };
    struct form subscript = draw_form(state);
    int first = draw(state, -3, 1);
    int last = draw(state, 0, 4);
    int slant = draw(state, -1, 1);
    bool both = draw(state, 0, 2) > 0;
    text_printf(&text, "var x[%d]; minimize sum(x[", SIZE);
    write_form(&text, subscript);
    text_printf(&text, "] for i in %d..%d for j in %d*i..3 if ", first, last, slant);
    struct filter one = draw_filter(state, subscript, &text);
    text_add(&text, both ? " and " : " or not ");
    struct filter other = draw_filter(state, subscript, &text);
    text_add(&text, ")");

    double sum = 0;
    for (int i = first; i <= last; i++) {
        for (int j = slant * i; j <= 3; j++) {
            int at = form_at(subscript, i, j);
            if (both ? filter_at(one, i, j) && filter_at(other, i, j)
                     : filter_at(one, i, j) || !filter_at(other, i, j))
                sum += at >= 0 && at < SIZE ? point[at] : NAN;
        }
    }
    struct problem problem;
    struct text printed = { 0 };
    bool loaded = try_problem(&problem, text_string(&text), NULL, 0, &printed);
    bool right = loaded ? objective_at(&problem, point, NULL) == sum
                        : isnan(sum) && strstr(text_string(&printed), "out of range");
    ck_assert_msg(right, "%s should give %.17g\n%s", text_string(&text), sum,
                  text_string(&printed));
    problem_free(&problem);
    text_free(&printed);
    text_free(&text);
    return loaded;
}

START_TEST(range_checks_agree_with_trying_every_pass)
{
    uint64_t state = 1;
    int valid = 0;
    for (int k = 0; k < RANDOM_CASES; k++)
        valid += check_random_sum(&state);
    ck_assert_int_gt(valid, RANDOM_CASES / 5);
    ck_assert_int_lt(valid, RANDOM_CASES * 4 / 5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_reduction_has_its_value_and_gradient, 0, COUNT_OF(reductions));
    tcase_add_loop_test(tests, a_faulty_index_is_refused, 0, COUNT_OF(faults));
    tcase_add_test(tests, a_filter_on_the_subscript_itself_is_proved_at_any_size);
    tcase_add_test(tests, range_checks_agree_with_trying_every_pass);
}
