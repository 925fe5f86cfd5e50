/* Models, as a caller of libscree sees them. The network is that of support/models.py, so that its
 * programs are built once. */
#include "scree/scree.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <math.h>

#define assert_ok(call) ck_assert_msg((call) == SCREE_OK, "%s", scree_error_report(error))

enum { SAMPLES = 300, FEATURES = 6, CLASSES = 3, STEPS_PER_EPOCH = 19, WEIGHTS = 123 };

static const char source[] = "input 6; param slope = 0.25; leak(x) = if(x > 0, x, slope*x)\n"
                             "layer fc1 = dense(12, leak); layer drop = dropout(0.125)\n"
                             "layer fc2 = dense(3); loss = cross_entropy";

static scree_error *error;
static scree_options *options;
static scree_device *device;
static scree_tensor *x, *y;

static void set(const char *name, const char *value)
{
    assert_ok(scree_options_set(options, name, value, &error));
}

static void begin(void)
{
    static float inputs[SAMPLES][FEATURES];
    static uint8_t labels[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        labels[i] = i % CLASSES;
        for (int k = 0; k < FEATURES; k++)
            inputs[i][k] = sinf((float)(i * FEATURES + k)) / 2 + (k == labels[i] ? 2.0F : 0);
    }
    (void)enter_scratch();
    assert_ok(scree_options_create(&options, &error));
    assert_ok(scree_device_open(&device, NULL, &error));
    assert_ok(scree_tensor_wrap(&x, SCREE_F32, 2, (size_t[]){ SAMPLES, FEATURES }, inputs, &error));
    assert_ok(scree_tensor_wrap(&y, SCREE_U8, 1, (size_t[]){ SAMPLES }, labels, &error));
    set("batch", "16");
    set("lr", "0.01");
    set("epochs", "4");
}

static scree_model *new_model(void)
{
    scree_model *model = NULL;
    assert_ok(scree_model_parse(&model, "net", source, sizeof source - 1, options, &error));
    return model;
}

static scree_training *train(scree_model *model)
{
    scree_training *training = NULL;
    assert_ok(scree_train(&training, model, device, x, y, x, y, options, &error));
    return training;
}

/* Frees the model. */
static scree_tensor *outputs_of(scree_model *model)
{
    scree_predictor *predictor = NULL;
    scree_tensor *outputs = NULL;
    assert_ok(scree_predictor_create(&predictor, model, device, NULL, &error));
    assert_ok(scree_predict(&outputs, predictor, x, NULL, &error));
    scree_predictor_free(predictor);
    scree_model_free(model);
    return outputs;
}

static void assert_same_outputs(scree_model *model, const scree_tensor *expected)
{
    scree_tensor *outputs = outputs_of(model);
    assert_same_bits(scree_tensor_data(outputs), scree_tensor_data(expected),
                     sizeof(float[SAMPLES][CLASSES]));
    scree_tensor_free(outputs);
}

START_TEST(a_model_trains_in_memory_and_survives_its_file)
{
    begin();
    scree_model *model = new_model();
    const scree_model_info *info = scree_model_describe(model);
    ck_assert(info->is_untrained && info->weight_count == WEIGHTS);
    scree_training *training = train(model);
    ck_assert(!info->is_untrained && count_files(".") == 0);
    ck_assert_int_eq(scree_training_describe(training)->end, SCREE_TRAINING_FINISHED);
    ck_assert_double_eq(scree_training_epoch(training, 3)->val_accuracy, 1);
    ck_assert_ptr_null(scree_training_epoch(training, 4));

    put_text("other", "1,2\n");
    ck_assert_int_eq(scree_model_read_weights(model, "other", NULL, NULL), SCREE_BAD_INPUT);
    assert_ok(scree_model_write(model, "model", NULL, &error));
    scree_tensor *outputs = outputs_of(model);
    const float *logits = scree_tensor_data(outputs);
    for (int i = 0; i < SAMPLES; i++, logits += CLASSES)
        ck_assert_float_gt(logits[i % CLASSES], logits[(i + 1) % CLASSES]);
    assert_ok(scree_model_read(&model, "model", NULL, &error));
    assert_same_outputs(model, outputs);
    scree_tensor_free(outputs);
    scree_training_free(training);
}
END_TEST

static bool stop_once_moved(void *context, const scree_progress *progress)
{
    return progress->steps + progress->rows == *(const uint64_t *)context;
}

START_TEST(a_run_that_is_stopped_at_every_chance_ends_as_an_unbroken_one)
{
    begin();
    scree_model *model = new_model();
    scree_training *whole = train(model);
    scree_tensor *expected = outputs_of(model);

    uint64_t steps = 0;
    scree_options_set_progress(options, stop_once_moved, &steps);
    set("output", "model");
    model = new_model();
    scree_training *part = train(model);
    ck_assert_uint_eq(scree_training_describe(part)->kept_steps, 1);
    set("resume", "true");
    while (scree_training_describe(part)->end == SCREE_TRAINING_INTERRUPTED) {
        steps = scree_training_describe(part)->kept_steps;
        scree_training_free(part);
        part = train(model);
    }
    ck_assert_uint_eq(scree_training_describe(part)->steps, (uint64_t)4 * STEPS_PER_EPOCH);
    for (size_t i = 0; i < 4; i++)
        ck_assert_double_eq(scree_training_epoch(part, i)->loss,
                            scree_training_epoch(whole, i)->loss);
    assert_same_outputs(model, expected);
    scree_tensor_free(expected);
    scree_training_free(part);
    scree_training_free(whole);
}
END_TEST

START_TEST(work_that_is_stopped_before_it_has_a_result_writes_nothing)
{
    begin();
    uint64_t done = UINT64_MAX;
    scree_options_set_progress(options, stop_once_moved, &done);
    set("output", "out.npy");
    scree_model *model = new_model();
    scree_training *training = train(model);
    ck_assert_int_eq(scree_training_describe(training)->end, SCREE_TRAINING_INTERRUPTED);

    done = 0;
    scree_predictor *predictor = NULL;
    scree_tensor *outputs = NULL;
    assert_ok(scree_predictor_create(&predictor, model, device, NULL, &error));
    assert_ok(scree_predict(&outputs, predictor, x, options, &error));
    ck_assert(!outputs && count_files(".") == 0);
    ck_assert_int_eq(scree_predict(NULL, predictor, x, NULL, NULL), SCREE_BAD_INPUT);
    scree_predictor_free(predictor);
    scree_training_free(training);

    ck_assert_int_eq(scree_train(&training, model, device, x, y, x, NULL, NULL, NULL),
                     SCREE_BAD_INPUT);
    ck_assert_ptr_null(training);
    scree_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_model_trains_in_memory_and_survives_its_file);
    tcase_add_test(tests, a_run_that_is_stopped_at_every_chance_ends_as_an_unbroken_one);
    tcase_add_test(tests, work_that_is_stopped_before_it_has_a_result_writes_nothing);
}
