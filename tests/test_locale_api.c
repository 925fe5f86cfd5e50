/* The library in a program that has set a Turkish locale, whose decimal mark is a comma. */
#include "scree/scree.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define assert_ok(call) ck_assert_msg((call) == SCREE_OK, "%s", scree_error_report(error))

extern char **environ;

static scree_error *error;

/* Few systems have the locale built, so it is built in the scratch folder. */
static bool build_turkish(void)
{
    char *const arguments[] = { "localedef", "-i", "tr_TR", "-f", "ISO-8859-9", "./comma", NULL };
    pid_t child = 0;
    int status = 0;
    return setenv("LOCPATH", enter_scratch(), 1) == 0 &&
           posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static scree_problem *parse(const char *source)
{
    scree_problem *problem = NULL;
    assert_ok(scree_problem_parse(&problem, "source", source, strlen(source), NULL, &error));
    return problem;
}

static void check_generated_text(void)
{
    scree_problem *problem = parse("var x in [0.25, 1.5]; minimize 0.625*x^2");
    char *derivative = NULL;
    char *code = NULL;
    ck_assert_double_eq(scree_problem_lower_bounds(problem)[0], 0.25);
    assert_ok(scree_diff(&derivative, problem, NULL, &error));
    assert_ok(scree_compile(&code, problem, NULL, &error));
    assert_contains(derivative, "0.625");
    assert_contains(code, "0.625");
    scree_text_free(derivative);
    scree_text_free(code);
    scree_problem_free(problem);
}

static void check_files(void)
{
    scree_tensor *tensor = NULL;
    put_text("in.csv", "0.5,1.25\n-2.75,4.94e-324\n");
    assert_ok(scree_tensor_read(&tensor, "in.csv", NULL, NULL, &error));
    assert_ok(scree_tensor_write(tensor, "out.csv", NULL, &error));
    assert_file_holds("out.csv", "0.5,1.25\n-2.75,4.94065645841247e-324\n");
    scree_tensor_free(tensor);
}

static void check_messages(void)
{
    scree_problem *problem = parse("var x in [0.25, 1.5]; minimize x^2");
    scree_options *options = NULL;
    scree_device *device = NULL;
    scree_result *result = NULL;
    assert_ok(scree_options_create(&options, &error));
    assert_ok(scree_options_set(options, "start-in", "2.5,3.5", &error));
    assert_ok(scree_device_open(&device, NULL, &error));
    ck_assert_int_eq(scree_minimize(&result, problem, device, options, &error), SCREE_BAD_INPUT);
    assert_contains(scree_error_message(error), "[2.5, 3.5]");
    assert_contains(scree_error_message(error), "[0.25, 1.5]");
    scree_error_free(error);
    scree_device_free(device);
    scree_options_free(options);
    scree_problem_free(problem);
}

START_TEST(numbers_keep_their_decimal_point)
{
    if (!build_turkish()) {
        puts("skipped: localedef cannot build tr_TR, which is in the package locales");
        return;
    }
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "comma"));
    check_generated_text();
    check_files();
    check_messages();
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_keep_their_decimal_point);
}
