#include "library.h"

#include "scree/scree.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_BROKEN_PROMISE = 70, TENSORS = 6 };

struct use {
    scree_status status;
    scree_error *error;
    bool has_broken_promise;
    scree_options *options;
    scree_device *device;
    scree_problem *problem;
    scree_evaluator *evaluator;
    scree_result *result;
    scree_model *model;
    scree_predictor *predictor;
    scree_curvature *curvature;
    scree_training *training;
    scree_tensor *tensors[TENSORS];
};

/* Calls a function whose last argument is the error, and is true if it succeeds. */
#define CALL(function, ...) ((use->status = function(__VA_ARGS__, &use->error)) == SCREE_OK)

static bool print_numbers(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%.17g%c", numbers[i], i + 1 < count ? ' ' : '\n');
    return true;
}

static uint64_t hash_of(const scree_tensor *tensor)
{
    const scree_tensor_info *info = scree_tensor_describe(tensor);
    const unsigned char *bytes = scree_tensor_data(tensor);
    uint64_t hash = info->rank;
    for (size_t i = 0; i < info->count * info->element_bytes; i++)
        hash = hash * 257 + bytes[i];
    return hash;
}

static bool print_tensor(const scree_tensor *tensor)
{
    return printf("%llx\n", (unsigned long long)hash_of(tensor)) > 0;
}

static bool evaluate(struct use *use)
{
    double x[] = { 1, 2 };
    double found[1 + 2 + 4];
    return CALL(scree_evaluator_run, found, found + 1, found + 3, use->evaluator, x, 1, NULL) &&
           print_numbers(found, COUNT_OF(found));
}

/* A call that fails must leave its handles fit for the next. */
static bool twice_if_need_be(struct use *use, bool (*step)(struct use *))
{
    if (step(use))
        return true;
    scree_error_free(use->error);
    use->error = NULL;
    return step(use);
}

static bool use_evaluator(struct use *use, const char *precision)
{
    return CALL(scree_problem_read, &use->problem, "himmelblau.expr", NULL) &&
           CALL(scree_device_open, &use->device, NULL) &&
           CALL(scree_options_set, use->options, "hessian", "true") &&
           CALL(scree_options_set, use->options, "precision", precision) &&
           CALL(scree_evaluator_create, &use->evaluator, use->problem, use->device, use->options) &&
           twice_if_need_be(use, evaluate) && twice_if_need_be(use, evaluate);
}

static bool evaluate_on_host(struct use *use)
{
    return use_evaluator(use, "auto");
}

static bool evaluate_on_device(struct use *use)
{
    return use_evaluator(use, "f64");
}

static bool set_variables(struct use *use)
{
    const double lower = 10, upper = 80, guess = 30;
    if (!CALL(scree_problem_read, &use->problem, "projectile.expr", NULL) ||
        !CALL(scree_problem_set_param, use->problem, "speed", 20))
        return false;
    bool ok = CALL(scree_problem_set_variables, use->problem, &lower, &upper, &guess);
    use->has_broken_promise = scree_problem_lower_bounds(use->problem)[0] != (ok ? lower : 0);
    return ok && print_numbers(scree_problem_guesses(use->problem), 1) &&
           print_numbers(scree_problem_param_values(use->problem), 2);
}

static bool fit(struct use *use)
{
    return CALL(scree_fit, &use->result, use->problem, use->device, NULL) &&
           print_numbers(scree_result_table(use->result), (size_t)2 * (3 + 3 + 2));
}

static bool fit_groups(struct use *use)
{
    static const double t[] = { 0, 5, 10, 20, 40, 0, 5, 10, 20, 40 };
    static const double temperature[] = { 90, 74, 63, 46, 29, 80, 61, 47, 33, 23 };
    static const char *const names[] = { "mug", "cup" };
    static const size_t lengths[] = { 5, 5 };
    return CALL(scree_problem_read, &use->problem, "cooling.expr", NULL) &&
           CALL(scree_problem_set_data, use->problem, "t", t, 0, COUNT_OF(t)) &&
           CALL(scree_problem_set_data, use->problem, "temperature", temperature, 0, COUNT_OF(t)) &&
           CALL(scree_problem_set_groups, use->problem, names, lengths, COUNT_OF(names)) &&
           CALL(scree_device_open, &use->device, NULL) && twice_if_need_be(use, fit);
}

static bool write_tensors(struct use *use)
{
    static const float numbers[] = { 1, 2.5F, -3, 4, 5, 6 };
    scree_tensor **tensors = use->tensors;
    return CALL(scree_tensor_wrap, &tensors[0], SCREE_F32, 1, (size_t[]){ 6 }, numbers) &&
           CALL(scree_tensor_convert, &tensors[1], tensors[0], SCREE_F16) &&
           CALL(scree_tensor_reshape, tensors[1], 2, (size_t[]){ 2, 3 }) &&
           CALL(scree_tensor_create, &tensors[2], SCREE_I32, 0, NULL) &&
           CALL(scree_tensor_write, tensors[1], "out.npy", NULL) &&
           CALL(scree_tensor_write, tensors[1], "out.csv", NULL) &&
           CALL(scree_tensor_write, tensors[2], "out.safetensors", NULL);
}

static bool set_weights(struct use *use)
{
    scree_tensor **tensors = use->tensors;
    if (!CALL(scree_model_read, &use->model, "net.expr", NULL) ||
        !CALL(scree_model_get_weight, &tensors[0], use->model, "fc1.bias") ||
        !CALL(scree_tensor_create, &tensors[1], SCREE_F64, 1, (size_t[]){ 12 }))
        return false;
    if (CALL(scree_model_set_weight, use->model, "fc1.bias", tensors[1]))
        return CALL(scree_model_write, use->model, "model", NULL);
    if (scree_model_get_weight(&tensors[2], use->model, "fc1.bias", NULL) == SCREE_OK)
        use->has_broken_promise = hash_of(tensors[2]) != hash_of(tensors[0]);
    return false;
}

static bool open_network(struct use *use)
{
    return CALL(scree_model_read, &use->model, "net.expr", NULL) &&
           CALL(scree_device_open, &use->device, NULL) &&
           CALL(scree_tensor_read, &use->tensors[0], "x.npy", NULL, NULL) &&
           CALL(scree_tensor_read, &use->tensors[1], "y.npy", NULL, NULL);
}

static bool predict(struct use *use)
{
    return CALL(scree_predict, &use->tensors[2], use->predictor, use->tensors[0], NULL) &&
           print_tensor(use->tensors[2]);
}

static bool train_and_predict(struct use *use)
{
    scree_tensor **tensors = use->tensors;
    return open_network(use) && CALL(scree_options_set, use->options, "epochs", "1") &&
           CALL(scree_options_set, use->options, "batch", "16") &&
           CALL(scree_train, &use->training, use->model, use->device, tensors[0], tensors[1], NULL,
                NULL, use->options) &&
           CALL(scree_predictor_create, &use->predictor, use->model, use->device, NULL) &&
           twice_if_need_be(use, predict);
}

static bool multiply(struct use *use)
{
    return CALL(scree_curvature_multiply, &use->tensors[3], use->curvature, use->tensors[2],
                NULL) &&
           print_tensor(use->tensors[3]);
}

static bool multiply_by_curvature(struct use *use)
{
    scree_tensor **tensors = use->tensors;
    if (!open_network(use))
        return false;
    size_t count = scree_model_describe(use->model)->weight_count;
    if (!CALL(scree_tensor_create, &tensors[2], SCREE_F32, 1, &count))
        return false;
    ((float *)scree_tensor_writable_data(tensors[2]))[0] = 1;
    return CALL(scree_curvature_create, &use->curvature, use->model, use->device, tensors[0],
                tensors[1], NULL) &&
           twice_if_need_be(use, multiply);
}

static void free_handles(struct use *use)
{
    scree_curvature_free(use->curvature);
    scree_predictor_free(use->predictor);
    scree_training_free(use->training);
    scree_evaluator_free(use->evaluator);
    scree_result_free(use->result);
    for (int i = 0; i < TENSORS; i++)
        scree_tensor_free(use->tensors[i]);
    scree_model_free(use->model);
    scree_problem_free(use->problem);
    scree_device_free(use->device);
    scree_options_free(use->options);
    scree_error_free(use->error);
}

int use_library(const char *name)
{
    static const struct {
        const char *name;
        bool (*run)(struct use *);
    } uses[] = {
        { "evaluate_on_host", evaluate_on_host },
        { "evaluate_on_device", evaluate_on_device },
        { "set_variables", set_variables },
        { "fit_groups", fit_groups },
        { "write_tensors", write_tensors },
        { "set_weights", set_weights },
        { "train_and_predict", train_and_predict },
        { "multiply_by_curvature", multiply_by_curvature },
    };
    size_t i = 0;
    while (strcmp(uses[i].name, name) != 0)
        if (++i == COUNT_OF(uses))
            abort();

    struct use *use = &(struct use){ 0 };
    if (!CALL(scree_options_create, &use->options) || !uses[i].run(use))
        (void)fputs(scree_error_report(use->error), stderr);
    free_handles(use);
    if (use->has_broken_promise)
        return EXIT_BROKEN_PROMISE;
    return use->status == SCREE_OK ? 0 : use->status == SCREE_BAD_INPUT ? 2 : 3;
}
