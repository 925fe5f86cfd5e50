/* Several threads, each with handles of its own, from the process's first call on. */
#include "scree/scree.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { COPIES = 2, ROWS = 40, SETS = 100, SAMPLES = 300, FEATURES = 6, CLASSES = 3 };
enum { MAX_BYTES = 8192, BATCH_COLUMNS = 6 };

struct work {
    scree_status (*run)(struct work *work);
    pthread_barrier_t *start;
    scree_options *options;
    scree_device *device;
    scree_error *error;
    scree_status status;
    scree_outcome outcome;
    pthread_t thread;
    bool was_called_elsewhere;
    unsigned char answer[MAX_BYTES];
    size_t bytes;
};

typedef scree_status search_call(scree_result **, scree_problem *, scree_device *,
                                 const scree_options *, scree_error **);

static void keep(struct work *work, const void *bytes, size_t count)
{
    if (count > MAX_BYTES - work->bytes)
        abort();
    memcpy(work->answer + work->bytes, bytes, count);
    work->bytes += count;
}

static scree_status parse(scree_problem **out, const char *source, struct work *work)
{
    return scree_problem_parse(out, "source", source, strlen(source), NULL, &work->error);
}

static scree_status search(struct work *work, search_call *call, scree_problem *problem)
{
    scree_result *result = NULL;
    scree_status status = call(&result, problem, work->device, work->options, &work->error);
    const scree_solution *found = NULL;
    for (size_t i = 0; !status && (found = scree_result_solution(result, i)); i++) {
        keep(work, found->x, scree_problem_variable_count(problem) * sizeof *found->x);
        keep(work, &found->value, sizeof found->value);
        keep(work, &found->hits, sizeof found->hits);
    }
    if (!status) {
        const scree_summary *summary = scree_result_describe(result);
        work->outcome = summary->outcome;
        if (scree_result_table(result))
            keep(work, scree_result_table(result), summary->sets * BATCH_COLUMNS * sizeof(double));
    }
    scree_result_free(result);
    return status;
}

static scree_status search_source(struct work *work, search_call *call, const char *source)
{
    scree_problem *problem = NULL;
    scree_status status = parse(&problem, source, work);
    if (!status)
        status = search(work, call, problem);
    scree_problem_free(problem);
    return status;
}

static scree_status minimize(struct work *work)
{
    return search_source(work, scree_minimize,
                         "var x, y in [-5, 5]; minimize (x^2 + y - 11)^2 + (x + y^2 - 7)^2");
}

static scree_status solve(struct work *work)
{
    return search_source(work, scree_solve, "var x in [-10, 10]; solve x^3 - 2*x = 5");
}

/* `sets` is 0 for no batch. */
static scree_status fit_sets(struct work *work, size_t sets)
{
    double t[ROWS];
    double y[SETS * ROWS];
    for (int i = 0; i < SETS * ROWS; i++) {
        t[i % ROWS] = i % ROWS / 4.0;
        y[i] = 5 * exp(-t[i % ROWS] / 2.5) + sin(i) / 50;
    }
    scree_problem *problem = NULL;
    scree_status status =
        parse(&problem, "data t, y; var height, tau; fit y = height*exp(-t/tau)", work);
    if (!status)
        status = scree_problem_set_data(problem, "t", t, 0, ROWS, &work->error);
    if (!status)
        status = scree_problem_set_data(problem, "y", y, sets, ROWS, &work->error);
    if (!status)
        status = search(work, scree_fit, problem);
    scree_problem_free(problem);
    return status;
}

static scree_status fit(struct work *work)
{
    return fit_sets(work, 0);
}

static scree_status fit_batch(struct work *work)
{
    return fit_sets(work, SETS);
}

/* The network is that of support/models.py, so that its programs are built once. All the threads
 * write one file. */
static scree_status train(struct work *work)
{
    static const char source[] = "input 6; param slope = 0.25; leak(x) = if(x > 0, x, slope*x)\n"
                                 "layer fc1 = dense(12, leak); layer drop = dropout(0.125)\n"
                                 "layer fc2 = dense(3); loss = cross_entropy";
    float inputs[SAMPLES][FEATURES];
    uint8_t labels[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        labels[i] = i % CLASSES;
        for (int k = 0; k < FEATURES; k++)
            inputs[i][k] = sinf((float)(i * FEATURES + k)) / 2 + (k == labels[i] ? 2.0F : 0);
    }
    scree_error **error = &work->error;
    scree_tensor *x = NULL;
    scree_tensor *y = NULL;
    scree_model *model = NULL;
    scree_training *training = NULL;
    bool failed =
        scree_options_set(work->options, "batch", "16", error) ||
        scree_options_set(work->options, "output", "model.safetensors", error) ||
        scree_tensor_wrap(&x, SCREE_F32, 2, (size_t[]){ SAMPLES, FEATURES }, inputs, error) ||
        scree_tensor_wrap(&y, SCREE_U8, 1, (size_t[]){ SAMPLES }, labels, error) ||
        scree_model_parse(&model, "net", source, sizeof source - 1, work->options, error) ||
        scree_train(&training, model, work->device, x, y, x, y, work->options, error);
    const scree_epoch *epoch = NULL;
    for (size_t i = 0; !failed && (epoch = scree_training_epoch(training, i)); i++) {
        keep(work, &epoch->loss, sizeof epoch->loss);
        keep(work, &epoch->val_loss, sizeof epoch->val_loss);
    }
    scree_training_free(training);
    scree_model_free(model);
    scree_tensor_free(x);
    scree_tensor_free(y);
    return failed ? SCREE_SYSTEM_FAILURE : SCREE_OK;
}

static bool stop(void *argument, const scree_progress *progress)
{
    struct work *work = argument;
    (void)progress;
    work->was_called_elsewhere |= !pthread_equal(pthread_self(), work->thread);
    return false;
}

static void *perform(void *argument)
{
    struct work *work = argument;
    if (work->start)
        (void)pthread_barrier_wait(work->start);
    work->status = scree_device_open(&work->device, NULL, &work->error);
    if (!work->status)
        work->status = scree_options_create(&work->options, &work->error);
    if (!work->status)
        work->status = work->run(work);
    scree_options_free(work->options);
    scree_device_free(work->device);
    return NULL;
}

static void assert_done(const struct work *work)
{
    ck_assert_msg(work->status == SCREE_OK, "%s", scree_error_report(work->error));
    ck_assert_uint_gt(work->bytes, 0);
}

START_TEST(threads_get_the_bits_of_serial_runs)
{
    static scree_status (*const runs[])(struct work *) = { minimize, fit, fit_batch, train };
    enum { KINDS = sizeof runs / sizeof *runs, THREADS = KINDS * COPIES };
    static struct work works[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    (void)enter_scratch();
    ck_assert_int_eq(pthread_barrier_init(&start, NULL, THREADS), 0);
    for (size_t i = 0; i < THREADS; i++) {
        works[i] = (struct work){ .run = runs[i % KINDS], .start = &start };
        ck_assert_int_eq(pthread_create(&threads[i], NULL, perform, &works[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);

    for (size_t kind = 0; kind < KINDS; kind++) {
        struct work serial = { .run = runs[kind] };
        (void)perform(&serial);
        assert_done(&serial);
        for (size_t i = kind; i < THREADS; i += KINDS) {
            assert_done(&works[i]);
            ck_assert_uint_eq(works[i].bytes, serial.bytes);
            assert_same_bits(works[i].answer, serial.answer, serial.bytes);
        }
    }
}
END_TEST

/* Each would take years. */
START_TEST(the_callback_stops_a_search_from_the_calling_thread)
{
    static scree_status (*const runs[])(struct work *) = { minimize, solve, fit, fit_batch };
    struct work work = { .thread = pthread_self() };
    ck_assert_int_eq(scree_device_open(&work.device, NULL, NULL), SCREE_OK);
    ck_assert_int_eq(scree_options_create(&work.options, NULL), SCREE_OK);
    ck_assert_int_eq(scree_options_set(work.options, "starts", "1e15", NULL), SCREE_OK);
    scree_options_set_progress(work.options, stop, &work);
    ck_assert_msg(runs[_i](&work) == SCREE_OK, "%s", scree_error_report(work.error));
    ck_assert_int_eq(work.outcome, SCREE_INTERRUPTED);
    ck_assert(!work.was_called_elsewhere);
    scree_options_free(work.options);
    scree_device_free(work.device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_get_the_bits_of_serial_runs);
    tcase_add_loop_test(tests, the_callback_stops_a_search_from_the_calling_thread, 0, 4);
}
