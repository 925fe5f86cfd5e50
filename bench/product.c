/* Usage: bench_product DEVICE MATH N...
 * Times the product of two n by n matrices that are on the device, as the forward pass of one dense
 * layer. That includes the change from rows to the kernels' own layout, and back. */
#include "ir/lower/lower.h"
#include "nn/running.h"
#include "support/clock.h"
#include "support/scramble.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRIALS 3
#define TRIAL_SECONDS 0.1

static bool time_product(struct engine *engine, const struct resident *data, size_t n,
                         double *seconds, struct error *error)
{
    *seconds = INFINITY;
    size_t repeats = 1;
    for (int trial = 0; trial < TRIALS;) {
        double start = clock_seconds();
        for (size_t i = 0; i < repeats; i++)
            if (!queue_forward(engine, data, 0, n, error))
                return false;
        if (!device_finish(engine->device, error))
            return false;
        double taken = clock_seconds() - start;
        *seconds = fmin(*seconds, taken / (double)repeats);
        if (taken < TRIAL_SECONDS)
            repeats *= 4;
        else
            trial++;
    }
    return true;
}

/* The layer's weights are its input, so element (i, j) must be the dot product of those rows. */
static bool check_product(struct engine *engine, const float *matrix, size_t n, struct error *error)
{
    for (size_t i = 0, j = n - 1; i < n; i += n / 7 + 1, j = (j + n / 3) % n) {
        double found = 0;
        double expected = 0;
        if (!buffer_read_reals(engine->outputs, false, i * n + j, 1, &found, error))
            return false;
        for (size_t k = 0; k < n; k++)
            expected += (double)matrix[i * n + k] * matrix[j * n + k];
        if (!(fabs(found - expected) < 0.05 * sqrt((double)n)))
            return fail_system(error, "the product is wrong: %g, not %g", found, expected);
    }
    return true;
}

static bool measure(struct device *device, enum math_mode math, size_t n, double *seconds,
                    struct error *error)
{
    char text[96];
    (void)snprintf(text, sizeof text, "input %zu\nlayer product = dense(%zu)", n, n);
    float *matrix = ALLOCATE(float, n *n);
    if (!matrix)
        return fail_memory(error);
    for (size_t i = 0; i < n * n; i++)
        matrix[i] = (float)scrambled_jitter(i);
    struct tensor tensor = { ELEMENT_F32, 2, { n, n }, n * n, matrix };
    struct examples examples = { &tensor, .x_scale = 1, .samples = n, .steps = 1 };
    struct source source = { 0 };
    struct problem problem = { 0 };
    struct engine_request request = { &problem, .math = math, .batch_rows = n };
    struct engine *engine = NULL;
    struct resident *data = NULL;
    bool ok =
        source_decode(&source, "product", text, strlen(text), error) &&
        problem_from_source(&problem, &source, NULL, 0, error) &&
        engine_create(&engine, device, &request, error) &&
        engine_reserve_outputs(engine, n, error) && engine_write(engine, 0, 0, 0, &tensor, error) &&
        resident_create(&data, engine, &examples, error) &&
        time_product(engine, data, n, seconds, error) && check_product(engine, matrix, n, error);
    resident_free(data);
    engine_free(engine);
    problem_free(&problem);
    source_free(&source);
    free(matrix);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        (void)fputs("usage: bench_product cpu|gpu f32|tf32|bf16 N...\n", stderr);
        return 2;
    }
    enum math_mode math = strcmp(argv[2], "tf32") == 0   ? MATH_TF32
                          : strcmp(argv[2], "bf16") == 0 ? MATH_BF16
                                                         : MATH_F32;
    (void)setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    struct error error = { 0 };
    struct device *device = NULL;
    bool ok = device_open(&device, argv[1], &error);
    if (ok)
        printf("{\"device\": \"%s\", \"seconds\": [", device_describe(device)->name);
    for (int i = 3; ok && i < argc; i++) {
        double seconds = 0;
        ok = measure(device, math, strtoul(argv[i], NULL, 10), &seconds, &error);
        printf("%g%s", seconds, i + 1 < argc ? ", " : "]}\n");
    }
    if (!ok)
        (void)fprintf(stderr, "bench_product: %s\n", error.message);
    device_close(device);
    return ok ? 0 : 1;
}
