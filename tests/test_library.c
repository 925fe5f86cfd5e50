/* The standard library's values and derivatives, against formulas in long double. */
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <math.h>

#define PI 3.14159265358979323846264338327950288L
#define MAX_CLASSES 10000

struct sloped {
    long double value, slope;
};

static long double logistic(long double x)
{
    return 1 / (1 + expl(-x));
}

static long double minus_log_logistic(long double x)
{
    return x < -1000 ? -x : log1pl(expl(-x));
}

static long double sign_of(long double x)
{
    return (x > 0) - (x < 0);
}

static struct sloped sigmoid_at(long double x)
{
    return (struct sloped){ logistic(x), logistic(x) * logistic(-x) };
}

static struct sloped tanh_at(long double x)
{
    return (struct sloped){ tanhl(x), 1 / (coshl(x) * coshl(x)) };
}

static struct sloped relu_at(long double x)
{
    return x > 0 ? (struct sloped){ x, 1 } : (struct sloped){ 0, 0 };
}

static struct sloped leaky_relu_at(long double x)
{
    return x > 0 ? (struct sloped){ x, 1 } : (struct sloped){ x / 100, 0.01L };
}

static struct sloped gelu_at(long double x)
{
    long double below = erfcl(-x / sqrtl(2)) / 2;
    return (struct sloped){ x * below, below + x * expl(-x * x / 2) / sqrtl(2 * PI) };
}

static struct sloped swish_at(long double x)
{
    return (struct sloped){ x * logistic(x), logistic(x) * (1 + x * logistic(-x)) };
}

static struct sloped euclidean_at(long double y, long double t)
{
    return (struct sloped){ (y - t) * (y - t) / 2, y - t };
}

static struct sloped mse_at(long double y, long double t)
{
    return (struct sloped){ (y - t) * (y - t), 2 * (y - t) };
}

static struct sloped mae_at(long double y, long double t)
{
    return (struct sloped){ fabsl(y - t), sign_of(y - t) };
}

static struct sloped huber_at(long double y, long double t)
{
    long double clipped = fmaxl(-1, fminl(1, y - t));
    return (struct sloped){ clipped * (y - t - clipped / 2), clipped };
}

static struct sloped log_cosh_at(long double y, long double t)
{
    long double half = sinhl((y - t) / 2);
    long double value = fabsl(y - t) > 1000 ? fabsl(y - t) - logl(2) : log1pl(2 * half * half);
    return (struct sloped){ value, tanhl(y - t) };
}

static struct sloped binary_cross_entropy_at(long double y, long double t)
{
    return (struct sloped){ t * minus_log_logistic(y) + (1 - t) * minus_log_logistic(-y),
                            (1 - t) * logistic(y) - t * logistic(-y) };
}

static struct sloped binary_focal_at(long double y, long double t)
{
    long double p = logistic(y);
    long double q = logistic(-y);
    long double if_one = minus_log_logistic(y);
    long double if_zero = minus_log_logistic(-y);
    return (struct sloped){ t * q * q * if_one + (1 - t) * p * p * if_zero,
                            (1 - t) * p * p * (2 * q * if_zero + p) -
                                t * q * q * (2 * p * if_one + q) };
}

static const double points[] = { -1e8, -30,  -6,  -1.001, -1,    -0.3, -1e-9, 0,
                                 1e-9, 0.45, 0.9, 1,      1.001, 2.5,  30,    1e8 };

static void check_close(const char *name, double at, double got, long double want, double slack)
{
    ck_assert_msg(fabsl(got - want) <= 1e-12 * fabsl(want) + slack,
                  "%s at %g: got %.17g, want %.17Lg", name, at, got, want);
}

static double evaluate_at(struct problem *problem, node_id function, node_id input, const double *y,
                          const double *t, int columns, double *gradient)
{
    node_id outputs[] = { function, derive_gradient(&problem->graph, function, input) };
    struct evaluator *evaluator = evaluator_create(&problem->graph, outputs, 2);
    ck_assert_ptr_nonnull(evaluator);
    struct bindings bindings = { .input = { [INPUT_VARIABLES] = y, [INPUT_TARGETS] = t },
                                 .symbol = { [SYMBOL_COLUMNS] = columns } };
    double value = 0;
    evaluator_run(evaluator, &bindings, (double *[]){ &value, gradient });
    evaluator_free(evaluator);
    return value;
}

static double loss_at(struct problem *problem, const double *y, const double *t, int columns,
                      double *gradient)
{
    return evaluate_at(problem, problem->objective, problem->input, y, t, columns, gradient);
}

static const struct {
    const char *text;
    struct sloped (*at)(long double x);
} activations[] = {
    { "input 1; layer a = dense(1, sigmoid)", sigmoid_at },
    { "input 1; layer a = dense(1, tanh)", tanh_at },
    { "input 1; layer a = dense(1, relu)", relu_at },
    { "input 1; layer a = dense(1, leaky_relu)", leaky_relu_at },
    { "input 1; layer a = dense(1, gelu)", gelu_at },
    { "input 1; layer a = dense(1, swish)", swish_at },
    { "f(x) = identity(swish(x)); input 1; layer a = dense(1, f)", swish_at },
    /* An entry keeps its meaning, whatever the file declares. */
    { "sigmoid(x) = 2x; input 1; layer a = dense(1, swish)", swish_at },
    { "gelu(x) = tanh(x); input 1; layer a = dense(1, gelu)", tanh_at },
};

START_TEST(an_activation_has_its_value_and_slope)
{
    struct problem problem;
    load_problem(&problem, activations[_i].text);
    node_id input = node_input(&problem.graph, INPUT_VARIABLES, 1);
    for (const double *x = points; x < points + COUNT_OF(points); x++) {
        double slope = 0;
        double value = evaluate_at(&problem, problem.network.layers.items[0].activation, input, x,
                                   NULL, 1, &slope);
        struct sloped want = activations[_i].at(*x);
        check_close(activations[_i].text, *x, value, want.value, 0);
        check_close(activations[_i].text, *x, slope, want.slope, 2e-16);
    }
    problem_free(&problem);
}
END_TEST

static const struct {
    const char *text;
    struct sloped (*at)(long double y, long double t);
} element_losses[] = {
    { "loss = euclidean", euclidean_at },
    { "loss = mse", mse_at },
    { "loss = mae", mae_at },
    { "loss = huber", huber_at },
    { "loss = log_cosh", log_cosh_at },
    { "loss = binary_cross_entropy", binary_cross_entropy_at },
    { "loss = binary_focal", binary_focal_at },
};

START_TEST(a_loss_by_element_has_its_value_and_slope)
{
    static const double targets[] = { 0, 0.25, 1 };
    struct problem problem;
    load_problem(&problem, element_losses[_i].text);
    ck_assert(!problem.loss_by_row);
    double slope = 0;
    for (const double *y = points; y < points + COUNT_OF(points); y++) {
        for (const double *t = targets; t < targets + COUNT_OF(targets); t++) {
            struct sloped want = element_losses[_i].at(*y, *t);
            check_close(element_losses[_i].text, *y, loss_at(&problem, y, t, 1, &slope), want.value,
                        0);
            check_close(element_losses[_i].text, *y, slope, want.slope, 2e-16);
        }
    }
    ck_assert(isnan(loss_at(&problem, &(double){ 1 }, &(double){ NAN }, 1, &slope)));
    ck_assert(isnan(loss_at(&problem, &(double){ NAN }, &(double){ 1 }, 1, &slope)));
    problem_free(&problem);
}
END_TEST

/* Each as a function of a class's surprise, -log p. */
static struct sloped cross_entropy_term(long double surprise)
{
    return (struct sloped){ surprise, 1 };
}

static struct sloped focal_term(long double surprise)
{
    long double miss = -expm1l(-surprise);
    return (struct sloped){ miss * miss * surprise,
                            miss * (miss + 2 * expl(-surprise) * surprise) };
}

static const struct row_loss {
    const char *text;
    struct sloped (*term)(long double surprise);
} row_losses[] = { { "loss = cross_entropy", cross_entropy_term }, { "loss = focal", focal_term } };

static void check_row(const struct row_loss *loss, const double *y, const double *t, int classes)
{
    static double gradient[MAX_CLASSES];
    static long double pull[MAX_CLASSES];
    long double top = -INFINITY;
    long double mass = 0;
    long double value = 0;
    long double all_pull = 0;
    for (int i = 0; i < classes; i++)
        top = fmaxl(top, y[i]);
    for (int i = 0; i < classes; i++)
        mass += expl(y[i] - top);
    for (int i = 0; i < classes; i++) {
        struct sloped term = t[i] == 0 ? (struct sloped){ 0 } : loss->term(top - y[i] + logl(mass));
        value += t[i] * term.value;
        pull[i] = t[i] * term.slope;
        all_pull += pull[i];
    }
    struct problem problem;
    load_problem(&problem, loss->text);
    check_close(loss->text, y[0], loss_at(&problem, y, t, classes, gradient), value, 0);
    for (int i = 0; i < classes; i++)
        check_close(loss->text, y[i], gradient[i], all_pull * expl(y[i] - top) / mass - pull[i],
                    1e-15);
    problem_free(&problem);
}

START_TEST(a_loss_by_row_has_its_value_and_gradient)
{
    static const double logits[][3] = {
        { 0.3, -1.2, 2 },      { 1e8, -1e8, 0 },           { -1e8, 1e8, 1e8 },
        { 1e8, 1e8 + 1, 1e8 }, { -1e8, -1e8, -1e8 + 0.5 },
    };
    static const double targets[][3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0.2, 0.5, 0.6 }, { 0, 0, 0 } };
    for (size_t y = 0; y < COUNT_OF(logits); y++) {
        for (size_t t = 0; t < COUNT_OF(targets); t++)
            check_row(&row_losses[_i], logits[y], targets[t], 3);
    }
    check_row(&row_losses[_i], (double[]){ 1, -INFINITY, 2 }, targets[0], 3);

    struct problem problem;
    load_problem(&problem, row_losses[_i].text);
    ck_assert(isnan(loss_at(&problem, logits[0], (double[]){ 1, NAN, 0 }, 3, (double[3]){ 0 })));
    problem_free(&problem);
}
END_TEST

START_TEST(a_loss_by_row_takes_work_in_proportion_to_its_classes)
{
    static double y[MAX_CLASSES];
    static double t[MAX_CLASSES];
    for (int i = 0; i < MAX_CLASSES; i++) {
        y[i] = 5 * sin(i);
        t[i] = (i % 3) / (double)MAX_CLASSES;
    }
    check_row(&row_losses[_i], y, t, MAX_CLASSES);

    struct problem problem;
    load_problem(&problem, row_losses[_i].text);
    struct graph *graph = &problem.graph;
    node_id both[] = { problem.objective,
                       derive_gradient(graph, problem.objective, problem.input) };
    graph->data_rows = MAX_CLASSES; /* the estimate's length for every loop of unknown length */
    ck_assert_double_gt(estimate_work(graph, both, 2), MAX_CLASSES);
    ck_assert_double_lt(estimate_work(graph, both, 2), 500 * MAX_CLASSES);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_activation_has_its_value_and_slope, 0, COUNT_OF(activations));
    tcase_add_loop_test(tests, a_loss_by_element_has_its_value_and_slope, 0,
                        COUNT_OF(element_losses));
    tcase_add_loop_test(tests, a_loss_by_row_has_its_value_and_gradient, 0, COUNT_OF(row_losses));
    tcase_add_loop_test(tests, a_loss_by_row_takes_work_in_proportion_to_its_classes, 0,
                        COUNT_OF(row_losses));
}
