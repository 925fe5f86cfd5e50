/* Every way to decode must give the same answer.
 * test_cli_decode.py checks the device's usual way against NumPy. */
#include "decode/running.h"
#include "launch/launch.h"
#include "support/scramble.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { SEQUENCES = 4 };

/* Without transitions the input is small whole numbers, so that exact ties abound. */
static const struct case_ {
    int k;
    size_t longest; /* of its sequences, when they are simulated */
    struct decode_rules rules;
    bool f64;
} cases[] = {
    { 2, 9, { .log = true, .slip = 1 }, false },
    { 2, 9, { .drop_junk = true, .auto_transitions = true }, false },
    { 3, 7, { .log = true, .drop_junk = true, .auto_transitions = true }, true },
    { 4, 4, { .auto_transitions = true, .slip = 0.05 }, false },
    { 5, 3, { .log = true, .slip = 0.5 }, false },
    { 6, 2, { .log = true }, true },
};

static struct device *device;
static struct tensor tensors[SEQUENCES];
static struct given_tensor inputs[SEQUENCES];

static bool is_on(const char *platform)
{
    return starts_with(device_describe(device)->platform, platform);
}

static float element(const struct case_ *c, uint64_t key, bool is_junk_class)
{
    double random = scrambled_jitter(key);
    if (is_junk_class)
        return random > 0.5 ? 99 : 0;
    if (c->rules.auto_transitions)
        return (float)(c->rules.log ? random : exp(random));
    return (float)floor(3 * random);
}

static void begin(const struct case_ *c)
{
    struct error error;
    MUST(device_open(&device, NULL, &error));
    size_t longest = c->longest * (is_on("Oclgrind") ? 1 : 40);
    size_t lengths[SEQUENCES] = { longest / 2, longest, 1, longest - 1 };
    size_t states = (size_t)1 << (2 * c->k);
    size_t columns = states + c->rules.drop_junk;
    for (size_t i = 0; i < SEQUENCES; i++) {
        size_t count = lengths[i] * columns;
        float *data = ALLOCATE(float, count);
        ck_assert_ptr_nonnull(data);
        for (size_t at = 0; at < count; at++)
            data[at] = element(c, scramble(i) + at, at % columns == states);
        tensors[i] = (struct tensor){ ELEMENT_F32, 2, { lengths[i], columns }, count, data };
        inputs[i] = (struct given_tensor){ &tensors[i], "the input", NULL };
    }
}

static void end(void)
{
    for (size_t i = 0; i < SEQUENCES; i++)
        free((void *)tensors[i].data);
    device_close(device);
}

static struct decoding run(const struct decoder_request *request)
{
    struct error error;
    struct decoder *decoder = NULL;
    struct decoding result = { 0 };
    MUST(decoder_create(&decoder, device, request, &error));
    ck_assert(decoder->sequence_team > 1 || request->form != FORM_OF_GPU ||
              device_describe(device)->local_bytes < 48 << 10);
    MUST(decode_tensors(&result, decoder, inputs, NULL, SEQUENCES, &(struct pace){ 0 }, &error));
    decoder_free(decoder);
    return result;
}

static void check_same(const char *way, struct decoding found, const struct decoding *expected,
                       double tolerance)
{
    ck_assert_uint_eq(found.sequences.count, SEQUENCES);
    for (size_t i = 0; i < SEQUENCES; i++) {
        const struct decoded_sequence *a = &found.sequences.items[i];
        const struct decoded_sequence *b = &expected->sequences.items[i];
        ck_assert_msg(fabs(a->score - b->score) <= tolerance * (1 + fabs(b->score)),
                      "%s, score %zu is %.17g, not %.17g", way, i, a->score, b->score);
        ck_assert_uint_eq(a->length, b->length);
        ck_assert_mem_eq(a->kept, b->kept, b->events * sizeof *b->kept);
        for (size_t t = 0; t < b->length; t++)
            if (a->path[t] != b->path[t])
                ck_abort_msg("%s, path %zu differs at %zu", way, i, t);
    }
    decoding_free(&found);
}

START_TEST(all_ways_agree)
{
    const struct case_ *c = &cases[_i];
    begin(c);
    double tolerance = c->f64 ? 1e-12 : 1e-5;
    struct decoder_request request = { c->rules, c->f64, FORM_OF_CPU, 0, 0, 0 };
    struct decoding usual = run(&request);
    size_t slice_bytes = 25 * tensor_row_size(&tensors[0]) * real_size(c->f64);
    if (!is_on("Oclgrind")) {
        request.slice_bytes = slice_bytes;
        check_same("in slices", run(&request), &usual, 0);
        request.batch_bytes = request.slice_bytes = 1;
        check_same("an event at a time", run(&request), &usual, 0);
    }

    /* PoCL 3.1 is slow to build each program, and may run those with barriers wrongly. */
    request.batch_bytes = 0;
    request.slice_bytes = _i == 0 ? 1 : slice_bytes;
    if (!is_on("Portable")) {
        request.lanes = _i % 2 ? 16 : 4;
        check_same("in other lanes", run(&request), &usual, tolerance);
        request.form = FORM_OF_GPU;
        check_same("as a GPU", run(&request), &usual, tolerance);
    }
    decoding_free(&usual);
    end();
}
END_TEST

START_TEST(sequences_may_lie_anywhere_in_a_buffer)
{
    struct error error;
    struct decoder *decoder = NULL;
    struct buffer *buffer = NULL;
    struct decoder_request request = { .rules = cases[1].rules, .form = FORM_OF_CPU };
    struct device_sequence sequences[SEQUENCES];
    begin(&cases[1]);
    size_t columns = tensors[0].shape[1];
    size_t stride = tensors[1].shape[0] + 1;
    size_t row_bytes = columns * sizeof(float);
    MUST(create_cleared(&buffer, device, SEQUENCES * stride * row_bytes, &error));
    for (size_t i = 0; i < SEQUENCES; i++) {
        sequences[i] = (struct device_sequence){ .buffer = buffer,
                                                 .first_row = (SEQUENCES - 1 - i) * stride,
                                                 .rows = tensors[i].shape[0],
                                                 .columns = columns,
                                                 .origin.name = "the input" };
        MUST(buffer_write(buffer, sequences[i].first_row * row_bytes, tensor_bytes(&tensors[i]),
                          tensors[i].data, &error));
    }
    struct decoding expected = run(&request);
    struct pace pace = { 0 };
    MUST(decoder_create(&decoder, device, &request, &error));
    for (size_t split = 1; split <= 2; split++) {
        struct decoding found = { 0 };
        MUST(decode_sequences(&found, decoder, sequences, split, &pace, &error));
        MUST(
            decode_sequences(&found, decoder, sequences + split, SEQUENCES - split, &pace, &error));
        check_same("from a buffer", found, &expected, 0);
    }
    decoding_free(&expected);
    decoder_free(decoder);
    buffer_free(buffer);
    end();
}
END_TEST

static bool stop_at_second_sequence(void *context, const struct network_progress *progress)
{
    (void)context;
    return progress->rows < tensors[0].shape[0];
}

START_TEST(an_interruption_keeps_what_is_finished)
{
    struct error error;
    struct decoder *decoder = NULL;
    struct decoder_request request = { cases[0].rules, false, FORM_OF_CPU, 0, 1, 0 };
    struct decoding result = { 0 };
    struct pace pace = { .progress = stop_at_second_sequence };
    begin(&cases[0]);
    MUST(decoder_create(&decoder, device, &request, &error));
    MUST(decode_tensors(&result, decoder, inputs, NULL, SEQUENCES, &pace, &error));
    ck_assert(pace.interrupted);
    ck_assert_uint_eq(result.sequences.count, 1);
    decoding_free(&result);
    decoder_free(decoder);
    end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, all_ways_agree, 0, COUNT_OF(cases));
    if (getenv("OCLGRIND_DATA_RACES")) /* the rest test the host's code */
        return;
    tcase_add_test(tests, sequences_may_lie_anywhere_in_a_buffer);
    tcase_add_test(tests, an_interruption_keeps_what_is_finished);
}
