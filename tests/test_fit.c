/* A batch fit, however its work is shared out. */
#include "fit/fit.h"
#include "tests/support/problems.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { SETS = 20011, ROWS = 24, VARIABLES = 3, FAR_EVERY = 97 };

#define PEAK "data t, y\nvar a = 5, m = 12, s = 2\nfit y = a*exp(-((t - m)/s)^2)"

/* Some peaks lie too far from the guess for its descent to find them. */
static double centre_of(size_t set)
{
    return set % FAR_EVERY ? 12 + sin((double)set) : 3;
}

static void make_peaks(struct dataset *data, double *t, double *y)
{
    struct error error;
    for (size_t row = 0; row < ROWS; row++)
        t[row] = (double)row;
    for (size_t i = 0; i < (size_t)SETS * ROWS; i++)
        y[i] =
            5 * exp(-pow((t[i % ROWS] - centre_of(i / ROWS)) / 2, 2)) + 0.01 * sin((double)(i * i));
    ck_assert(dataset_make(data, 2, &error));
    ck_assert(dataset_set_column(data, 0, npy_of_doubles(t, 0, ROWS), "t", &error));
    ck_assert(dataset_set_column(data, 1, npy_of_doubles(y, SETS, ROWS), "y", &error));
}

static struct fit_result fit_peaks(const struct dataset *data, struct device *device,
                                   size_t workers, int lanes)
{
    struct problem problem;
    struct search_options options = search_defaults();
    struct search_result found;
    struct fit_result result;
    struct error error = { 0 };
    options.workers = workers;
    options.lanes = lanes;
    load_problem(&problem, PEAK);
    ck_assert_msg(fit_run(&problem, data, device, &options, &found, &result, &error), "%s",
                  error.message);
    ck_assert_uint_eq(result.sets[SET_CONVERGED], SETS);
    for (size_t set = 0; set < SETS; set++)
        ck_assert_double_eq_tol(result.table[set * fit_table_width(VARIABLES) + 1], centre_of(set),
                                0.02);
    search_result_free(&found);
    problem_free(&problem);
    return result;
}

START_TEST(threads_change_no_bit_and_lanes_no_answer)
{
    static double t[ROWS];
    static double y[SETS * ROWS];
    struct dataset data;
    struct device *device = open_test_device();
    make_peaks(&data, t, y);
    struct fit_result alone = fit_peaks(&data, device, 1, 0);
    struct fit_result shared = fit_peaks(&data, device, 3, 0);
    struct fit_result narrow = fit_peaks(&data, device, 2, 2);
    size_t count = SETS * fit_table_width(VARIABLES);
    ck_assert_mem_eq(alone.table, shared.table, count * sizeof(double));
    double furthest = 0;
    for (size_t i = 0; i < count; i++)
        furthest = fmax(furthest, fabs(alone.table[i] - narrow.table[i]));
    ck_assert_double_lt(furthest, 1e-6);
    fit_result_free(&alone);
    fit_result_free(&shared);
    fit_result_free(&narrow);
    dataset_free(&data);
    device_close(device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_change_no_bit_and_lanes_no_answer);
}
