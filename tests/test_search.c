/* The descent kernels, against transcriptions of the methods that use the host's gradient. */
#include "optim/search.h"
#include "optim/waves/descent.h"
#include "tests/support/problems.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHAIN "minimize sum(3*(x[i + 1] - x[i]^2)^2 + sin(x[i])/4 - x[i] for i in 0..n-2)"

/* A problem, a device, and the end points of the last search. */
struct trial {
    struct problem problem;
    struct device *device;
    struct search_options options;
    struct search_result result;
    size_t n, ended;
    double *ends;
};

static bool keep_ends(void *context, const double *rows, size_t count, struct error *error)
{
    (void)error;
    struct trial *trial = context;
    memcpy(trial->ends + trial->ended * trial->n, rows, count * trial->n * sizeof *rows);
    trial->ended += count;
    return true;
}

static void begin_trial(struct trial *trial, const char *source, enum method method, size_t starts)
{
    *trial = (struct trial){ .device = open_test_device(), .options = search_defaults() };
    load_problem(&trial->problem, source);
    trial->n = trial->problem.variable_count;
    trial->ends = ALLOCATE(double, starts * trial->n);
    ck_assert_ptr_nonnull(trial->ends);
    trial->options.method = method;
    trial->options.starts = starts;
    trial->options.precision = PRECISION_F32;
    trial->options.polish = false;
    trial->options.end_points = keep_ends;
    trial->options.context = trial;
}

static void run_trial(struct trial *trial)
{
    struct error error = { 0 };
    search_result_free(&trial->result);
    trial->ended = 0;
    ck_assert_msg(
        search_run(&trial->problem, trial->device, &trial->options, &trial->result, &error), "%s",
        error.message);
    ck_assert_uint_eq(trial->ended, trial->options.starts);
}

static void end_trial(struct trial *trial)
{
    search_result_free(&trial->result);
    free(trial->ends);
    problem_free(&trial->problem);
    device_close(trial->device);
}

static void descend_on_host(struct problem *problem, const struct search_options *options,
                            double *x)
{
    size_t n = problem->variable_count;
    double *g = ALLOCATE(double, 3 * n);
    ck_assert_ptr_nonnull(g);
    double *m = g + n;
    double *v = m + n;
    double beta = options->momentum;
    if (options->method != METHOD_ADAM)
        objective_at(problem, x, m);
    for (int t = 1; t <= options->steps; t++) {
        objective_at(problem, x, g);
        for (size_t i = 0; i < n; i++) {
            m[i] = beta * m[i] + (1 - beta) * g[i];
            v[i] = 0.999 * v[i] + 0.001 * g[i] * g[i];
            double direction = m[i];
            if (options->method == METHOD_NESTEROV)
                direction = beta * m[i] + (1 - beta) * g[i];
            if (options->method == METHOD_ADAM)
                direction = m[i] / (1 - pow(beta, t)) / (sqrt(v[i] / (1 - pow(0.999, t))) + 1e-8);
            x[i] = fmin(fmax(x[i] - options->learning_rate * direction, problem->lower[i]),
                        problem->upper[i]);
        }
    }
    free(g);
}

/* Between them: each method, both clamps, each lane count, and each place for the state. */
static const struct {
    enum method method;
    int variables, lanes;
    bool f64;
    const char *bounds;
} descents[] = {
    { METHOD_MOMENTUM, 2, 0, false, "-0.75, 0.75" },
    { METHOD_MOMENTUM, 10, 0, false, "-0.75, 0.75" },
    { METHOD_MOMENTUM, 3, 1, true, "-0.75, 0.75" },
    { METHOD_MOMENTUM, 300, 0, false, "-1, 0.5" },
    { METHOD_NESTEROV, 2, 0, true, "-0.75, 0.75" },
    { METHOD_NESTEROV, 5, 2, false, "-1, 0.5" },
    { METHOD_NESTEROV, 250, 0, true, "-1, 0.5" },
    { METHOD_ADAM, 2, 4, true, "-1, 0.5" },
    { METHOD_ADAM, 3, 0, false, "-0.75, 0.75" },
    { METHOD_ADAM, 300, 0, true, "-1, 0.5" },
};

START_TEST(each_method_follows_its_definition)
{
    enum { STARTS = 17 };
    char source[256];
    (void)snprintf(source, sizeof source, "const n = %d; var x[n] in [%s]; " CHAIN,
                   descents[_i].variables, descents[_i].bounds);
    struct trial trial;
    begin_trial(&trial, source, descents[_i].method, STARTS);
    bool f64 = descents[_i].f64 && device_describe(trial.device)->has_f64;
    size_t count = STARTS * trial.n;
    double *x = ALLOCATE(double, count);
    ck_assert_ptr_nonnull(x);
    for (size_t i = 0; i < count; i++)
        x[i] = scrambled_fraction(i) - 0.5;
    trial.options.initial = x;
    trial.options.lanes = descents[_i].lanes;
    trial.options.precision = f64 ? PRECISION_F64 : PRECISION_F32;
    trial.options.steps = 2 * REVIEW_PERIOD + 9;
    trial.options.learning_rate = 0.03;
    trial.options.momentum = 0.8;
    trial.options.tolerance = 0;
    run_trial(&trial);

    size_t on_bound = 0;
    for (size_t row = 0; row < STARTS; row++)
        descend_on_host(&trial.problem, &trial.options, x + row * trial.n);
    for (size_t i = 0; i < count; i++) {
        ck_assert_double_eq_tol(trial.ends[i], x[i], f64 ? 1e-10 : 2e-4);
        on_bound += x[i] == trial.problem.upper[0];
    }
    ck_assert_uint_gt(on_bound, 0);
    free(x);
    end_trial(&trial);
}
END_TEST

START_TEST(a_start_is_the_same_in_any_wave)
{
    enum { FEW = 1001, MANY = 1100000 }; /* more than one wave holds on a CPU */
    struct trial trial;
    begin_trial(&trial, "const n = 4; var x[n] in [-2, 1]; " CHAIN, METHOD_MOMENTUM, MANY);
    trial.options.steps = 40;
    run_trial(&trial);
    double least = INFINITY;
    for (size_t row = 0; row < MANY; row++) {
        const double *x = trial.ends + row * trial.n;
        double value = 0;
        for (size_t i = 0; i + 1 < trial.n; i++)
            value += 3 * pow(x[i + 1] - x[i] * x[i], 2) + sin(x[i]) / 4 - x[i];
        least = fmin(least, value);
    }
    ck_assert_double_eq_tol(trial.result.best.value, least, 1e-5);

    size_t bytes = FEW * trial.n * sizeof *trial.ends;
    double *first = malloc(bytes);
    ck_assert_ptr_nonnull(first);
    memcpy(first, trial.ends, bytes);
    trial.options.starts = FEW;
    run_trial(&trial);
    ck_assert_mem_eq(trial.ends, first, bytes);
    free(first);
    end_trial(&trial);
}
END_TEST

static void descend_by(struct trial *trial, struct descent *descent, int32_t slice)
{
    struct error error = { 0 };
    int32_t steps = descent->shape.plan.steps;
    ck_assert(wave_begin(descent, 0, trial->options.starts, NULL, &error));
    for (int32_t step = 0, last = steps % slice; step < steps; step = last, last += slice)
        ck_assert(wave_descend(descent, step, last, &error));
    trial->ended = 0;
    ck_assert(wave_end(descent, &error) &&
              wave_report(descent, trial->options.end_points, trial->options.context, &error));
}

START_TEST(slices_change_no_bit)
{
    enum { STARTS = 100, VARIABLES = 3, STEPS = 6 * REVIEW_PERIOD + 5 };
    struct trial trial;
    begin_trial(&trial, "const n = 3; var x[n] in [-2, 2]; " CHAIN,
                (enum method)(METHOD_MOMENTUM + _i / 2), STARTS);
    trial.options.steps = STEPS;
    trial.options.tolerance = _i % 2 ? 0.1 : 0;
    struct error error = { 0 };
    struct search_goal goal;
    struct plan plan;
    struct descent descent;
    ck_assert(goal_make(&goal, &trial.problem, false, NAN, NAN, &error));
    ck_assert(plan_search(&plan, &goal, device_describe(trial.device), &trial.options, &error));
    struct descent_plan planned;
    ck_assert(plan_descent(&planned, &goal, &plan, trial.device, &trial.options, &error));
    ck_assert(descent_open(&descent, trial.device, &planned.kit, &planned.shape, &error));
    text_free(&planned.source);

    double whole[STARTS * VARIABLES];
    descend_by(&trial, &descent, STEPS + 1);
    memcpy(whole, trial.ends, sizeof whole);
    descend_by(&trial, &descent, REVIEW_PERIOD);
    ck_assert_mem_eq(trial.ends, whole, sizeof whole);
    descent_close(&descent);
    goal_free(&goal);
    end_trial(&trial);
}
END_TEST

/* A clamp could put a dead start on a bound, where the value is the least of all. */
START_TEST(a_start_that_goes_nan_never_wins)
{
    const double starts[] = { 0.5, -0.5, 3, -3.5 };
    struct trial trial;
    begin_trial(&trial,
                "var x in [-4, 4]; minimize if(abs(x) < 1, sqrt(x - 2), 0) + (x - 2)^2/50 "
                "- if(abs(x) == 4, 100, 0) + if(x < -3, (x + 3)^2, 0) + 1e-3*sqrt(x^2 - 1)",
                (enum method)_i, COUNT_OF(starts));
    trial.options.initial = starts;
    bool first_order = _i != METHOD_AUTO && _i != METHOD_BFGS;
    trial.options.learning_rate = first_order ? 0.02 : NAN;
    trial.options.steps = 20000;
    run_trial(&trial);
    ck_assert_double_eq_tol(trial.result.best.x[0], 1.971, 2e-3);
    ck_assert_uint_eq(trial.result.undefined, 2);
    ck_assert(isnan(trial.ends[0]) && isnan(trial.ends[1]));
    if (first_order) {
        ck_assert(isnan(trial.ends[3]));
        ck_assert_uint_eq(trial.result.diverged, 1);
    }
    end_trial(&trial);
}
END_TEST

START_TEST(each_start_stops_when_it_has_converged)
{
    enum { STARTS = 1001, STEPS = 100000 };
    struct trial trial;
    begin_trial(&trial, "var x, y in [-3, 2]; minimize (x - 1)^2 + 3*(y + x)^2", METHOD_MOMENTUM,
                STARTS);
    trial.options.steps = STEPS;
    run_trial(&trial);
    ck_assert_uint_eq(trial.result.converged, STARTS);
    ck_assert_uint_lt(trial.result.evaluations, (uint64_t)STARTS * STEPS / 50);
    for (size_t i = 0; i < STARTS * trial.n; i++)
        ck_assert_double_eq_tol(trial.ends[i], i % 2 ? -1 : 1, 1e-4);
    end_trial(&trial);
}
END_TEST

START_TEST(the_guess_chooses_among_equal_minima)
{
    const double guesses[] = { -2.5, -0.7, 0.6, 2.8 };
    const double minima[] = { -2, -1, 1, 2 };
    char source[128];
    (void)snprintf(source, sizeof source, "var x = %g in [-3, 3]; minimize (x^2 - 1)^2*(x^2 - 4)^2",
                   guesses[_i]);
    struct trial trial;
    begin_trial(&trial, source, METHOD_AUTO, 256);
    trial.options.polish = true;
    run_trial(&trial);
    ck_assert_uint_eq(trial.result.points.count, COUNT_OF(minima));
    ck_assert_double_eq_tol(trial.result.best.x[0], minima[_i], 1e-9);
    end_trial(&trial);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_method_follows_its_definition, 0, COUNT_OF(descents));
    tcase_add_test(tests, a_start_is_the_same_in_any_wave);
    tcase_add_loop_test(tests, slices_change_no_bit, 0, 2 * (METHOD_ADAM - METHOD_MOMENTUM + 1));
    tcase_add_loop_test(tests, a_start_that_goes_nan_never_wins, 0, METHOD_BFGS + 1);
    tcase_add_test(tests, each_start_stops_when_it_has_converged);
    tcase_add_loop_test(tests, the_guess_chooses_among_equal_minima, 0, 4);
}
