/* Every way to run a network must give the same Gauss-Newton products, conjugate gradients and
 * contrastive divergence. test_curvature.py and test_cli_hessian_free.py check the device's usual
 * way against NumPy. */
#include "nn/boltzmann.h"
#include "nn/conjugate.h"
#include "nn/running.h"
#include "support/scramble.h"
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define INPUTS 13
#define OUTPUTS 5

static const char *const sources[] = {
    "input 13\nlayer a = dense(21, sigmoid)\nlayer d = dropout(0.3)\nlayer b = dense(5, sigmoid)\n"
    "layer s = softmax()\nloss(y[k], t[k]) = sum(t[i]*(logsumexp(y) - y[i]) for i in 0..k-1)\n"
    "    + sum((y[i] - y[i - 1])^2 for i in 1..k-1)",
    "input 13\nlayer a = dense(290, sigmoid)\nlayer b = dense(5, sigmoid)\n"
    "loss = binary_cross_entropy",
};

typedef LIST(double) number_list;

struct setting {
    struct device *device;
    struct problem problem;
    struct examples examples;
    bool is_simulated;
};

static struct tensor draw(size_t count, double scale, uint64_t key)
{
    double *numbers = ALLOCATE(double, count);
    ck_assert_ptr_nonnull(numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = scale * scrambled_fraction(scramble(key) + i);
    return (struct tensor){ ELEMENT_F64, 1, { count }, count, numbers };
}

static void fill_plane(struct engine *engine, int plane)
{
    struct error error;
    for (size_t i = 0; i < engine->layout.parameters.count; i++) {
        const struct parameter *parameter = &engine->layout.parameters.items[i];
        double scale = (i % 2 ? -2.0 : 2.0) / (double)(1 + parameter->fan_in);
        struct tensor values = draw(parameter->count, scale, 10 * i + (size_t)plane);
        MUST(engine_write(engine, i, plane, 0, &values, &error));
        free((void *)values.data);
    }
}

static void keep_plane(number_list *found, struct engine *engine, int plane)
{
    struct error error;
    for (size_t i = 0; i < engine->layout.parameters.count; i++) {
        size_t count = engine->layout.parameters.items[i].count;
        ck_assert(reserve(&found->items, &found->capacity, found->count + count, sizeof(double)));
        MUST(engine_read(engine, i, plane, 0, count, found->items + found->count, &error));
        found->count += count;
    }
}

static void solve(struct engine *engine, const struct subsample *sample, double damping,
                  number_list *found)
{
    struct error error;
    struct conjugate *solver = NULL;
    struct conjugate_outcome outcome = { 0 };
    MUST(conjugate_create(&solver, engine, &error));
    MUST(conjugate_begin(solver, sample, damping, 1 / damping, &error));
    while (!outcome.has_ended)
        MUST(conjugate_iterate(solver, 2, &outcome, &error));
    ck_assert_uint_ge(outcome.count, 2);
    ck_assert(LIST_PUSH(found, outcome.candidates[1].phi));
    MUST(conjugate_move(solver, &outcome.candidates[1], damping, &error));
    MUST(conjugate_end(solver, true, &error));
    keep_plane(found, engine, 0);
    keep_plane(found, engine, PLANE_SOLUTION);
    conjugate_free(solver);
}

/* Smaller pieces need no other program. */
static number_list run_curvature(struct setting *s, struct engine_request request, bool in_pieces)
{
    struct error error;
    struct engine *engine = NULL;
    struct resident *data = NULL;
    number_list found = { 0 };
    double loss = 0;
    request.network = request.loss = &s->problem;
    request.optimizer = OPTIMIZER_HESSIAN_FREE;
    request.purpose = PURPOSE_CURVATURE;
    MUST(engine_create(&engine, s->device, &request, &error));
    MUST(resident_create(&data, engine, &s->examples, &error));
    if (in_pieces)
        engine->geometry.batch_rows /= 3;
    fill_plane(engine, 0);
    fill_plane(engine, PLANE_SOLUTION);
    fill_plane(engine, PLANE_DIRECTION);
    struct subsample sample = { data, { 7, 0, 1, .shuffle = true }, 2, request.batch_rows };
    MUST(engine_hold(engine, &sample, &error));
    MUST(engine_multiply(engine, &sample, &error));
    keep_plane(&found, engine, PLANE_SUM);
    MUST(engine_loss(engine, &(struct subsample){ data, sample.step, 0, s->examples.samples }, true,
                     &loss, &error));
    ck_assert(LIST_PUSH(&found, loss));
    keep_plane(&found, engine, PLANE_SUM);
    sample.samples = 3;
    /* The more damping, the fewer iterations. */
    solve(engine, &sample, s->is_simulated ? 1e9 : 300, &found);
    resident_free(data);
    engine_free(engine);
    return found;
}

static number_list run_machines(struct setting *s, struct engine_request request)
{
    struct error error;
    struct boltzmann machines;
    struct resident *data = NULL;
    number_list found = { 0 };
    MUST(boltzmann_create(&machines, s->device, &s->problem.network, 2, request, &error));
    MUST(resident_create(&data, machines.engine, &s->examples, &error));
    fill_plane(machines.engine, 0);
    for (size_t layer = 0; layer < 2; layer++) {
        struct step_request step = {
            7, 0, 1 + layer, true, 0, request.batch_rows - 4 * layer, 1, 0
        };
        MUST(boltzmann_step(&machines, layer, 2 - layer, data, &step, &error));
    }
    keep_plane(&found, machines.engine, 0);
    resident_free(data);
    boltzmann_free(&machines);
    return found;
}

static void check_same(const char *way, number_list found, number_list expected)
{
    ck_assert_uint_eq(found.count, expected.count);
    for (size_t i = 0; i < found.count; i++) {
        double want = expected.items[i];
        if (want == 0 || !(fabs(found.items[i] - want) <= 1e-12 * (1 + fabs(want))))
            ck_abort_msg("%s, number %zu is %.17g, not %.17g", way, i, found.items[i], want);
    }
    free(found.items);
}

static void check_gpu_style(struct setting *s, struct engine_request request, number_list products)
{
    number_list machines = run_machines(s, request);
    request.kernels = KERNELS_OF_GPU;
    check_same("as a GPU", run_curvature(s, request, false), products);
    check_same("machines as a GPU", run_machines(s, request), machines);
    if (!s->is_simulated) {
        check_same("as a GPU, in pieces", run_curvature(s, request, true), products);
        request.kernels = KERNELS_OF_CPU;
        request.layer_by_layer = true;
        check_same("apart", run_curvature(s, request, false), products);
        check_same("machines apart", run_machines(s, request), machines);
    }
    free(machines.items);
}

START_TEST(all_ways_agree)
{
    struct error error;
    struct setting s = { 0 };
    MUST(device_open(&s.device, NULL, &error));
    const char *platform = device_describe(s.device)->platform;
    s.is_simulated = starts_with(platform, "Oclgrind");
    /* PoCL 3.1 takes minutes over kernels with so many barriers, and then runs them wrongly. */
    bool runs_gpu_style = !starts_with(platform, "Portable");
    struct engine_request request = { .f64 = true,
                                      .batch_rows = s.is_simulated ? 9 : 1100,
                                      .kernels = KERNELS_OF_CPU };
    size_t samples = request.batch_rows + 5;
    struct tensor x = draw(samples * INPUTS, 1, 1000);
    struct tensor t = draw(samples * OUTPUTS, 1, 1001);
    s.examples = (struct examples){ &x, &t, 1, 1, false, samples, 1 };
    for (size_t i = 0; i < (runs_gpu_style && !s.is_simulated ? COUNT_OF(sources) : 1); i++) {
        load_problem(&s.problem, sources[i]);
        number_list usual = run_curvature(&s, request, false);
        if (!s.is_simulated)
            check_same("in pieces", run_curvature(&s, request, true), usual);
        if (runs_gpu_style)
            check_gpu_style(&s, request, usual);
        free(usual.items);
        problem_free(&s.problem);
    }
    free((void *)x.data);
    free((void *)t.data);
    device_close(s.device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, all_ways_agree);
}
