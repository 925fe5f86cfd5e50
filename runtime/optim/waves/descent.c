/* Sizes and fills the buffers that all waves share. */
#include "optim/waves/descent.h"

#include "optim/launch.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MAX_BUCKETS 2048
#define MAX_KEPT_REALS ((size_t)1 << 21)

#define MAX_HOST_WAVE_BYTES ((size_t)48 << 20)
#define MAX_DEVICE_WAVE_BYTES ((size_t)1 << 30)
#define WAVE_SECONDS 0.05

#define ADAM_SQUARE_BETA 0.999
#define ADAM_EPSILON 1e-8

/* A wave is large enough to fill the device and to outlast its launches, and no larger. */
static void choose_sizes(struct descent *descent)
{
    const struct device_info *device = device_describe(descent->device);
    const struct descent_program *program = &descent->program;
    const struct plan *plan = descent->plan;
    size_t n = descent->goal->box.count;
    size_t least = program->lanes * program->copies;

    size_t memory = lesser(device->shares_host_memory ? MAX_HOST_WAVE_BYTES : MAX_DEVICE_WAVE_BYTES,
                           lesser(device->max_buffer_bytes, device->memory_bytes / 4));
    size_t fitting = memory / ((program->planes * n + RECORD_COUNT + 2) * real_size(plan->f64));
    size_t filling = (size_t)device->compute_units * (program->interleaved ? 2048 : 4 * least);
    double lasting =
        WAVE_SECONDS * guess_speed(device) / (descent->goal->work * (plan->steps + 1.0));
    double wanted = fmax((double)filling * (program->interleaved ? 4 : 1), lasting);
    /* With a time limit, a wave that cannot finish would leave only half-made descents. */
    if (plan->starts == UINT64_MAX)
        wanted = fmax((double)plan->usual_starts / 16, lasting);

    size_t capacity = least;
    while (capacity < plan->starts && 2 * capacity <= fitting &&
           ((double)capacity < wanted || (capacity < MAX_BUCKETS && plan->starts != UINT64_MAX)))
        capacity *= 2;
    descent->capacity = capacity;
    descent->buckets = lesser(capacity, MAX_BUCKETS);
    while (descent->buckets > least && 2 * descent->buckets * n > MAX_KEPT_REALS)
        descent->buckets /= 2;
}

static bool is_centred(const struct box *box)
{
    for (size_t i = 0; i < box->count; i++)
        if (box->sides[i].lower != -box->sides[0].upper ||
            box->sides[i].upper != box->sides[0].upper)
            return false;
    return true;
}

static void add_operand(struct operands *operands, bool f64, double value)
{
    size_t index = operands->bytes / real_size(f64);
    if (f64)
        operands->f64[index] = value;
    else
        operands->f32[index] = (float)value;
    operands->bytes += real_size(f64);
}

static void fill_operands(struct descent *descent, double rate, double beta)
{
    bool f64 = descent->plan->f64;
    add_operand(&descent->operands, f64, beta);
    for (size_t i = 0; i < descent->program.held; i++) {
        struct side bounds = bounds_on_device(&descent->goal->box.sides[i], f64);
        add_operand(&descent->operands, f64, rate * descent->program.gradient_scales[i]);
        add_operand(&descent->operands, f64, bounds.lower);
        add_operand(&descent->operands, f64, bounds.upper);
    }
}

static bool send_settings(struct descent *descent, struct error *error)
{
    const struct plan *plan = descent->plan;
    double rate = plan->learning_rate;
    double beta = plan->momentum;
    bool adam = plan->method == METHOD_ADAM;
    double tiny = plan->f64 ? sqrt(DBL_MIN) : sqrt((double)FLT_MIN);
    const double settings[SETTING_COUNT] = {
        [SETTING_RATE] = adam ? rate : rate * (1 - beta),
        [SETTING_FIRST_RATE] = rate,
        [SETTING_FIRST_GAIN] = 1 / (1 - beta),
        [SETTING_SQUARE_BETA] = ADAM_SQUARE_BETA,
        [SETTING_EPSILON] = ADAM_EPSILON,
        [SETTING_CENTRED] = is_centred(&descent->goal->box),
        [SETTING_TOLERANCE] = plan->tolerance > 0 ? fmax(plan->tolerance, tiny) : 0,
    };
    fill_operands(descent, settings[SETTING_RATE], beta);
    return upload_reals(&descent->settings, descent->device, plan->f64, settings, SETTING_COUNT,
                        error);
}

bool descent_open(struct descent *descent, struct search_goal *goal, const struct plan *plan,
                  struct device *device, const struct search_options *options, struct error *error)
{
    *descent =
        (struct descent){ .goal = goal, .plan = plan, .device = device, .seed = options->seed };
    if (!descent_program_build(&descent->program, goal, plan, device, options->lanes, error))
        return false;
    choose_sizes(descent);
    const struct problem *problem = goal->problem;
    size_t n = goal->box.count;
    size_t size = real_size(plan->f64);
    size_t row = descent->capacity * size;
    if (descent->program.planes * n > INT32_MAX / descent->capacity)
        return fail_input(error, "%zu variables are too many to search over", n);

    /* Clearing makes a driver find the memory now. An empty wave makes it load the kernels. */
    return create_cleared(&descent->state, device, descent->program.planes * n * row, error) &&
           create_cleared(&descent->records, device, RECORD_COUNT * row, error) &&
           create_cleared(&descent->tags, device, 2 * row, error) &&
           create_cleared(&descent->kept, device, 2 * (n + 2) * descent->buckets * size, error) &&
           create_cleared(&descent->counts, device,
                          COUNT_COUNT * descent->buckets * sizeof(int64_t), error) &&
           upload_params(&descent->params, device, plan->f64, problem, error) &&
           upload_box(&descent->box, device, plan->f64, &goal->box, error) &&
           send_settings(descent, error) && wave_begin(descent, 0, 0, NULL, error) &&
           wave_descend(descent, 0, 0, error) && wave_end(descent, error) &&
           device_finish(device, error);
}

void descent_close(struct descent *descent)
{
    struct buffer *buffers[] = {
        descent->state, descent->records,  descent->tags, descent->params,
        descent->box,   descent->settings, descent->kept, descent->counts
    };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    program_free(descent->program.program);
}
