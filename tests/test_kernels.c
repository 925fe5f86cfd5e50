/* Generated kernels against the host evaluator, over random expressions. */
#include "tests/support/problems.h"
#include "tests/support/random_expression.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

/* Each run takes the next precision and lane count, and a new expression. */
enum { N = RANDOM_VARIABLE_COUNT, ROWS = 19, LANE_COUNTS = 5, TARGETS = 2 * LANE_COUNTS };

static void check_kernel(int run, bool searching, int terms)
{
    bool f64 = run % 2;
    int lanes = 1 << (run / 2 % LANE_COUNTS);
    uint64_t seed = 2 * (uint64_t)run + searching;
    struct device *device = open_for(f64);
    if (!device)
        return;
    struct text source = { 0 };
    struct problem problem;
    double x[ROWS * N];
    random_problem(seed, terms, &source);
    random_points(seed, COUNT_OF(x), x);
    load_problem(&problem, text_string(&source));

    struct points expected = samples_create(x, ROWS, N, true);
    struct points got = samples_create(x, ROWS, N, !searching);
    sample_on_host(&problem, problem.objective, &expected);
    if (searching)
        sample_as_search(&problem, device, f64, lanes, run % 4 == 1 || run % 4 == 2, &got);
    else
        sample_in_kernel(&problem, device, f64, lanes, &got);
    assert_samples_agree(&got, &expected, N, f64 ? 1e-11 : 3e-4, text_string(&source));

    samples_free(&expected);
    samples_free(&got);
    problem_free(&problem);
    text_free(&source);
    device_close(device);
}

START_TEST(kernels_give_the_hosts_value_gradient_and_hessian)
{
    check_kernel(_i, false, 4);
}
END_TEST

/* A short expression is unrolled, and a long one keeps its loops. */
START_TEST(search_functions_give_the_hosts_value_and_gradient)
{
    check_kernel(_i, true, _i % 3 ? 2 : 6);
}
END_TEST

void add_tests(TCase *tests)
{
    int runs = seed_count(TARGETS);
    tcase_add_loop_test(tests, kernels_give_the_hosts_value_gradient_and_hessian, 0, runs);
    tcase_add_loop_test(tests, search_functions_give_the_hosts_value_and_gradient, 0, runs);
}
