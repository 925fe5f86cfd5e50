/* Differentiation and the code generator's passes, on the host, over random expressions. */
#include "codegen/passes.h"
#include "codegen/pipeline.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "ir/transform.h"
#include "tests/support/problems.h"
#include "tests/support/random_expression.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

enum { N = RANDOM_VARIABLE_COUNT, ROWS = 3, SEEDS_A_RUN = 50 };

#define STEP 1e-7

struct trial {
    struct text source;
    struct problem problem;
    double x[ROWS * N];
    struct points expected, got;
};

static void for_each_seed(int run, void (*check)(struct trial *))
{
    for (uint64_t seed = (uint64_t)run * SEEDS_A_RUN; seed / SEEDS_A_RUN == (uint64_t)run; seed++) {
        struct trial trial = { 0 };
        random_problem(seed, 1 + (int)(seed % 2), &trial.source);
        random_points(seed, COUNT_OF(trial.x), trial.x);
        load_problem(&trial.problem, text_string(&trial.source));
        trial.expected = samples_create(trial.x, ROWS, N, true);
        trial.got = samples_create(trial.x, ROWS, N, true);
        sample_on_host(&trial.problem, trial.problem.objective, &trial.expected);
        check(&trial);
        ck_assert(!trial.problem.graph.failed);
        samples_free(&trial.expected);
        samples_free(&trial.got);
        problem_free(&trial.problem);
        text_free(&trial.source);
    }
}

static void assert_as_expected(const struct trial *trial, double tolerance)
{
    const char *varied = strstr(text_string(&trial->source), "atom(i0)");
    assert_samples_agree(&trial->got, &trial->expected, N, tolerance, varied);
}

static void check_differences(struct trial *trial)
{
    double moved[ROWS * N * 2][N];
    for (size_t i = 0; i < COUNT_OF(moved); i++) {
        memcpy(moved[i], &trial->x[i / 2 / N * N], sizeof moved[i]);
        moved[i][i / 2 % N] += i % 2 ? -STEP : STEP;
    }
    struct points near = samples_create(moved[0], COUNT_OF(moved), N, false);
    sample_on_host(&trial->problem, trial->problem.objective, &near);

    memcpy(trial->got.values, trial->expected.values, ROWS * sizeof(double));
    for (size_t i = 0; i < COUNT_OF(trial->x); i++) {
        trial->got.gradients[i] = (near.values[2 * i] - near.values[2 * i + 1]) / (2 * STEP);
        for (size_t k = 0; k < N; k++)
            trial->got.hessians[i * N + k] =
                (near.gradients[2 * i * N + k] - near.gradients[(2 * i + 1) * N + k]) / (2 * STEP);
    }
    assert_as_expected(trial, 1e-5);
    samples_free(&near);
}

/* Forward mode gives each slope, and reverse mode over that a row of the Hessian. */
static void check_forward(struct trial *trial)
{
    struct problem *problem = &trial->problem;
    struct graph *graph = &problem->graph;
    struct points slope = samples_create(trial->x, ROWS, N, false);
    memcpy(trial->got.values, trial->expected.values, ROWS * sizeof(double));
    for (size_t i = 0; i < N; i++) {
        node_id position = node_const(graph, (double)i);
        sample_on_host(problem, derive_tangent(graph, problem->objective, problem->input, position),
                       &slope);
        for (size_t r = 0; r < ROWS; r++) {
            trial->got.gradients[r * N + i] = slope.values[r];
            memcpy(&trial->got.hessians[(r * N + i) * N], &slope.gradients[r * N],
                   N * sizeof(double));
        }
    }
    assert_as_expected(trial, 1e-10);
    samples_free(&slope);
}

static void assert_same_function(struct trial *trial, node_id rewritten)
{
    sample_on_host(&trial->problem, rewritten, &trial->got);
    assert_as_expected(trial, 1e-10);
}

static void check_shaping(struct trial *trial)
{
    struct graph *graph = &trial->problem.graph;
    node_id objective = trial->problem.objective;
    static const double limits[] = { 0, 20, 64, 300, 5000 };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        node_id unrolled = unroll_loops(graph, objective, limits[i]);
        assert_same_function(trial, unrolled);
        node_id nested = apply_horner(graph, unrolled);
        assert_same_function(trial, nested);
        assert_same_function(trial, tabulate(graph, nested, (struct storage_limits){ 64, 64 }));
    }
}

static void assert_same_outputs(struct trial *trial, const node_id outputs[2])
{
    struct evaluator *evaluator = evaluator_create(&trial->problem.graph, outputs, 2);
    ck_assert_ptr_nonnull(evaluator);
    for (size_t r = 0; r < ROWS; r++)
        evaluator_run(evaluator,
                      &(struct bindings){ .input = { &trial->x[r * N], trial->problem.params } },
                      (double *[]){ &trial->got.values[r], &trial->got.gradients[r * N] });
    evaluator_free(evaluator);
    memcpy(trial->got.hessians, trial->expected.hessians, sizeof(double) * ROWS * N * N);
    assert_as_expected(trial, 1e-10);
}

static void check_finishing(struct trial *trial)
{
    struct graph *graph = &trial->problem.graph;
    for (int searching = 0; searching < 2; searching++) {
        struct target target = {
            .f64 = true, .lanes = 1, .fma = true, .own_math = true, .searching = searching
        };
        node_id value = shape_objective(graph, trial->problem.objective, &target);
        node_id outputs[] = { value, derive_gradient(graph, value, trial->problem.input) };
        strip_surrogates(graph, outputs, 2);
        assert_same_outputs(trial, outputs);
        if (searching) {
            fold_factors(graph, outputs, 2, NULL);
            assert_same_outputs(trial, outputs);
        }
        select_instructions(graph, outputs, 2, &target);
        assert_same_outputs(trial, outputs);
    }
}

START_TEST(derivatives_match_central_differences)
{
    for_each_seed(_i, check_differences);
}
END_TEST

START_TEST(forward_mode_agrees_with_reverse_mode)
{
    for_each_seed(_i, check_forward);
}
END_TEST

START_TEST(unrolling_horner_and_tables_keep_values_and_derivatives)
{
    for_each_seed(_i, check_shaping);
}
END_TEST

START_TEST(folded_factors_and_selected_instructions_keep_values)
{
    for_each_seed(_i, check_finishing);
}
END_TEST

void add_tests(TCase *tests)
{
    int runs = seed_count(6);
    tcase_add_loop_test(tests, derivatives_match_central_differences, 0, runs);
    tcase_add_loop_test(tests, forward_mode_agrees_with_reverse_mode, 0, runs);
    tcase_add_loop_test(tests, unrolling_horner_and_tables_keep_values_and_derivatives, 0, runs);
    tcase_add_loop_test(tests, folded_factors_and_selected_instructions_keep_values, 0, runs);
}
