/* The kernels that no command reaches on one device, at a size that can be simulated. */
#include "cluster/threads.h"
#include "fit/long_set.h"
#include "nn/conjugate.h"
#include "tests/support/problems.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <math.h>

enum { ROWS = 301 };

START_TEST(a_long_set_is_factored)
{
    static double x[ROWS];
    static double y[ROWS];
    double squares = 0;
    for (size_t row = 0; row < ROWS; row++) {
        x[row] = (double)row / ROWS;
        y[row] = sin((double)row);
        squares += pow(2 * x[row] + 3 - y[row], 2);
    }
    struct error error;
    struct dataset data;
    struct problem problem;
    struct model model;
    struct linear_model linear;
    load_problem(&problem, "data x, y\nvar a, b\nfit y = a*x + b");
    MUST(dataset_make(&data, 2, &error));
    MUST(dataset_set_column(&data, 0, npy_of_doubles(x, 0, ROWS), "x", &error));
    MUST(dataset_set_column(&data, 1, npy_of_doubles(y, 0, ROWS), "y", &error));
    MUST(model_make(&model, &problem, NAN, NAN, &error));
    ck_assert(linear_make(&linear, model.n));

    struct long_set set = { &model, &data, open_test_device() };
    MUST(long_set_open(&set, 0, &error));
    MUST(long_set_add_rows(&set, 0, (double[]){ 2, 3 }, &linear, &error));
    ck_assert(linear_finish(&linear));
    ck_assert_double_eq(linear.rows, ROWS);
    ck_assert_double_eq_tol(linear_length(&linear, model.n), sqrt(squares), 1e-10);

    long_set_close(&set);
    device_close(set.device);
    linear_free(&linear);
    model_free(&model);
    dataset_free(&data);
    problem_free(&problem);
}
END_TEST

/* One sample, x = 3 and t = 5, for weights that begin at 0. The gradient is -2 t (x, 1). */
#define LINE "input 1\nlayer a = dense(1, tanh)\nloss(y, t) = (y - t)^2"
static const float numbers[] = { 3, 5 };
static const struct tensor input = { ELEMENT_F32, 1, { 1 }, 1, &numbers[0] };
static const struct tensor target = { ELEMENT_F32, 1, { 1 }, 1, &numbers[1] };
static const struct examples example = { &input, &target, 1, 1, false, 1, 1 };

START_TEST(ranks_update_in_a_kernel_of_their_own)
{
    struct error error;
    struct problem problem;
    struct thread_ranks *ranks = NULL;
    struct engine *engine = NULL;
    struct resident *data = NULL;
    struct device *device = open_test_device();
    load_problem(&problem, LINE);
    MUST(thread_ranks_start(&ranks, 1, NULL, NULL, &error));
    struct engine_request request = { &problem, &problem, OPTIMIZER_SGD, .batch_rows = 1,
                                      .ranks = thread_ranks_cluster(ranks) };
    struct step_request step = { .number = 1, .samples = 1, .rate = 0.25 };
    float weight = 0;
    MUST(engine_create(&engine, device, &request, &error));
    MUST(resident_create(&data, engine, &example, &error));
    MUST(engine_step(engine, data, &step, &error));
    MUST(engine_read(engine, 0, 0, 0, 1, &weight, &error));
    ck_assert_float_eq_tol(weight, 7.5F, 1e-5F);

    resident_free(data);
    engine_free(engine);
    thread_ranks_free(ranks);
    device_close(device);
    problem_free(&problem);
}
END_TEST

/* The gradient is an eigenvector of 2 (x, 1)(x, 1)', with the value 20, so one step solves it. */
START_TEST(conjugate_gradients_take_a_step)
{
    struct error error;
    struct problem problem;
    struct engine *engine = NULL;
    struct resident *data = NULL;
    struct conjugate *solver = NULL;
    struct conjugate_outcome outcome;
    struct device *device = open_test_device();
    load_problem(&problem, LINE);
    struct engine_request request = { &problem, &problem, OPTIMIZER_HESSIAN_FREE, .batch_rows = 1,
                                      .purpose = PURPOSE_CURVATURE };
    double loss = 0;
    float weight = 0;
    MUST(engine_create(&engine, device, &request, &error));
    MUST(resident_create(&data, engine, &example, &error));
    MUST(conjugate_create(&solver, engine, &error));
    struct subsample sample = { data, { .number = 1, .samples = 1 }, 0, 1 };
    MUST(engine_loss(engine, &sample, true, &loss, &error));
    MUST(conjugate_begin(solver, &sample, 4, 1, &error));
    MUST(conjugate_iterate(solver, 2, &outcome, &error));
    MUST(conjugate_move(solver, &(struct candidate){ .iteration = 1 }, 1, &error));
    MUST(engine_read(engine, 0, 0, 0, 1, &weight, &error));
    ck_assert_double_eq_tol(loss, 25, 1e-5);
    ck_assert_float_eq_tol(weight, 30.0F / (20 + 4), 1e-5F);

    conjugate_free(solver);
    resident_free(data);
    engine_free(engine);
    device_close(device);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_long_set_is_factored);
    tcase_add_test(tests, ranks_update_in_a_kernel_of_their_own);
    tcase_add_test(tests, conjugate_gradients_take_a_step);
}
