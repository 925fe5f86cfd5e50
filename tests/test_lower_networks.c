/* `input` and `layer`: what they describe, and their errors. */
#include "ir/evaluate.h"
#include "tests/support/problems.h"
#include "tests/support/suite.h"

START_TEST(layers_keep_their_order_names_and_shapes)
{
    struct problem problem;
    load_problem(&problem, "loss(y, t) = (y - t)^2/2\n"
                           "input 3, 4, 2*width\n"
                           "layer early = dropout(p = 1/4)\n"
                           "layer relu = dense(width + 1, relu)\n"
                           "layer width = dense(activation = identity, units = 2)\n"
                           "layer layer = softmax()\n"
                           "const width = 5\n");
    static const struct {
        const char *name;
        enum layer_kind kind;
        uint32_t input, output;
        int rank;
        bool activates;
    } want[] = {
        { "early", LAYER_DROPOUT, 120, 120, 3, false },
        { "relu", LAYER_DENSE, 120, 6, 1, true },
        { "width", LAYER_DENSE, 6, 2, 1, false },
        { "layer", LAYER_SOFTMAX, 2, 2, 1, false },
    };
    const struct network *network = &problem.network;
    ck_assert_uint_eq(network->layers.count, COUNT_OF(want));
    for (size_t k = 0; k < COUNT_OF(want); k++) {
        const struct layer *layer = &network->layers.items[k];
        ck_assert_str_eq(layer->name, want[k].name);
        ck_assert_int_eq(layer->kind, want[k].kind);
        ck_assert_uint_eq(layer->input.size, want[k].input);
        ck_assert_uint_eq(layer->output.size, want[k].output);
        ck_assert_int_eq(layer->output.rank, want[k].rank);
        ck_assert_int_eq(layer->activation != NO_NODE, want[k].activates);
    }
    ck_assert_double_eq(network->layers.items[0].rate, 0.25);
    ck_assert_int_eq(problem.goal, GOAL_LOSS);
    ck_assert_uint_eq(problem.warnings.count, 0);
    problem_free(&problem);
}
END_TEST

static const struct {
    const char *text;
    bool is_sequence;
    uint32_t size;
} inputs[] = {
    { "input 28*28; layer a = dense(1)", false, 784 },
    { "input steps, 4; layer a = dense(1)", true, 4 },
    { "const steps = 7; input steps; layer a = dense(1)", false, 7 },
    { "const steps = 7; input steps, 2, 3; layer a = dense(1)", false, 42 },
    { "const input = 7; input input; layer a = dense(1)", false, 7 },
};

START_TEST(an_input_is_features_an_image_or_a_sequence)
{
    struct problem problem;
    load_problem(&problem, inputs[_i].text);
    ck_assert_int_eq(problem.network.is_sequence, inputs[_i].is_sequence);
    ck_assert_uint_eq(problem.network.input.size, inputs[_i].size);
    ck_assert_uint_eq(problem.objective, NO_NODE);
    problem_free(&problem);
}
END_TEST

START_TEST(windows_shape_their_outputs)
{
    struct problem problem;
    load_problem(&problem, "input 3, 23, 18\n"
                           "layer a = conv(5, 3, relu, padding = 2, stride = 2)\n"
                           "layer b = conv(4, 2)\n"
                           "layer c = maxpool(2)\n"
                           "layer d = avgpool(4)\n");
    static const struct {
        enum layer_kind kind;
        struct window window;
        uint32_t extent[3];
    } want[] = {
        { LAYER_CONV, { 3, 2, 2 }, { 5, 13, 10 } },
        { LAYER_CONV, { 2, 1, 0 }, { 4, 12, 9 } },
        { LAYER_MAXPOOL, { 2, 2, 0 }, { 4, 6, 4 } },
        { LAYER_AVGPOOL, { 4, 4, 0 }, { 4, 1, 1 } },
    };
    for (size_t k = 0; k < COUNT_OF(want); k++) {
        const struct layer *layer = &problem.network.layers.items[k];
        const uint32_t *extent = want[k].extent;
        ck_assert_int_eq(layer->kind, want[k].kind);
        ck_assert_mem_eq(&layer->window, &want[k].window, sizeof layer->window);
        ck_assert_mem_eq(layer->output.extent, extent, sizeof want[k].extent);
        ck_assert_uint_eq(layer->output.size, (size_t)extent[0] * extent[1] * extent[2]);
        ck_assert_int_eq(layer->activation != NO_NODE, k == 0);
    }
    problem_free(&problem);
}
END_TEST

START_TEST(the_words_of_an_lstm_are_not_names)
{
    struct problem problem;
    load_problem(&problem, "const both = 3, true = 0\n"
                           "input steps, 4\n"
                           "layer a = lstm(both, peephole = true, direction = both)\n"
                           "layer b = lstm(5, reverse, false)\n"
                           "layer c = lstm(2)\n");
    static const struct {
        uint32_t units, output;
        enum direction direction;
    } want[] = { { 3, 6, DIRECTION_BOTH },
                 { 5, 5, DIRECTION_REVERSE },
                 { 2, 2, DIRECTION_FORWARD } };
    for (size_t k = 0; k < COUNT_OF(want); k++) {
        const struct layer *layer = &problem.network.layers.items[k];
        ck_assert_int_eq(layer->kind, LAYER_LSTM);
        ck_assert_uint_eq(layer->units, want[k].units);
        ck_assert_uint_eq(layer->output.size, want[k].output);
        ck_assert_int_eq(layer->direction, want[k].direction);
        ck_assert_int_eq(layer->has_peepholes, k == 0);
    }
    problem_free(&problem);
}
END_TEST

START_TEST(an_activation_reads_params_beside_a_loss_by_row)
{
    struct problem problem;
    load_problem(&problem, "param gain = 3, slope = 0.2\n"
                           "leak(x) = if(x > 0, x, slope*x)\n"
                           "input 2; layer a = dense(4, leak)\n"
                           "loss(y[k], t[k]) = gain*dot(y, t)\n");
    struct bindings bindings = problem_bindings(&problem, &(double){ -5 });
    double value = 0;
    ck_assert(evaluate_once(&problem.graph, problem.network.layers.items[0].activation, &bindings,
                            &value));
    ck_assert_double_eq(value, -1);
    ck_assert(problem.loss_by_row);
    problem_free(&problem);
}
END_TEST

#define INPUT "input 4\n"
#define IMAGE "input 2, 7, 5\n"
#define STEPS "input steps, 4\n"
#define NETWORK INPUT "layer a = dense(2)\n"

static const struct diagnosis errors[] = {
    { "layer a = dense(2)", "1:1", "needs an 'input' statement before it", "input 784" },
    { "layer a = dense(2)\ninput 4", "1:1", "needs an 'input' statement before it", NULL },
    { "input 4", "1:1", "the network has no layer", "layer fc" },
    { NETWORK "input 5", "3:1", "already has an input, on line 1", NULL },
    { "input 28, 28; layer a = dense(2)", "1:7", "one size, or three", "input 1, 28, 28" },
    { "input steps; layer a = dense(2)", "1:7", "one size after 'steps'", NULL },
    { "input 0; layer a = dense(2)", "1:7", "at least 1, but this is 0", NULL },
    { "input 1e4, 1e4, 1e4; layer a = dense(2)", "1:7", "input is too large", NULL },
    { "input 1, 2, 3\nlayer p = softmax()", "2:1", "images of 1 by 2 by 3", "dense layer" },
    { "input 1e6\nlayer a = dense(1e6)", "2:1", "1000000 by 1000000 weights", NULL },
    { INPUT "layer a = dense(2.5)", "2:17", "whole number", NULL },
    { INPUT "layer a = dense(inf)", "2:17", "too large", NULL },
    { INPUT "layer a = dense(n)", "2:17", "'n' is not declared", "with 'param' or 'const'" },
    { INPUT "layer a = dense(n); param n = 2", "2:17", "depends on a param", "-D" },
    { INPUT "layer a = dense()", "2:11", "needs its argument 'units'", "dense(units)" },
    { INPUT "layer a = dense(4, 2)", "2:20", "name of an activation", "the input's is known" },
    { INPUT "layer a = dense(2, relu, 1)", "2:26", "one argument more", NULL },
    { INPUT "layer a = dense(2, units = 2)", "2:20", "'units' is given twice", NULL },
    { INPUT "layer a = dense(unit = 2)", "2:17", "no argument named 'unit'", "'units'" },
    { INPUT "layer a = dense(units = 2, relu)", "2:28", "cannot follow one with a name", NULL },
    { INPUT "layer a = dense(2, relu(x))", "2:20", "name of an activation", "f(x) = ..." },
    { INPUT "layer a = dense(2, swsh)", "2:20", "no activation named 'swsh'", "'swish'?" },
    { INPUT "layer a = dense(2, softmax)", "2:20", "takes a whole row", "softmax()" },
    { INPUT "layer a = dense(2, atan2)", "2:20", "function of one number", NULL },
    { INPUT "layer a = dense(2, sum)", "2:20", "function of one number", NULL },
    { INPUT "layer a = dense(2, f); f = 1", "2:20", "'f' is a value", NULL },
    { INPUT "layer a = dense(2, f); f(x, y) = x*y", "2:20", "'f' has 2", NULL },
    { INPUT "layer a = dense(2, f); f(x) = x*y; loss(y, t) = y - t", "2:33", "'y' is not declared",
      NULL },
    { INPUT "layer a = dropout(1)", "2:19", "less than 1, but this is 1", "share" },
    { INPUT "layer a = dropout(-0.1)", "2:19", "at least 0", NULL },
    { INPUT "layer a = softmax(1)", "2:19", "one argument more", "softmax()" },
    { INPUT "layer a = Dense(2)", "2:11", "no kind of layer named 'Dense'", "'dense'?" },
    { INPUT "layer a = relu()", "2:11", "no kind of layer", "dense(10, relu)" },
    { INPUT "layer a = attention(2)", "2:11", "no kind of layer", "maxpool, avgpool, lstm" },
    { INPUT "layer a = conv(2, 1)", "2:1", "given a row of 4 features", "input 1, 28, 28" },
    { STEPS "layer a = avgpool(2)", "2:1", "given steps of 4 features", "input 1, 28, 28" },
    { IMAGE "layer a = dense(4); layer b = maxpool(1)", "2:21", "takes images", "flattens" },
    { IMAGE "layer a = conv(2)", "2:11", "needs its argument 'size'", "conv(channels, size)" },
    { IMAGE "layer a = conv(2, 8, 3)", "2:22", "name of an activation", "stride = 2" },
    { IMAGE "layer a = conv(2, 6)", "2:1", "6 by 6, but its images are only 7 by 5", "padding" },
    { IMAGE "layer a = conv(2, 8, padding = 1)", "2:1", "9 by 7 with their padding", NULL },
    { IMAGE "layer a = maxpool(6)", "2:1", "only 7 by 5", NULL },
    { IMAGE "layer a = maxpool(2, stride = 1)", "2:22", "no argument named 'stride'", NULL },
    { IMAGE "layer a = conv(2, 3, stride = 0)", "2:31", "at least 1, but this is 0", NULL },
    { IMAGE "layer a = conv(2, 3, padding = -1)", "2:32", "at least 0, but this is -1", NULL },
    { IMAGE "layer a = conv(2, 3, padding = 2e9)", "2:1", "padding of 'a' is too large", NULL },
    { IMAGE "layer a = conv(1e8, 1)", "2:1", "100000000 by 7 by 5 outputs", NULL },
    { IMAGE "layer a = conv(1e8, 5)", "2:1", "100000000 by 2 by 5 by 5 weights", NULL },
    { INPUT "layer a = lstm(2)", "2:1", "input has no steps", "input steps, 4" },
    { STEPS "layer a = lstm(1e5)", "2:1", "4 by 100000 by 100000 weights", NULL },
    { STEPS "layer a = lstm(2, direction = revers)", "2:31", "forward, reverse or both",
      "'reverse'?" },
    { STEPS "layer a = lstm(2, peephole = 1)", "2:30", "the word false or true", NULL },
    { NETWORK "layer a = dense(3)", "3:7", "already a layer named 'a', on line 2", NULL },
    { NETWORK "var w", "3:5", "cannot have a 'var'", "'param'" },
    { NETWORK "data x", "3:6", "cannot have a 'data'", "--x" },
    { NETWORK "minimize 1", "3:1", "cannot have a goal", "loss = NAME" },
    { NETWORK "loss(y, t) = a - t", "3:14", "'a' is not declared", "a layer has no value" },
    { NETWORK "loss(y) = y", "3:1", "an output and a target", NULL },
    { NETWORK "loss = focl", "3:8", "no loss named", "'focal'?" },
    { NETWORK "loss(y[k], t[k]) = y[2]", "2:1", "at least 3 outputs, but 'a' gives 2", NULL },
    { NETWORK "const w[1] = [5]; loss(y[k], t[k]) = sum(w[i]*y[i] for i in 0..k-1)", "2:1",
      "elements for 1 output, but 'a' gives 2", NULL },
    { NETWORK "const w[2] = [5, 6]; loss(y[k], t[k]) = sum(w[i - 1]*y[i] for i in 0..k-1)", "3:45",
      "w[-1] is out of range", NULL },
    { NETWORK "loss(y[2], t[2]) = y[0]", "3:1", "can be defined", "loss(y[k], t[k])" },
};

START_TEST(a_faulty_network_gets_its_error)
{
    check_error(&errors[_i], NULL);
}
END_TEST

static const struct diagnosis warnings[] = {
    { NETWORK "layer p = softmax(); loss = cross_entropy", "3:1", "takes logits", "this layer" },
    { INPUT "layer a = dense(1, sigmoid); loss = binary_cross_entropy", "2:1", "takes logits",
      "the activation" },
    { INPUT "layer a = dense(1); loss = focal", "2:1", "is always 0", "binary_focal" },
    { NETWORK "loss(y_true, y_pred) = y_true*log(y_pred)", "3:6", "the output, not the target",
      "output first" },
    { NETWORK "loss(y[k], y_hat[k]) = dot(y, y_hat)", "3:12", "the target, not the output", NULL },
};

START_TEST(a_loss_that_does_not_suit_the_output_gets_a_warning)
{
    check_warning(&warnings[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, layers_keep_their_order_names_and_shapes);
    tcase_add_loop_test(tests, an_input_is_features_an_image_or_a_sequence, 0, COUNT_OF(inputs));
    tcase_add_test(tests, windows_shape_their_outputs);
    tcase_add_test(tests, the_words_of_an_lstm_are_not_names);
    tcase_add_test(tests, an_activation_reads_params_beside_a_loss_by_row);
    tcase_add_loop_test(tests, a_faulty_network_gets_its_error, 0, COUNT_OF(errors));
    tcase_add_loop_test(tests, a_loss_that_does_not_suit_the_output_gets_a_warning, 0,
                        COUNT_OF(warnings));
}
