/* Decoding, as a caller of libscree sees it. */
#include "scree/scree.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

#define assert_ok(call) ck_assert_msg((call) == SCREE_OK, "%s", scree_error_report(error))

enum { EVENTS = 4, COLUMNS = 17, AC = 1, CG = 6, TT = 15, JUNK = 16, COPIES = 70 };

static const float posteriors[EVENTS][COLUMNS] = {
    { [AC] = 1 }, { [JUNK] = 1 }, { [CG] = 1 }, { [TT] = 1 }
};

static scree_error *error;
static scree_options *options;
static scree_device *device;
static scree_decoder *decoder;
static scree_tensor *input;

static void begin(void)
{
    assert_ok(scree_options_create(&options, &error));
    assert_ok(scree_options_set(options, "drop-junk", "true", &error));
    assert_ok(scree_device_open(&device, NULL, &error));
    assert_ok(scree_decoder_create(&decoder, device, options, &error));
    assert_ok(
        scree_tensor_wrap(&input, SCREE_F32, 2, (size_t[]){ EVENTS, COLUMNS }, posteriors, &error));
}

static void end(void)
{
    scree_tensor_free(input);
    scree_decoder_free(decoder);
    scree_device_free(device);
    scree_options_free(options);
    scree_error_free(error);
}

START_TEST(a_decoder_serves_many_calls)
{
    static const double moves[2][3] = { { -9, -1, -9 }, { -9, -9, -2 } };
    scree_tensor *inputs[COPIES];
    scree_tensor *weights[COPIES] = { NULL };
    begin();
    for (size_t i = 0; i < COPIES; i++)
        inputs[i] = input;
    assert_ok(scree_tensor_wrap(&weights[1], SCREE_F64, 2, (size_t[]){ 2, 3 }, moves, &error));
    for (size_t count = 0; count <= COPIES; count += COPIES / 2) {
        scree_decoding *decoding = NULL;
        assert_ok(scree_decode(&decoding, decoder, inputs, weights, count, NULL, &error));
        ck_assert_uint_eq(scree_decoding_describe(decoding)->sequence_count, count);
        ck_assert_str_eq(scree_decoding_describe(decoding)->warnings, "");
        ck_assert_ptr_null(scree_decoding_sequence(decoding, count));
        for (size_t i = 0; i < count; i++) {
            const scree_decoded_sequence *sequence = scree_decoding_sequence(decoding, i);
            ck_assert_uint_eq(sequence->input, i);
            ck_assert_uint_eq(sequence->event_count, EVENTS);
            ck_assert_mem_eq(sequence->kept, ((bool[]){ true, false, true, true }), EVENTS);
            ck_assert_uint_eq(sequence->path_length, 3);
            ck_assert_mem_eq(sequence->path, ((uint32_t[]){ AC, CG, TT }), 3 * sizeof(uint32_t));
            ck_assert_str_eq(sequence->bases, "ACGTT");
            ck_assert_double_eq_tol(sequence->score, i == 1 ? -3 - log(4 * 16) : 0, 1e-5);
        }
        scree_decoding_free(decoding);
    }
    scree_tensor_free(weights[1]);
    end();
}
END_TEST

static bool refuse_to_go_on(void *context, const scree_progress *progress)
{
    *(double *)context = progress->fraction;
    return false;
}

START_TEST(the_callback_interrupts)
{
    scree_decoding *decoding = NULL;
    double fraction = NAN;
    begin();
    scree_options_set_progress(options, refuse_to_go_on, &fraction);
    assert_ok(scree_decode(&decoding, decoder, &input, NULL, 1, options, &error));
    ck_assert(fraction == 0 && scree_decoding_describe(decoding)->is_interrupted);
    ck_assert_ptr_null(scree_decoding_sequence(decoding, 0));
    scree_decoding_free(decoding);
    end();
}
END_TEST

START_TEST(a_failure_names_the_tensor_and_spares_the_decoder)
{
    scree_decoding *decoding = NULL;
    scree_tensor *inputs[2] = { NULL };
    begin();
    inputs[0] = input;
    assert_ok(scree_tensor_create(&inputs[1], SCREE_F16, 2, (size_t[]){ 1, COLUMNS }, &error));
    ck_assert(scree_decode(&decoding, decoder, inputs, NULL, 2, NULL, &error) == SCREE_BAD_INPUT);
    ck_assert_ptr_null(decoding);
    ck_assert_ptr_nonnull(strstr(scree_error_message(error), "posteriors[1] has a probability of"));
    assert_ok(scree_decode(&decoding, decoder, inputs, NULL, 1, NULL, &error));
    ck_assert_str_eq(scree_decoding_sequence(decoding, 0)->bases, "ACGTT");
    scree_decoding_free(decoding);
    scree_tensor_free(inputs[1]);
    end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_decoder_serves_many_calls);
    tcase_add_test(tests, the_callback_interrupts);
    tcase_add_test(tests, a_failure_names_the_tensor_and_spares_the_decoder);
}
