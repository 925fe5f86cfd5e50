#include "optim/waves/descent_plan.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_BUCKETS 2048
#define MAX_KEPT_REALS ((size_t)1 << 21)

#define MAX_HOST_WAVE_BYTES ((size_t)48 << 20)
#define MAX_DEVICE_WAVE_BYTES ((size_t)1 << 30)
#define WAVE_SECONDS 0.05

#define ADAM_SQUARE_BETA 0.999
#define ADAM_EPSILON 1e-8

/* A wave is large enough to fill the device and to outlast its launches, and no larger. */
static void choose_sizes(struct descent_shape *shape, const struct device_info *device, size_t n)
{
    const struct plan *plan = &shape->plan;
    size_t least = shape->lanes * shape->copies;

    size_t memory = lesser(device->shares_host_memory ? MAX_HOST_WAVE_BYTES : MAX_DEVICE_WAVE_BYTES,
                           lesser(device->max_buffer_bytes, device->memory_bytes / 4));
    size_t fitting = memory / ((shape->planes * n + RECORD_COUNT + 2) * real_size(plan->f64));
    size_t filling = (size_t)device->compute_units * (shape->interleaved ? 2048 : 4 * least);
    double lasting = WAVE_SECONDS * guess_speed(device) / (shape->work * (plan->steps + 1.0));
    double wanted = fmax((double)filling * (shape->interleaved ? 4 : 1), lasting);
    /* With a time limit, a wave that cannot finish would leave only half-made descents. */
    if (plan->starts == UINT64_MAX)
        wanted = fmax((double)plan->usual_starts / 16, lasting);

    size_t capacity = least;
    while (capacity < plan->starts && 2 * capacity <= fitting &&
           ((double)capacity < wanted || (capacity < MAX_BUCKETS && plan->starts != UINT64_MAX)))
        capacity *= 2;
    shape->capacity = capacity;
    shape->buckets = lesser(capacity, MAX_BUCKETS);
    while (shape->buckets > least && 2 * shape->buckets * n > MAX_KEPT_REALS)
        shape->buckets /= 2;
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

static void fill_operands(struct descent_shape *shape, const struct box *box, double rate,
                          double beta)
{
    bool f64 = shape->plan.f64;
    add_operand(&shape->operands, f64, beta);
    for (size_t i = 0; i < shape->held; i++) {
        struct side bounds = bounds_on_device(&box->sides[i], f64);
        add_operand(&shape->operands, f64, rate * shape->gradient_scales[i]);
        add_operand(&shape->operands, f64, bounds.lower);
        add_operand(&shape->operands, f64, bounds.upper);
    }
}

static void fill_settings(struct descent_plan *out, const struct box *box)
{
    const struct plan *plan = &out->shape.plan;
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
        [SETTING_CENTRED] = is_centred(box),
        [SETTING_TOLERANCE] = plan->tolerance > 0 ? fmax(plan->tolerance, tiny) : 0,
    };
    memcpy(out->settings, settings, sizeof settings);
    fill_operands(&out->shape, box, settings[SETTING_RATE], beta);
}

bool plan_descent(struct descent_plan *out, struct search_goal *goal, const struct plan *plan,
                  const struct device *device, const struct search_options *options,
                  struct error *error)
{
    *out = (struct descent_plan){ .shape = { *plan, options->seed, goal->work } };
    struct descent_shape *shape = &out->shape;
    size_t n = goal->box.count;
    if (!write_descent_program(&out->source, shape, goal, device, options->lanes, error))
        return false;
    choose_sizes(shape, device_describe(device), n);
    fill_settings(out, &goal->box);
    out->kit = (struct kit){ text_string(&out->source),
                             plan->f64,
                             inputs_of(goal->problem),
                             goal->box,
                             out->settings,
                             SETTING_COUNT };
    return shape->planes * n <= INT32_MAX / shape->capacity ||
           fail_input(error, "%zu variables are too many to search over", n);
}
