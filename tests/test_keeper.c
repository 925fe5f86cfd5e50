/* Where a run with no checkpoints keeps weights that are too many to copy in memory. The network is
 * that of support/models.py, so that its programs are built once. */
#include "tests/support/problems.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"
#include "train/train.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utime.h>

#define assert_ok(call) ck_assert_msg((call), "%s", error.message)

enum { SAMPLES = 48, FEATURES = 6, CLASSES = 3 };

static struct error error;

static struct train_request classify(struct problem *network)
{
    static float inputs[SAMPLES * FEATURES];
    static uint8_t labels[SAMPLES];
    static struct tensor x = { ELEMENT_F32, 2, { SAMPLES, FEATURES }, COUNT_OF(inputs), inputs };
    static struct tensor y = { ELEMENT_U8, 1, { SAMPLES }, SAMPLES, labels };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = sinf((float)i);
    for (int i = 0; i < SAMPLES; i++)
        labels[i] = i % CLASSES;
    load_problem(network, "input 6; param slope = 0.25; leak(x) = if(x > 0, x, slope*x)\n"
                          "layer fc1 = dense(12, leak); layer drop = dropout(0.125)\n"
                          "layer fc2 = dense(3); loss = cross_entropy");
    struct train_request request = { .network = network,
                                     .loss = network,
                                     .data = { { &x, "x", NULL }, { &y, "y", NULL } } };
    request.settings.words[SETTING_BATCH] = format_whole(16);
    assert_ok(device_open(&request.device, NULL, &error));
    return request;
}

/* True if a file was made in the working folder. */
static bool train_into(struct weights *weights, struct train_request request, size_t max_copy_bytes)
{
    struct train_result result;
    struct stat folder;
    request.weights = weights;
    request.max_copy_bytes = max_copy_bytes;
    ck_assert_int_eq(utime(".", &(struct utimbuf){ 0 }), 0);
    assert_ok(weights_create(weights, &request.network->network, 0, &error));
    assert_ok(train(&result, &request, &error));
    train_result_free(&result);
    ck_assert(weights->held && count_files(".") == 0);
    ck_assert_int_eq(stat(".", &folder), 0);
    return folder.st_mtime != 0;
}

START_TEST(many_weights_wait_in_a_temporary_file_if_there_can_be_one)
{
    (void)enter_scratch();
    struct problem network;
    struct train_request request = classify(&network);
    struct weights weights[3];
    /* A driver's compiler may make temporary files of its own. */
    (void)train_into(&weights[0], request, MAX_COPY_BYTES);
    weights_free(&weights[0]);
    ck_assert_int_eq(setenv("TMPDIR", ".", 1), 0);
    ck_assert(!train_into(&weights[0], request, MAX_COPY_BYTES));
    ck_assert(train_into(&weights[1], request, 0));
    ck_assert_int_eq(setenv("TMPDIR", "missing", 1), 0);
    ck_assert(!train_into(&weights[2], request, 0));
    for (int i = 2; i >= 0; i--) {
        assert_same_bits(weights[i].held, weights[0].held, weights[0].count * sizeof(float));
        weights_free(&weights[i]);
    }
    device_close(request.device);
    problem_free(&network);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, many_weights_wait_in_a_temporary_file_if_there_can_be_one);
}
