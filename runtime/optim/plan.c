#include "optim/plan.h"

#include "codegen/pipeline.h"
#include "optim/launch.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define SAMPLES 16
#define DEFAULT_STEPS 2000
#define AUTO_STEPS 1000
#define DEFAULT_MOMENTUM 0.9
#define DEFAULT_TOLERANCE 1e-6
#define DEFAULT_SECONDS 1.0 /* of work, at guess_speed, that the default number of starts fills */

/* As fractions of a variable's scale. */
#define AUTO_FIRST_RATE 0.03
#define AUTO_TOTAL_DECAY 1e-4
#define ADAM_RATE 0.003

/* Within these, gradients and their squares stay well inside the range of f32. */
#define SAFE_LEAST 1e-12
#define SAFE_GREATEST 1e15
/* Values and positions must differ by this much of their size for f32 to tell them apart. */
#define SAFE_CONTRAST 1e-3

/* What a few points show of the objective. */
struct survey {
    double least, greatest; /* of the finite values */
    double steepest;        /* of the finite slopes */
    double curvature;       /* the greatest seen */
};

static double curvature_along_gradient(struct search_goal *goal, double *x, const double *gradient,
                                       double *moved_gradient)
{
    const struct box *box = &goal->box;
    double reach = 0;
    for (size_t i = 0; i < box->count; i++)
        reach = fmax(reach, fabs(gradient[i]) / box->sides[i].scale);
    double distance = 0;
    for (size_t i = 0; i < box->count; i++) {
        double moved = side_clamp(&box->sides[i], x[i] - 1e-3 * gradient[i] / reach);
        distance = hypot(distance, moved - x[i]);
        x[i] = moved;
    }
    goal_gradient(goal, x, moved_gradient);
    double change = 0;
    for (size_t i = 0; i < box->count; i++)
        change = hypot(change, moved_gradient[i] - gradient[i]);
    /* Where the objective is straight, a step may go a tenth of the way across. */
    return fmax(change / distance, 10 * reach);
}

static bool take_survey(struct survey *survey, struct search_goal *goal,
                        const struct search_options *options, struct error *error)
{
    size_t n = goal->box.count;
    double *x = ALLOCATE(double, 3 * n);
    if (!x)
        return fail_memory(error);
    double *gradient = x + n;
    *survey = (struct survey){ .least = INFINITY, .greatest = -INFINITY };
    for (unsigned k = 0; k < SAMPLES; k++) {
        box_sample(&goal->box, k, x);
        for (size_t i = 0; options->initial && k % 2 && i < n; i++)
            x[i] = options->initial[options->starts * k / SAMPLES * n + i];
        double value = goal_gradient(goal, x, gradient);
        if (!isfinite(value))
            continue;
        survey->least = fmin(survey->least, value);
        survey->greatest = fmax(survey->greatest, value);
        for (size_t i = 0; i < n; i++)
            if (isfinite(gradient[i]))
                survey->steepest = fmax(survey->steepest, fabs(gradient[i]));
        double curvature = curvature_along_gradient(goal, x, gradient, gradient + n);
        if (isfinite(curvature))
            survey->curvature = fmax(survey->curvature, curvature);
    }
    free(x);
    return true;
}

static bool is_moderate(double value)
{
    return value == 0 || (fabs(value) >= SAFE_LEAST && fabs(value) <= SAFE_GREATEST);
}

static bool float_is_safe(struct search_goal *goal, const struct survey *survey)
{
    for (size_t i = 0; i < goal->box.count; i++) {
        const struct side *side = &goal->box.sides[i];
        double size = fmax(fabs(side->from), fabs(side->to));
        if (!is_moderate(side->scale) || size > SAFE_GREATEST ||
            (side->lower < side->upper && side->scale < SAFE_CONTRAST * size))
            return false;
    }
    struct error unused;
    double size = fmax(fabs(survey->least), fabs(survey->greatest));
    return is_moderate(size) && is_moderate(survey->steepest) &&
           survey->greatest - survey->least >= SAFE_CONTRAST * size &&
           problem_fits_float(goal->problem, goal->objective, &unused);
}

static bool box_fits_float(const struct box *box, struct error *error)
{
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        if (fmax(fabs(side->from), fabs(side->to)) > FLT_MAX || side->scale < FLT_MIN) {
            (void)fail_input(error, "starts in [%g, %g] are outside the range of f32", side->from,
                             side->to);
            error_hint(error, "use --precision f64");
            return false;
        }
    }
    return true;
}

static double default_rate(enum method method, const struct box *box, const struct survey *survey)
{
    if (method == METHOD_AUTO)
        return AUTO_FIRST_RATE;
    if (method != METHOD_ADAM)
        return survey->curvature > 0 ? 1 / survey->curvature : 1;
    double scale = INFINITY;
    for (size_t i = 0; i < box->count; i++)
        if (box->sides[i].lower < box->sides[i].upper)
            scale = fmin(scale, box->sides[i].scale);
    return ADAM_RATE * (isinf(scale) ? 1 : scale);
}

double guess_speed(const struct device_info *device)
{
    double lanes = device->kind == DEVICE_CPU ? device->f32_lanes : 32;
    return 1e9 * lanes * device->compute_units;
}

/* Counted in work, not seconds, so that a search can be repeated. */
static uint64_t usual_starts(const struct device_info *device, double work)
{
    bool cpu = device->kind == DEVICE_CPU;
    uint64_t starts = cpu ? 4096 : 65536;
    while (starts > (cpu ? 64U : 1024U) &&
           (double)starts * work > DEFAULT_SECONDS * guess_speed(device))
        starts /= 2;
    return starts;
}

static double or_default(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

bool plan_search(struct plan *plan, struct search_goal *goal, const struct device_info *device,
                 const struct search_options *options, struct error *error)
{
    struct survey survey;
    if (!take_survey(&survey, goal, options, error))
        return false;
    bool automatic = options->method == METHOD_AUTO;
    int32_t default_steps = automatic ? AUTO_STEPS : DEFAULT_STEPS;
    *plan = (struct plan){
        .method = options->method,
        .f64 = options->precision == PRECISION_F64,
        .starts = options->starts,
        .steps = options->steps < 0 ? default_steps : (int32_t)options->steps,
        .learning_rate =
            or_default(options->learning_rate, default_rate(options->method, &goal->box, &survey)),
        .momentum = or_default(options->momentum, DEFAULT_MOMENTUM),
        .tolerance = or_default(options->tolerance, DEFAULT_TOLERANCE),
    };
    plan->decay = automatic && plan->steps ? pow(AUTO_TOTAL_DECAY, 1.0 / plan->steps) : 1;
    plan->usual_starts = usual_starts(device, goal->work * plan->steps);
    if (!plan->starts)
        plan->starts = isnan(options->time_limit) ? plan->usual_starts : UINT64_MAX;
    if (options->precision == PRECISION_AUTO && device->has_f64)
        plan->f64 = !float_is_safe(goal, &survey) || !is_moderate(plan->learning_rate);
    return plan->f64 || (problem_fits_float(goal->problem, goal->objective, error) &&
                         box_fits_float(&goal->box, error));
}
