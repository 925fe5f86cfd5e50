/* The public API, as a caller of libscree sees it. */
#include "scree/scree.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <math.h>

#define BOWL "param k = 1\nvar x, y in [-4, 4]\nminimize k*(x - 1)^2 + (y + 2)^2 + 3\n"

#define assert_ok(call) ck_assert_int_eq(call, SCREE_OK)

/* From NAME, VALUE, ..., NULL. */
static scree_options *make_options(const char *const *pairs)
{
    scree_options *options = NULL;
    assert_ok(scree_options_create(&options, NULL));
    for (; *pairs; pairs += 2)
        assert_ok(scree_options_set(options, pairs[0], pairs[1], NULL));
    return options;
}

#define OPTIONS(...) make_options((const char *[]){ __VA_ARGS__, NULL })

static scree_problem *parse(const char *source, const scree_options *options)
{
    scree_problem *problem = NULL;
    assert_ok(scree_problem_parse(&problem, "t", source, strlen(source), options, NULL));
    return problem;
}

static scree_device *open_device(void)
{
    scree_device *device = NULL;
    assert_ok(scree_device_open(&device, NULL, NULL));
    return device;
}

START_TEST(a_failure_clears_the_output_and_explains)
{
    scree_problem *valid = parse("x", NULL);
    scree_problem *problem = valid;
    scree_error *error = NULL;
    ck_assert_int_eq(scree_problem_parse(&problem, "t", "x +* 2", 6, NULL, &error),
                     SCREE_BAD_INPUT);
    ck_assert_ptr_null(problem);
    assert_contains(scree_error_report(error), "t:1:4: error: ");
    assert_contains(scree_error_report(error), scree_error_message(error));
    ck_assert_ptr_null(strchr(scree_error_message(error), '\n'));
    scree_error_free(error);
    scree_problem_free(valid);

    scree_device *device = NULL;
    ck_assert_int_eq(scree_problem_read(&problem, "absent.expr", NULL, NULL), SCREE_BAD_INPUT);
    ck_assert_int_eq(scree_device_open(&device, "abacus", NULL), SCREE_SYSTEM_FAILURE);
    ck_assert_ptr_null(device);
}
END_TEST

START_TEST(every_free_takes_null)
{
    scree_error_free(NULL);
    scree_options_free(NULL);
    scree_device_list_free(NULL);
    scree_device_free(NULL);
    scree_problem_free(NULL);
    scree_text_free(NULL);
    scree_points_free(NULL);
    scree_evaluation_free(NULL);
    scree_probe_free(NULL);
    scree_result_free(NULL);
    scree_file_free(NULL);
    scree_curve_free(NULL);
    ck_assert_str_eq(scree_version(), SCREE_VERSION);
}
END_TEST

START_TEST(a_source_is_only_as_long_as_its_length)
{
    scree_problem *problem = NULL;
    assert_ok(scree_problem_parse(&problem, "t", "x10*x2*z", strlen("x10*x2"), NULL, NULL));
    ck_assert_uint_eq(scree_problem_variable_count(problem), 2);
    ck_assert_str_eq(scree_problem_variable_name(problem, 0), "x2");
    ck_assert_str_eq(scree_problem_variable_name(problem, 1), "x10");
    ck_assert_ptr_null(scree_problem_variable_name(problem, 2));
    ck_assert_str_eq(scree_problem_warnings(problem), "");
    scree_problem_free(problem);
}
END_TEST

START_TEST(a_bad_option_changes_nothing)
{
    scree_options *options = OPTIONS("name", "bowl");
    scree_error *error = NULL;
    ck_assert_int_eq(scree_options_set(options, "name", "2d", NULL), SCREE_BAD_INPUT);
    ck_assert_int_eq(scree_options_set_matrix(options, "lr", &(double){ 1 }, 1, 1, NULL),
                     SCREE_BAD_INPUT);
    ck_assert_int_eq(scree_options_set(options, "stars", "5", &error), SCREE_BAD_INPUT);
    assert_contains(scree_error_report(error), "did you mean 'starts'");

    scree_problem *problem = parse(BOWL, options);
    char *text = NULL;
    assert_ok(scree_compile(&text, problem, options, NULL));
    assert_contains(text, "float bowl_value(");
    scree_text_free(text);
    scree_problem_free(problem);
    scree_error_free(error);
    scree_options_free(options);
}
END_TEST

START_TEST(the_default_device_is_listed)
{
    scree_device_list *list = NULL;
    scree_device *device = open_device();
    assert_ok(scree_device_list_create(&list, NULL));
    bool listed = false;
    const scree_device_info *info = NULL;
    for (size_t i = 0; (info = scree_device_list_get(list, i)); i++)
        listed = listed || strcmp(info->name, scree_device_name(device)) == 0;
    ck_assert(listed);
    scree_device_list_free(list);
    scree_device_free(device);
}
END_TEST

START_TEST(one_problem_serves_many_calls)
{
    scree_options *options = OPTIONS("param", "k=2", "hessian", "true");
    scree_problem *problem = parse(BOWL, options);
    scree_device *device = open_device();
    for (int round = 0; round < 2; round++) {
        char *text = NULL;
        scree_evaluation *at = NULL;
        assert_ok(scree_diff(&text, problem, NULL, NULL));
        assert_contains(text, "df_dy = 2*(y + 2)\n");
        assert_ok(
            scree_evaluate(&at, problem, device, (double[]){ 0, 0, 1, -2 }, 2, options, NULL));
        assert_same_bits(scree_evaluation_values(at), (double[]){ 9, 3 }, 2 * sizeof(double));
        assert_same_bits(scree_evaluation_gradients(at), (double[]){ -4, 4, 0, 0 },
                         4 * sizeof(double));
        for (int k = 0; k < 8; k++)
            ck_assert_double_eq(scree_evaluation_hessians(at)[k],
                                ((double[]){ 4, 0, 0, 2 })[k % 4]);
        scree_evaluation_free(at);
        scree_text_free(text);
    }
    scree_device_free(device);
    scree_problem_free(problem);
    scree_options_free(options);
}
END_TEST

START_TEST(a_loss_is_not_evaluated)
{
    scree_problem *problem = parse("loss = mse", NULL);
    scree_device *device = open_device();
    scree_evaluation *at = NULL;
    ck_assert_int_eq(scree_evaluate(&at, problem, device, &(double){ 1 }, 1, NULL, NULL),
                     SCREE_BAD_INPUT);
    ck_assert_ptr_null(at);
    scree_probe *probe = NULL;
    ck_assert_int_eq(scree_probe_create(&probe, problem, NULL, NULL), SCREE_BAD_INPUT);
    ck_assert_ptr_null(probe);
    scree_device_free(device);
    scree_problem_free(problem);
}
END_TEST

START_TEST(a_problem_tells_its_bounds_and_its_direction)
{
    scree_problem *problem = parse("var x in [1, 2]; var y; maximize x - y^2", NULL);
    assert_same_bits(scree_problem_lower_bounds(problem), (double[]){ 1, -INFINITY },
                     2 * sizeof(double));
    assert_same_bits(scree_problem_upper_bounds(problem), (double[]){ 2, INFINITY },
                     2 * sizeof(double));
    ck_assert(scree_problem_goal(problem) == SCREE_GOAL_MAXIMIZE);

    scree_probe *probe = NULL;
    assert_ok(scree_probe_create(&probe, problem, NULL, NULL));
    ck_assert_double_eq(scree_probe_run(probe, (double[]){ 5, 3 }, NULL), -4);
    ck_assert_ptr_null(scree_probe_relation(probe, 0));
    ck_assert_double_gt(scree_probe_cost(probe), 0);
    scree_probe_free(probe);
    scree_problem_free(problem);
}
END_TEST

static void assert_relation(const scree_probe *probe, size_t index, scree_relation wanted)
{
    const scree_relation *relation = scree_probe_relation(probe, index);
    ck_assert_ptr_nonnull(relation);
    ck_assert_int_eq(relation->kind, wanted.kind);
    ck_assert_str_eq(relation->text, wanted.text);
    ck_assert_uint_eq(relation->first, wanted.first);
    ck_assert_uint_eq(relation->count, wanted.count);
}

START_TEST(a_probe_gives_every_residual)
{
    scree_problem *problem = parse("param k = 10\n"
                                   "var x, y\n"
                                   "subject to x >= k\n"
                                   "subject to x = y\n"
                                   "solve i*x = y for i in 1..2\n",
                                   NULL);
    scree_probe *probe = NULL;
    assert_ok(scree_probe_create(&probe, problem, NULL, NULL));
    assert_relation(probe, 0,
                    (scree_relation){ SCREE_EQUATION, "solve i*x = y for i in 1..2", 0, 2 });
    assert_relation(probe, 1, (scree_relation){ SCREE_EQUALITY, "subject to x = y", 2, 1 });
    assert_relation(probe, 2, (scree_relation){ SCREE_INEQUALITY, "subject to x >= k", 3, 1 });
    ck_assert_ptr_null(scree_probe_relation(probe, 3));
    for (int round = 0; round < 2; round++) {
        const double *residuals = NULL;
        ck_assert_double_eq(scree_probe_run(probe, (double[]){ 3, 1 }, &residuals), 4 + 25);
        assert_same_bits(residuals, (double[]){ 2, 5, 2, 7 }, 4 * sizeof(double));
    }
    scree_probe_free(probe);
    scree_problem_free(problem);
}
END_TEST

START_TEST(a_function_is_probed_as_an_equation)
{
    scree_problem *problem = parse("g(x) = x^2 - 2", NULL);
    scree_probe *probe = NULL;
    const double *residuals = NULL;
    assert_ok(scree_probe_create(&probe, problem, NULL, NULL));
    assert_relation(probe, 0, (scree_relation){ SCREE_EQUATION, "g = 0", 0, 1 });
    ck_assert_double_eq(scree_probe_run(probe, &(double){ 1 }, &residuals), -1);
    ck_assert_double_eq(residuals[0], -1);
    scree_probe_free(probe);
    scree_problem_free(problem);
}
END_TEST

START_TEST(a_file_appears_only_at_its_commit)
{
    enter_scratch();
    put_text("picture", "old");
    scree_file *file = NULL;
    for (int commit = 0; commit < 2; commit++) {
        assert_ok(scree_file_create(&file, "picture", NULL));
        assert_ok(scree_file_write(file, "ne", 2, NULL));
        assert_ok(scree_file_write(file, "w", 1, NULL));
        if (commit)
            assert_ok(scree_file_commit(file, NULL));
        scree_file_free(file);
        assert_file_holds("picture", commit ? "new" : "old");
        ck_assert_uint_eq(count_files("."), 1);
    }
    ck_assert_int_eq(scree_file_create(&file, "absent/picture", NULL), SCREE_BAD_INPUT);
    ck_assert_ptr_null(file);
}
END_TEST

START_TEST(every_method_and_outcome_has_a_name)
{
    scree_options_free(OPTIONS("method", "bfgs", "method", "lm"));
    for (scree_outcome outcome = SCREE_CONVERGED; outcome < SCREE_INFEASIBLE; outcome++)
        ck_assert_ptr_nonnull(scree_outcome_name(outcome));
    ck_assert_str_eq(scree_outcome_name(SCREE_INFEASIBLE), "infeasible");
}
END_TEST

static bool count_and_go_on(void *calls, const scree_progress *progress)
{
    ck_assert(progress->fraction >= 0 && progress->fraction <= 1);
    ++*(int *)calls;
    return true;
}

static bool stop(void *context, const scree_progress *progress)
{
    (void)context, (void)progress;
    return false;
}

static void assert_milestones_improve(const scree_result *result)
{
    scree_milestone before = { 0, INFINITY, 0 };
    const scree_milestone *milestone = NULL;
    for (size_t i = 0; (milestone = scree_result_milestone(result, i)); i++) {
        ck_assert_uint_ge(milestone->evaluations, before.evaluations);
        ck_assert_uint_le(milestone->evaluations, scree_result_describe(result)->evaluations);
        ck_assert_double_le(milestone->value, before.value + 1e-5);
        before = *milestone;
    }
}

START_TEST(a_search_reports_progress_and_can_be_stopped)
{
    scree_problem *problem = parse(BOWL, NULL);
    scree_device *device = open_device();
    scree_options *options = OPTIONS("starts", "17");
    scree_result *result = NULL;
    int calls = 0;
    scree_options_set_progress(options, count_and_go_on, &calls);
    assert_ok(scree_minimize(&result, problem, device, options, NULL));
    ck_assert_int_gt(calls, 0);
    ck_assert_str_eq(scree_outcome_name(scree_result_describe(result)->outcome), "converged");
    ck_assert_double_eq_tol(scree_result_best(result)->value, 3, 1e-12);
    ck_assert_double_eq_tol(scree_result_best(result)->x[1], -2, 1e-7);
    ck_assert_uint_eq(scree_result_solution(result, 0)->hits, 17);
    ck_assert_ptr_null(scree_result_solution(result, 1));
    ck_assert_str_eq(scree_result_advice(result), "");
    ck_assert_str_eq(scree_result_cause(result), "");
    ck_assert_double_eq(scree_result_best(result)->violation, 0);
    ck_assert_uint_eq(scree_result_describe(result)->dimension, 0);
    assert_milestones_improve(result);
    scree_result_free(result);

    scree_options_set_progress(options, stop, NULL);
    assert_ok(scree_options_set(options, "starts", "1e12", NULL));
    assert_ok(scree_minimize(&result, problem, device, options, NULL));
    ck_assert_int_eq(scree_result_describe(result)->outcome, SCREE_INTERRUPTED);
    ck_assert_ptr_nonnull(scree_result_best(result));
    scree_result_free(result);

    assert_ok(scree_options_set_matrix(options, "init", (double[]){ 0, 0, 0 }, 1, 3, NULL));
    ck_assert_int_eq(scree_minimize(&result, problem, device, options, NULL), SCREE_BAD_INPUT);
    ck_assert_ptr_null(result);
    scree_options_free(options);
    scree_device_free(device);
    scree_problem_free(problem);
}
END_TEST

#define LINE "data x, y\nvar a, b\nfit y = a*x + b\n"

static const double line_x[] = { 0, 1, 2, 3 };
static const double line_y[][4] = { { 1, 2, 4, 5 }, { NAN, NAN, NAN, NAN } };

START_TEST(a_fit_of_borrowed_arrays_has_errors_and_a_curve)
{
    scree_problem *problem = parse(LINE, NULL);
    scree_device *device = open_device();
    scree_result *result = NULL;
    assert_ok(scree_problem_set_data(problem, "x", line_x, 0, 4, NULL));
    ck_assert_int_eq(scree_fit(&result, problem, device, NULL, NULL), SCREE_BAD_INPUT);
    ck_assert_int_eq(scree_problem_set_data(problem, "z", line_x, 0, 4, NULL), SCREE_BAD_INPUT);
    ck_assert_int_eq(scree_problem_set_data(problem, "y", line_x, 0, 3, NULL), SCREE_BAD_INPUT);
    assert_ok(scree_problem_set_data(problem, "y", line_y[0], 0, 4, NULL));

    assert_ok(scree_fit(&result, problem, device, NULL, NULL));
    const scree_solution *best = scree_result_best(result);
    ck_assert_double_eq_tol(best->x[0], 1.4, 1e-12);
    ck_assert_double_eq_tol(best->standard_errors[0], sqrt(0.02), 1e-12);
    ck_assert_double_eq_tol(best->covariance[1], -0.03, 1e-12);
    ck_assert_double_eq(best->degrees_of_freedom, 2);
    ck_assert_ptr_null(scree_result_table(result));

    scree_curve *curve = NULL;
    ck_assert_int_eq(scree_curve_create(&curve, problem, 1, 0, best->x, NULL, NULL),
                     SCREE_BAD_INPUT);
    assert_ok(scree_curve_create(&curve, problem, 0, 0, best->x, NULL, NULL));
    ck_assert_uint_eq(curve->count, 4);
    ck_assert_double_eq_tol(curve->residuals[1], -0.3, 1e-12);
    scree_curve_free(curve);
    scree_result_free(result);
    scree_device_free(device);
    scree_problem_free(problem);
}
END_TEST

START_TEST(a_batch_has_a_table_and_no_best)
{
    scree_problem *problem = parse(LINE, NULL);
    scree_device *device = open_device();
    scree_result *result = NULL;
    assert_ok(scree_problem_set_data(problem, "x", line_x, 0, 4, NULL));
    assert_ok(scree_problem_set_data(problem, "y", (const double *)line_y, 2, 4, NULL));
    assert_ok(scree_fit(&result, problem, device, NULL, NULL));
    ck_assert_ptr_null(scree_result_best(result));
    ck_assert_uint_eq(scree_result_describe(result)->sets_undefined, 1);
    const double expected[] = { 1.4, 0.9, sqrt(0.02), sqrt(0.07), 0.2, 0 };
    const double *table = scree_result_table(result);
    for (size_t i = 0; i < 6; i++)
        ck_assert_double_eq_tol(table[i], expected[i], 1e-6);
    ck_assert_double_nan(table[6]);
    ck_assert_double_eq(table[11], 2);
    scree_result_free(result);
    scree_device_free(device);
    scree_problem_free(problem);
}
END_TEST

static bool stop_at_once(void *context, const scree_progress *progress)
{
    (void)progress;
    ++*(int *)context;
    return false;
}

START_TEST(an_evaluator_follows_the_params_and_can_be_stopped)
{
    scree_problem *problem = parse(BOWL, NULL);
    scree_device *device = open_device();
    scree_options *options = OPTIONS("precision", "f64");
    scree_evaluator *evaluator = NULL;
    const double x[] = { 3, 1 };
    double value = 0;
    double slopes[4] = { 0 };
    assert_ok(scree_evaluator_create(&evaluator, problem, device, options, NULL));
    for (int k = 1; k < 4; k++) {
        assert_ok(scree_problem_set_param(problem, "k", k, NULL));
        assert_ok(scree_evaluator_run(&value, slopes, NULL, evaluator, x, 1, NULL, NULL));
        ck_assert_double_eq(value, 4 * k + 12);
        ck_assert_double_eq(slopes[0], 4 * k);
    }
    ck_assert_int_eq(scree_evaluator_run(&value, NULL, slopes, evaluator, x, 1, NULL, NULL),
                     SCREE_BAD_INPUT);

    int calls = 0;
    scree_options_set_progress(options, stop_at_once, &calls);
    assert_ok(scree_evaluator_run(&value, NULL, NULL, evaluator, x, 1, options, NULL));
    ck_assert_double_nan(value);
    scree_evaluation *evaluation = NULL;
    assert_ok(scree_evaluate(&evaluation, problem, device, x, 1, options, NULL));
    ck_assert_ptr_null(evaluation);
    ck_assert_int_eq(calls, 2);
    scree_evaluator_free(evaluator);
    scree_options_free(options);
    scree_device_free(device);
    scree_problem_free(problem);
}
END_TEST

START_TEST(a_stopped_write_leaves_no_file)
{
    enter_scratch();
    scree_options *options = OPTIONS("seed", "0");
    scree_tensor *tensor = NULL;
    int calls = 0;
    scree_options_set_progress(options, stop_at_once, &calls);
    assert_ok(scree_tensor_create(&tensor, SCREE_F32, 0, NULL, NULL));
    assert_ok(scree_tensor_write(tensor, "t.npy", options, NULL));
    scree_tensor_free(tensor);
    ck_assert_int_eq(calls, 1);
    ck_assert_uint_eq(count_files("."), 0);
    scree_options_free(options);
}
END_TEST

START_TEST(bad_bounds_change_nothing)
{
    scree_problem *problem = parse(BOWL, NULL);
    const double lower[] = { 0, 5 };
    ck_assert_int_eq(scree_problem_set_variables(problem, lower, NULL, NULL, NULL),
                     SCREE_BAD_INPUT);
    ck_assert_double_eq(scree_problem_lower_bounds(problem)[0], -4);
    assert_ok(scree_problem_set_variables(problem, NULL, NULL, (double[]){ NAN, 2 }, NULL));
    ck_assert_double_eq(scree_problem_guesses(problem)[1], 2);
    scree_problem_free(problem);
}
END_TEST

START_TEST(groups_must_take_every_row)
{
    scree_problem *problem = parse(LINE, NULL);
    const char *const names[] = { "a", "b" };
    const size_t wrong[][2] = { { 1, 2 }, { 3, 2 }, { 5, SIZE_MAX } };
    const size_t right[] = { 1, 3 };
    assert_ok(scree_problem_set_data(problem, "x", line_x, 0, 4, NULL));
    ck_assert_int_eq(scree_problem_set_groups(problem, names, right, 2, NULL), SCREE_BAD_INPUT);
    assert_ok(scree_problem_set_data(problem, "y", line_y[0], 0, 4, NULL));
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(scree_problem_set_groups(problem, names, wrong[i], 2, NULL),
                         SCREE_BAD_INPUT);
    assert_ok(scree_problem_set_groups(problem, names, right, 2, NULL));
    ck_assert_int_eq(scree_problem_set_groups(problem, names, right, 2, NULL), SCREE_BAD_INPUT);
    ck_assert_str_eq(scree_problem_group_name(problem, 1), "b");
    ck_assert_ptr_null(scree_problem_group_name(problem, 2));
    scree_problem_free(problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_evaluator_follows_the_params_and_can_be_stopped);
    tcase_add_test(tests, a_stopped_write_leaves_no_file);
    tcase_add_test(tests, bad_bounds_change_nothing);
    tcase_add_test(tests, groups_must_take_every_row);
    tcase_add_test(tests, a_fit_of_borrowed_arrays_has_errors_and_a_curve);
    tcase_add_test(tests, a_batch_has_a_table_and_no_best);
    tcase_add_test(tests, a_failure_clears_the_output_and_explains);
    tcase_add_test(tests, every_free_takes_null);
    tcase_add_test(tests, a_source_is_only_as_long_as_its_length);
    tcase_add_test(tests, a_bad_option_changes_nothing);
    tcase_add_test(tests, the_default_device_is_listed);
    tcase_add_test(tests, one_problem_serves_many_calls);
    tcase_add_test(tests, a_loss_is_not_evaluated);
    tcase_add_test(tests, a_problem_tells_its_bounds_and_its_direction);
    tcase_add_test(tests, a_probe_gives_every_residual);
    tcase_add_test(tests, a_function_is_probed_as_an_equation);
    tcase_add_test(tests, a_file_appears_only_at_its_commit);
    tcase_add_test(tests, every_method_and_outcome_has_a_name);
    tcase_add_test(tests, a_search_reports_progress_and_can_be_stopped);
}
