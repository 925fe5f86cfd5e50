/* Every way to run a network must give the same step, score and predictions.
 * test_cli_gradients.py checks the device's usual way against NumPy. */
#include "nn/conveyor.h"
#include "nn/predicting.h"
#include "nn/running.h"
#include "support/scramble.h"
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static const struct case_ {
    const char *text;
    size_t batch, samples;
    bool f64, predicts;
    size_t steps; /* of each sequence or, to predict, of the longest; else 0 */
} cases[] = {
    { "input 13\nlayer d = dropout(0.1)\nlayer a = dense(37, tanh)\nlayer e = dropout(0.3)\n"
      "layer b = dense(20)\nlayer s = softmax()\nlayer c = dense(5, swish)\n"
      "loss(y[k], t[k]) = sum(t[i]*(logsumexp(y) - y[i]) for i in 0..k-1) + y[0]*y[k - 1]\n"
      "    + sum((y[i] - y[i - 1])^2 for i in 1..k-1)/sum(i + 1 for i in 0..k-1)",
      .batch = 1100, .samples = 1167, .f64 = true },
    { "input 13\nlayer a = dense(37, tanh)\nlayer b = dense(5)\nlayer s = softmax()", .batch = 67,
      .samples = 150, .predicts = true },
    { "input 2, 4, 3\nlayer a = conv(3, 2, relu, padding = 1)\nlayer p = maxpool(2)\n"
      "layer d = dropout(0.2)\nlayer b = conv(5, 3, stride = 2, padding = 2)\n"
      "layer q = avgpool(2)\nloss = euclidean",
      .batch = 1100, .samples = 1167, .f64 = true },
    { "input steps, 2\nlayer a = lstm(5, direction = both, peephole = true)\nlayer d = "
      "dropout(0.2)\n"
      "loss = euclidean",
      .batch = 2, .samples = 3, .steps = 10 },
    { "input steps, 2\nlayer a = lstm(3, direction = reverse)", .batch = 2, .samples = 5,
      .predicts = true, .steps = 5 },
    { "input 150\nlayer a = dense(290, relu)\nlayer b = dense(301)\nloss = cross_entropy",
      .batch = 67, .samples = 70 },
};

typedef LIST(double) number_list;

static double *random_numbers(size_t count, double scale, uint64_t key)
{
    double *numbers = ALLOCATE(double, count);
    ck_assert_ptr_nonnull(numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = scale * scrambled_jitter(scramble(key) + i);
    return numbers;
}

static struct tensor as_tensor(const double *numbers, size_t count)
{
    return (struct tensor){ ELEMENT_F64, 1, { count }, count, numbers };
}

static void keep(number_list *found, const void *reals, size_t count, bool f64)
{
    for (size_t i = 0; i < count; i++)
        ck_assert(LIST_PUSH(found, f64 ? ((const double *)reals)[i] : ((const float *)reals)[i]));
}

static void write_weights(struct engine *engine)
{
    struct error error;
    for (size_t i = 0; i < engine->layout.parameters.count; i++) {
        const struct parameter *parameter = &engine->layout.parameters.items[i];
        double *weights = random_numbers(parameter->count, pow((double)parameter->fan_in, -0.5), i);
        struct tensor tensor = as_tensor(weights, parameter->count);
        MUST(engine_write(engine, i, 0, 0, &tensor, &error));
        free(weights);
    }
}

/* A whole batch and a short one; then the momenta, which are sums of gradients. */
static void train(struct engine *engine, const struct examples *examples, number_list *found)
{
    struct error error;
    struct resident *data = NULL;
    size_t batch = engine->request.batch_rows / examples->steps;
    double results[4] = { 0 };
    struct step_request step = { 7, 0, 1, true, 0, batch, 0.01, 0.9 };
    MUST(resident_create(&data, engine, examples, &error));
    MUST(engine_step(engine, data, &step, &error));
    step.number++, step.first = batch, step.samples = examples->samples - batch;
    MUST(engine_step(engine, data, &step, &error));
    MUST(engine_collect(engine, results, &error));
    MUST(engine_score(engine, data, 0, examples->samples * examples->steps, &results[2],
                      &results[3], &error));
    keep(found, results, COUNT_OF(results), true);
    for (size_t i = 0; i < engine->layout.parameters.count; i++) {
        size_t count = engine->layout.parameters.items[i].count;
        double *momenta = ALLOCATE(double, count);
        ck_assert_ptr_nonnull(momenta);
        MUST(engine_read(engine, i, 1, 0, count, momenta, &error));
        keep(found, momenta, count, engine->request.f64);
        free(momenta);
    }
    resident_free(data);
}

struct collector {
    number_list *found;
    size_t width, loads;
};

static bool collect(void *context, const struct load *load, struct error *error)
{
    struct collector *collector = context;
    float outputs[256];
    size_t count = 0;
    for (size_t i = 0; i < load->count; i++)
        count += load->sequences[i].examples->steps * collector->width;
    ck_assert_uint_le(count, COUNT_OF(outputs));
    if (!unloader_read(load->unloader, load->outputs, 0, count * sizeof *outputs, outputs, error))
        return false;
    keep(collector->found, outputs, count, false);
    collector->loads++;
    return true;
}

static bool always(void *context)
{
    (void)context;
    return true;
}

/* Sequences of each length up to the examples', in several loads if the engine has a batch size. */
static void convey(struct engine *engine, const struct examples *examples, number_list *found)
{
    struct error error;
    struct examples cut[8];
    struct sequence sequences[COUNT_OF(cut)];
    ck_assert_uint_le(examples->samples, COUNT_OF(cut));
    for (size_t i = 0; i < examples->samples; i++) {
        cut[i] = *examples;
        cut[i].steps = 1 + 2 * i % examples->steps;
        sequences[i] = (struct sequence){ &cut[i], .sample = i };
    }
    struct conveyor *conveyor = NULL;
    struct collector collector = { found,
                                   .width =
                                       network_output(&engine->request.network->network)->size };
    MUST(conveyor_create(&conveyor, engine, &error));
    MUST(conveyor_run(conveyor, sequences, examples->samples,
                      (struct receiver){ collect, always, &collector }, &error));
    ck_assert_uint_eq(collector.loads > 1, engine->request.batch_rows > 0);
    conveyor_free(conveyor);
}

static number_list run(struct device *device, const struct case_ *c, bool as_gpu, bool apart)
{
    struct error error;
    struct problem problem;
    struct engine *engine = NULL;
    number_list found = { 0 };
    size_t steps = c->steps ? c->steps : 1;
    bool conveys = c->predicts && c->steps;
    load_problem(&problem, c->text);
    struct engine_request request = { &problem,
                                      c->predicts ? NULL : &problem,
                                      OPTIMIZER_MOMENTUM,
                                      MATH_F32,
                                      c->f64,
                                      conveys && !apart ? 0 : c->batch * steps,
                                      as_gpu ? KERNELS_OF_GPU : KERNELS_OF_CPU,
                                      .layer_by_layer = apart };
    MUST(engine_create(&engine, device, &request, &error));
    write_weights(engine);
    size_t inputs = c->samples * steps * problem.network.input.size;
    size_t outputs = c->samples * steps * network_output(&problem.network)->size;
    double *x = random_numbers(inputs, 1, 100);
    double *t = random_numbers(outputs, 0.1, 101);
    struct tensor tensors[] = { as_tensor(x, inputs), as_tensor(t, outputs) };
    struct examples examples = { &tensors[0], &tensors[1], 1, 1, false, c->samples, steps };
    if (conveys) {
        convey(engine, &examples, &found);
    } else if (c->predicts) {
        MUST(engine_predict(engine, &examples, 0, c->samples, t, &error));
        keep(&found, t, outputs, c->f64);
    } else {
        train(engine, &examples, &found);
    }
    engine_free(engine);
    problem_free(&problem);
    free(x);
    free(t);
    return found;
}

static void check_same(const char *way, number_list found, number_list expected, double tolerance)
{
    size_t nonzero = 0;
    ck_assert_uint_eq(found.count, expected.count);
    for (size_t i = 0; i < found.count; i++) {
        double want = expected.items[i];
        nonzero += want != 0;
        if (!(fabs(found.items[i] - want) <= tolerance * (1 + fabs(want))))
            ck_abort_msg("%s, number %zu is %.17g, not %.17g", way, i, found.items[i], want);
    }
    ck_assert_uint_gt(nonzero, found.count / 2);
    free(found.items);
}

START_TEST(all_ways_agree)
{
    struct error error;
    struct device *device = NULL;
    struct case_ c = cases[_i];
    MUST(device_open(&device, NULL, &error));
    const char *platform = device_describe(device)->platform;
    if (starts_with(platform, "Oclgrind") && !c.steps) /* which interprets every instruction */
        c.batch = 35, c.samples = 38;
    double tolerance = c.f64 ? 1e-12 : 2e-5;
    number_list usual = run(device, &c, false, false);
    check_same("apart", run(device, &c, false, true), usual, tolerance);
    /* PoCL 3.1 takes minutes over kernels with so many barriers, and then runs them wrongly. */
    if (!starts_with(platform, "Portable")) {
        check_same("as a GPU", run(device, &c, true, false), usual, tolerance);
        check_same("as a GPU, apart", run(device, &c, true, true), usual, tolerance);
    }
    free(usual.items);
    device_close(device);
}
END_TEST

void add_tests(TCase *tests)
{
    /* The last case is too large to simulate. */
    tcase_add_loop_test(tests, all_ways_agree, 0,
                        COUNT_OF(cases) - (getenv("OCLGRIND_DATA_RACES") != NULL));
}
