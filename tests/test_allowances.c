/* Limits that are too costly to reach through the program. */
#include "device/device.h"
#include "ir/lower/lower.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

#define SHARE 1e-4

/* The start, and a term that fits a small share of the allowance once but not many times. */
static const struct {
    const char *start, *term, *message;
} repeated[] = {
    { "x", "+ sum(sin(i + %d) for i in 1..10000)", "this constant takes" },
    { "var x[40]; minimize 0", "+ sum(x[floor(sqrt(i + %d/100))] for i in 1..900)", "tables hold" },
    { "g = exp(sin(x)/y + cos(x*y))\nf = 0", "+ %d*diff(g, x)", "grows too large" },
};

static bool loads(const struct text *text, struct error *error)
{
    struct source source;
    struct problem problem = { 0 };
    bool loaded = source_decode(&source, "t", text->bytes, text->length, error) &&
                  problem_from_source_within(&problem, &source, NULL, 0, SHARE, error);
    problem_free(&problem);
    source_free(&source);
    return loaded;
}

START_TEST(an_allowance_is_for_the_whole_file)
{
    struct text text = { 0 };
    struct error error;
    text_add(&text, repeated[_i].start);
    text_printf(&text, repeated[_i].term, 1);
    MUST(loads(&text, &error));
    for (int k = 2; k < 8000; k++)
        text_printf(&text, repeated[_i].term, k);
    ck_assert(!loads(&text, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    ck_assert_msg(error.span.end && strstr(error.message, repeated[_i].message), "%s",
                  error.message);
    text_free(&text);
}
END_TEST

START_TEST(a_huge_kernel_does_not_reach_the_driver)
{
    size_t length = (size_t)(MAX_KERNEL_SOURCE_MIB + 1) << 20;
    char *source = ALLOCATE(char, length + 1);
    struct device *device = NULL;
    struct program *program = NULL;
    struct error error;
    ck_assert_ptr_nonnull(source);
    memset(source, ' ', length);
    MUST(device_open(&device, NULL, &error));
    ck_assert(!program_build(&program, device, source, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    ck_assert_ptr_nonnull(strstr(error.message, "would be 65 MiB"));
    device_close(device);
    free(source);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_allowance_is_for_the_whole_file, 0, COUNT_OF(repeated));
    tcase_add_test(tests, a_huge_kernel_does_not_reach_the_driver);
}
