/* Whole files: very large ones, damaged ones, the manual's examples and the published problems. */
#include "io/file.h"
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The parts in turn: once, `count` times, once, `count` times, once. In a repeated part, @ is the
 * number of the repeat and $ is one more. */
struct pattern {
    int count;
    const char *parts[5];
};

static void write_pattern(struct text *out, const struct pattern *pattern)
{
    for (size_t part = 0; part < COUNT_OF(pattern->parts) && pattern->parts[part]; part++) {
        for (int k = 0; k < (part % 2 ? pattern->count : 1); k++) {
            for (const char *at = pattern->parts[part]; *at; at++) {
                if (*at == '@' || *at == '$')
                    text_printf(out, "%d", k + (*at == '$'));
                else
                    text_add_bytes(out, at, 1);
            }
        }
    }
}

/* With every variable 1. */
static const struct {
    struct pattern pattern;
    uint32_t variables;
    double value;
} large[] = {
    { { 20000, { "0", " + 2*x^@*y" } }, 2, 40000 },
    { { 100000, { "0", " + x@" } }, 100000, 100000 },
    { { 50000, { "", "var x@ in [0, 1]\n", "minimize 0", " + x@" } }, 50000, 50000 },
    { { 50000, { "g = 0", " + pi - pi", "\nf(y", ", x@", ") = g + y" } }, 50001, 1 },
    { { 50000, { "a0 = x\n", "a$ = a@ + 1\n" } }, 1, 50001 },
    { { 50000, { "const c = [", "2, ", "]; minimize x*sum(c)" } }, 1, 100000 },
    { { 60, { "a0(x) = x\n", "a$(x) = a@(x)*a@(x)\n" } }, 1, 1 },
    { { 1900, { "", "(", "x", ")" } }, 1, 1 },
    { { 900, { "", "1 + x*(", "1", ")" } }, 1, 901 },
    { { 100, { "", "long_name" } }, 1, 1 },
    { { 0, { "var x[100000]; minimize sum(x[i]^2 for i in 0..99999)" } }, 100000, 100000 },
};

START_TEST(a_large_file_is_read)
{
    struct text text = { 0 };
    struct problem problem;
    write_pattern(&text, &large[_i].pattern);
    load_problem(&problem, text_string(&text));
    ck_assert_uint_eq(problem.variable_count, large[_i].variables);
    double *ones = ALLOCATE(double, problem.variable_count);
    ck_assert_ptr_nonnull(ones);
    for (uint32_t k = 0; k < problem.variable_count; k++)
        ones[k] = 1;
    ck_assert_double_eq(objective_at(&problem, ones, NULL), large[_i].value);
    free(ones);
    problem_free(&problem);
    text_free(&text);
}
END_TEST

static const struct {
    struct pattern pattern;
    const char *message;
} excessive[] = {
    { { 100000, { "", "(", "x", ")" } }, "nested more than 2000 deep" },
    { { 100000, { "", "-", "x" } }, "nested more than 2000 deep" },
    { { 100000, { "", "x^", "x" } }, "nested more than 2000 deep" },
    { { 5000, { "a0(x) = x\n", "a$(x) = a@(x) + 1\n" } }, "nested more than 3000 deep" },
    { { 60, { "a0(x) = x\n", "a$(x) = a@(x + 1)*a@(2x)\n" } }, "grows too large" },
    { { 40, { "sum(x", " for i@ in 1..1", ")" } }, "loops are nested more than 30 deep" },
    { { 29, { "var x[3]; minimize ", "sum(", "x[5]", " for j in 1..2)" } },
      "x[5] is out of range" },
    { { 100000, { "a", "\u0301\u0316" } }, "name is too long" },
};

START_TEST(a_file_past_a_limit_is_refused)
{
    struct text text = { 0 };
    struct text printed = { 0 };
    struct problem problem;
    write_pattern(&text, &excessive[_i].pattern);
    ck_assert(!try_problem(&problem, text_string(&text), NULL, 0, &printed));
    ck_assert_msg(strstr(text_string(&printed), excessive[_i].message), "%s",
                  text_string(&printed));
    text_free(&printed);
    text_free(&text);
}
END_TEST

/* Every cut and every dropped byte, as a slip of the mouse or the hand leaves them. */
START_TEST(a_damaged_file_loads_or_gets_an_error)
{
    static const char whole[] = "const n = 3, c[1..2] = [1, -2.5e0] # sizes\n"
                                "param k = 2; var x[i] = 1 in [0, i + 1] for i in 0..n-1\n"
                                "d(i, j) = np.abs(x[i] − x[mod(j, n)])²\n"
                                "minimize sum(c[1]*d(i, j) for i in 0..2 for j in i..n if j != 1)\n"
                                "  + if(0 < k <= 2 and not k > 3, 2π*diff(norm(x), x[0]), max(x))\n"
                                "subject to 0 <= x[i] <= 1 for i in 0..1\n";
    struct problem problem;
    load_problem(&problem, whole);
    problem_free(&problem);
    for (size_t k = 0; k < 2 * strlen(whole); k++) {
        struct text text = { 0 };
        struct text printed = { 0 };
        text_add_bytes(&text, whole, k / 2);
        text_add(&text, k % 2 ? whole + k / 2 + 1 : "");
        bool loaded = try_problem(&problem, text_string(&text), NULL, 0, &printed);
        ck_assert_msg(loaded ? problem.objective != NO_NODE
                             : strstr(text_string(&printed), ": error: ") != NULL,
                      "%s", text_string(&text));
        problem_free(&problem);
        text_free(&printed);
        text_free(&text);
    }
}
END_TEST

START_TEST(the_manuals_examples_load_without_warnings)
{
    static const char opening[] = "```expr\n";
    struct text manual = { 0 };
    struct error error;
    ck_assert_msg(file_read_all(&manual, "docs/language.md", &error), "%s", error.message);
    int examples = 0;
    for (const char *at = strstr(text_string(&manual), opening); at; at = strstr(at, opening)) {
        at += strlen(opening);
        struct text example = { 0 };
        struct problem problem;
        text_add_bytes(&example, at, strcspn(at, "`"));
        load_problem(&problem, text_string(&example));
        ck_assert_uint_eq(problem.warnings.count, 0);
        problem_free(&problem);
        text_free(&example);
        examples++;
    }
    ck_assert_int_gt(examples, 3);
    text_free(&manual);
}
END_TEST

START_TEST(published_problems_load)
{
    const char *shared = getenv("SCREE_SHARED");
    struct text pattern = { 0 };
    glob_t found = { 0 };
    text_printf(&pattern, "%s/problems/*/*.expr", shared ? shared : "../shared");
    if (glob(text_string(&pattern), 0, NULL, &found) != 0)
        printf("skipped: there is no %s\n", text_string(&pattern));
    for (size_t k = 0; k < found.gl_pathc; k++) {
        const char *path = found.gl_pathv[k];
        struct text text = { 0 };
        struct text printed = { 0 };
        struct problem problem;
        struct error error;
        ck_assert_msg(file_read_all(&text, path, &error), "%s", error.message);
        bool loaded = try_problem(&problem, text_string(&text), NULL, 0, &printed);
        ck_assert_msg(loaded && printed.length == 0, "%s: %s", path, text_string(&printed));
        problem_free(&problem);
        text_free(&printed);
        text_free(&text);
    }
    globfree(&found);
    text_free(&pattern);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_large_file_is_read, 0, COUNT_OF(large));
    tcase_add_loop_test(tests, a_file_past_a_limit_is_refused, 0, COUNT_OF(excessive));
    tcase_add_test(tests, a_damaged_file_loads_or_gets_an_error);
    tcase_add_test(tests, the_manuals_examples_load_without_warnings);
    tcase_add_test(tests, published_problems_load);
}
