/* The place and the words that explain a NaN or an infinity. */
#include "ir/build.h"
#include "ir/first_nan.h"
#include "ir/relations.h"
#include "tests/support/problems.h"
#include "tests/support/random_expression.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

/* `marked` is the source, with a backtick at each end of the span. With no message, it has none. */
struct blame {
    const char *marked;
    double at[MAX_SAMPLE_VARIABLES];
    const char *message;
};

static const struct blame blames[] = {
    { "1 + `log(x - 5)`", { 1.8 }, "log(-3.2) is NaN, at x = 1.8" },
    { "1 + `x/y`*2", { 0, 0 }, "0 / 0 is NaN, at x = 0, y = 0" },
    { "`exp(x) - exp(2x)` + 1", { 1000 }, "inf - inf is NaN, at x = 1000" },
    { "`x^(1/3)`", { -8 }, "(-8)^0.333333 is NaN, at x = -8" },
    { "y + exp(`asin(x)`)", { 1.0000001, 2 }, "asin(1.0000001) is NaN, at x = 1.0000001" },
    { "`log(a + b + c + d + f)`", { -1 }, "log(-1) is NaN" },
    { "max(1, `sqrt(x)`, 2)", { -1 }, "sqrt(-1) is NaN, at x = -1" },
    { "log(x)", { 1 }, NULL },
    { "log(x)", { 0 }, NULL },
    { "loss(y, t) = log(y - t)", { -1 }, NULL },

    /* The user's spelling */
    { "`x^0.5`", { -4 }, "(-4)^0.5 is NaN, at x = -4" },
    { "`x**0.5`", { -4 }, "(-4)**0.5 is NaN, at x = -4" },
    { "`pow(x, 0.5)`", { -4 }, "pow(-4, 0.5) is NaN, at x = -4" },
    { "`ln(x)`", { -4 }, "ln(-4) is NaN, at x = -4" },
    { "`x % y`", { 3, 0 }, "3 % 0 is NaN, at x = 3, y = 0" },
    { "1 + `(-x)/y`", { -2, 0 }, "2 / 0 is inf, at x = -2, y = 0" },
    { "`exp(x) + -exp(y)`", { 800, 900 }, "inf + (-inf) is NaN, at x = 800, y = 900" },
    { "`exp(x)*0`", { 800 }, "inf * 0 is NaN, at x = 800" },
    { "2*(3*`log(x)`)", { -1 }, "log(-1) is NaN, at x = -1" },

    /* What is not taken, and what is written twice */
    { "if(x > 0, log(x), 0)", { -1 }, NULL },
    { "if(x > 0, log(x), `sqrt(x)`)", { -1 }, "sqrt(-1) is NaN, at x = -1" },
    { "if(x > 0, log(x), 0) + `log(x)`", { -1 }, "log(-1) is NaN, at x = -1" },
    { "`log(x)` + if(x > 0, log(x), 0)", { -1 }, "log(-1) is NaN, at x = -1" },
    { "if(x > 0, log(x), 1 + `log(x)`)", { -1 }, "log(-1) is NaN, at x = -1" },
    { "if(log(x) > 0, 1, 2) + `log(x)`", { -1 }, "log(-1) is NaN, at x = -1" },
    { "if(x > 0, sqrt(x), 0) + `x^0.5`", { -1 }, "(-1)^0.5 is NaN, at x = -1" },
    { "var x; r = log(x); minimize `log(x)`", { -1 }, "log(-1) is NaN, at x = -1" },
    { "g(u) = `log(u)`; f(x) = g(x + 9) + g(x)", { -1 }, "log(-1) is NaN, at x = -1" },
    { "g(u) = u + 1; f(x) = g(`log(x)`)", { -1 }, "log(-1) is NaN, at x = -1" },
    { "min(exp(x), exp(2x), exp(3x)) + `log(-x)`", { 1 }, "log(-1) is NaN, at x = 1" },
    { "max(`exp(x)`, -exp(2x), 1)", { 800 }, "exp(800) is inf, at x = 800" },

    /* Loops */
    { "var x[3]; minimize sum(`log(x[i])` for i in 0..2)",
      { 1, -2, -3 },
      "log(-2) is NaN, for i = 1, at x[1] = -2" },
    { "var x[3]; minimize sum(`log(x[i])` for i in 0..2 if i != 1)",
      { 1, -2, -3 },
      "log(-3) is NaN, for i = 2, at x[2] = -3" },
    { "var x[3]; minimize sum(x[i] for i in 0..2) + prod(`log(x[k])` for k in 0..2)",
      { 1, -2, 3 },
      "log(-2) is NaN, for k = 1, at x[1] = -2" },
    { "var x[3]; minimize min(max(`sqrt(x[j] - x[i])` for j in i..2) for i in 0..2)",
      { 1, 5, 3 },
      "sqrt(-2) is NaN, for i = 1, j = 2, at x[1] = 5, x[2] = 3" },
    { "var x[3]; minimize sum(x[i]/sum(`log(x[j])` for j in 0..2) for i in 0..2)",
      { 1, 2, -3 },
      "log(-3) is NaN, for j = 2, at x[2] = -3" },
    { "var x[3]; minimize logsumexp(`log(x[i])` for i in 0..2)",
      { 1, -2, 3 },
      "log(-2) is NaN, for i = 1, at x[1] = -2" },
    { "var x[3]; minimize `sum(x[i]/0 for i in 0..2)`",
      { 1, 2, -3 },
      "in this sum, inf + (-inf) is NaN, for i = 2" },
    { "var x[3]; minimize `prod(x)`", { 1e200, 1e200, 0 }, "in this product, inf * 0 is NaN" },
    { "var x[2]; minimize `mean(x[i] for i in 0..1 if x[i] > 0)`",
      { 0 },
      "inside 'mean', 0 / 0 is NaN" },
    { "var x[2]; minimize `min(x[i] for i in 0..1 if x[i] > 0)`",
      { 0 },
      "a minimum with no terms is inf" },
    { "var x[2]; minimize min(`1/x[i]` for i in 0..1 if i > 0)",
      { 0 },
      "1 / 0 is inf, for i = 1, at x[1] = 0" },

    /* Params and constants */
    { "var x; param `k` = 0/0; minimize x + k", { 1 }, "the param k is NaN" },
    { "var x; param k = -2; minimize `log(k*x)`", { 1 }, "log(-2) is NaN, at x = 1, k = -2" },
    { "x + `sqrt(-1)`", { 1 }, "sqrt(-1) is NaN" },
    { "const c = -1; f(x) = x + 2*`log(c)`", { 1 }, "log(-1) is NaN" },
    { "const a = 0/0; const c = `acos(2)`; f(x) = x + c", { 1 }, "acos(2) is NaN" },
    { "if(x < 0, sqrt(-1), 0) + `log(-2)`", { 1 }, "log(-2) is NaN" },
    { "x + sum(`sqrt(2 - i)` for i in 1..4)", { 1 }, "sqrt(-1) is NaN, for i = 3" },
    { "x + `prod(i for i in 1..200)`",
      { 1 },
      "in this product, 7.25742e+306 * 171 is inf, for i = 171" },
    { "const t = [1, 0/0]; f(x) = x + `t[1]`", { 1 }, "this element of 't' is NaN" },
    { "const t = [1, 0/0]; f(x) = sum(x*`t[i]` for i in 0..1)",
      { 1 },
      "this element of 't' is NaN, for i = 1" },

    /* Infinities */
    { "1 + `exp(x)`", { 1000 }, "exp(1000) is inf, at x = 1000" },
    { "x + `exp(1000)`", { 1 }, "exp(1000) is inf" },
    { "x + `1/0`", { 1 }, "1 / 0 is inf" },
    { "x - `log(0)`", { 1 }, "log(0) is -inf" },
    { "x + `inf`", { 1 }, "a constant here is inf" },
    { "-`log(x)`", { 0 }, "log(0) is -inf, at x = 0" },
    { "atan(1/x) + `1/x`", { 0 }, "1 / 0 is inf, at x = 0" },
    { "1 + `diff(log(x), x)`", { 0 }, "inside 'diff', 1 / 0 is inf, at x = 0" },
    { "var x; `solve x = 1`", { 1e200 }, "1e+200^2 is inf, at x = 1e+200" },
};

static const struct blame relation_blames[] = {
    { "var x[3]; solve x[0] = 1; solve `log(x[i])` = 1 for i in 1..2",
      { 1, 0, -3 },
      "log(-3) is NaN, for i = 2, at x[2] = -3" },
    { "var x[3]; solve `log(x[i])` = 1 for i in 0..2 if i != 0",
      { -1, 0, 3 },
      "log(0) is -inf, for i = 1, at x[1] = 0" },
    { "var x; minimize 1 + log(x); subject to `log(x)` <= 1", { -1 }, "log(-1) is NaN, at x = -1" },
    { "var x; `solve exp(x) = exp(2x)`", { 800 }, "inf - inf is NaN, at x = 800" },
    { "var x; solve log(x) = 1", { 1 }, NULL },
};

static struct span load_marked(struct problem *problem, const char *marked)
{
    struct text source = { 0 };
    struct span span = { 0 };
    for (const char *at = marked; *at; at++) {
        if (*at != '`')
            text_add_bytes(&source, at, 1);
        else
            *(at == strchr(marked, '`') ? &span.begin : &span.end) = (uint32_t)source.length;
    }
    load_problem(problem, text_string(&source));
    text_free(&source);
    return span;
}

static void check_blame(const struct blame *blame, struct problem *problem, node_id root,
                        struct span span)
{
    struct error cause;
    ck_assert(find_first_nan(problem, root, blame->at, &cause));
    ck_assert_msg(cause.kind == (blame->message ? ERROR_INPUT : ERROR_NONE) &&
                      strcmp(cause.message, blame->message ? blame->message : "") == 0 &&
                      cause.span.begin == span.begin && cause.span.end == span.end,
                  "%s: got \"%s\" at %u..%u, not %u..%u", blame->marked, cause.message,
                  cause.span.begin, cause.span.end, span.begin, span.end);
}

START_TEST(the_operation_at_fault_is_blamed)
{
    struct problem problem;
    struct span span = load_marked(&problem, blames[_i].marked);
    check_blame(&blames[_i], &problem, problem.objective, span);
    if (blames[_i].message && strstr(blames[_i].message, "NaN"))
        check_blame(&blames[_i], &problem, node_neg(&problem.graph, problem.objective), span);
    problem_free(&problem);
}
END_TEST

START_TEST(a_member_of_a_family_is_blamed)
{
    struct problem problem;
    struct relations relations;
    struct error error;
    struct span span = load_marked(&problem, relation_blames[_i].marked);
    MUST(relations_make(&relations, &problem, EQUATIONS | CONSTRAINTS, &error));
    check_blame(&relation_blames[_i], &problem,
                relations_array(&problem.graph, &relations, member_residual, NULL), span);
    relations_free(&relations);
    problem_free(&problem);
}
END_TEST

static const struct {
    const char *text, *hint;
} hints[] = {
    { "log(x - 1)", "above 0" },         { "x + sqrt(-1)", "at least 0" },
    { "(x - 8)^(1/3)", "cbrt" },         { "exp(x + 1000)", "overflows" },
    { "1/x - 2/x", "already infinite" },
};

START_TEST(a_hint_says_what_is_needed)
{
    struct problem problem;
    struct error cause;
    load_problem(&problem, hints[_i].text);
    ck_assert(find_first_nan(&problem, problem.objective, (double[]){ 0 }, &cause));
    ck_assert_msg(strstr(cause.hint, hints[_i].hint), "%s: %s", hints[_i].text, cause.hint);
    problem_free(&problem);
}
END_TEST

START_TEST(a_long_chain_needs_no_stack)
{
    struct text marked = { 0 };
    struct problem problem;
    text_add(&marked, "`log(x)`");
    for (int i = 0; i < 200000; i++)
        text_add(&marked, " + x");
    struct blame blame = { "a long sum", { -1 }, "log(-1) is NaN, at x = -1" };
    struct span span = load_marked(&problem, text_string(&marked));
    check_blame(&blame, &problem, problem.objective, span);
    text_free(&marked);
    problem_free(&problem);
}
END_TEST

/* Far outside their usual box, random formulas overflow in every way. */
START_TEST(whatever_is_undefined_has_a_place)
{
    for (int seed = 0; seed < seed_count(300); seed++) {
        struct text source = { 0 };
        struct problem problem;
        struct error cause;
        double x[RANDOM_VARIABLE_COUNT];
        random_problem((uint64_t)seed, 3, &source);
        random_points((uint64_t)seed, COUNT_OF(x), x);
        x[seed % RANDOM_VARIABLE_COUNT] *= (double[]){ 1e3, 1e300, INFINITY, NAN }[seed % 4];
        load_problem(&problem, text_string(&source));
        bool undefined = !(objective_at(&problem, x, NULL) < INFINITY);
        ck_assert(find_first_nan(&problem, problem.objective, x, &cause));
        ck_assert_int_eq(cause.kind, undefined ? ERROR_INPUT : ERROR_NONE);
        ck_assert(!undefined ||
                  (cause.span.begin < cause.span.end && cause.span.end <= source.length));
        problem_free(&problem);
        text_free(&source);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_operation_at_fault_is_blamed, 0, COUNT_OF(blames));
    tcase_add_loop_test(tests, a_member_of_a_family_is_blamed, 0, COUNT_OF(relation_blames));
    tcase_add_loop_test(tests, a_hint_says_what_is_needed, 0, COUNT_OF(hints));
    tcase_add_test(tests, whatever_is_undefined_has_a_place);
    tcase_add_test(tests, a_long_chain_needs_no_stack);
}
