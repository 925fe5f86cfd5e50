#include "optim/plan.h"

#include "codegen/pipeline.h"
#include "launch/launch.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define DEFAULT_STEPS 2000
#define DEFAULT_MOMENTUM 0.9
#define DEFAULT_TOLERANCE 1e-6
#define DEFAULT_SECONDS 1.0 /* of work, at guess_speed, that the default number of starts fills */

#define ADAM_RATE 0.003 /* of a variable's scale */

/* Beyond these a step of Levenberg-Marquardt costs too much for `auto`, or to store at all. */
#define AUTO_NORMAL_WORK 4e6
#define MAX_JACOBIAN_SIZE 1e6

/* Within these, gradients and their squares stay well inside the range of f32. */
#define SAFE_LEAST 1e-12
#define SAFE_GREATEST 1e15
/* Values and positions must differ by this much of their size for f32 to tell them apart. */
#define SAFE_CONTRAST 1e-3

static bool is_moderate(double value)
{
    return value == 0 || (fabs(value) >= SAFE_LEAST && fabs(value) <= SAFE_GREATEST);
}

static bool has_moderate_box(const struct box *box)
{
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double size = fmax(fabs(side->from), fabs(side->to));
        if (!is_moderate(side->scale) || size > SAFE_GREATEST ||
            (side->lower < side->upper && side->scale < SAFE_CONTRAST * size))
            return false;
    }
    return true;
}

/* A line search copes with a few huge values, and fixed steps do not. Penalties and normal
 * equations use up half of the digits, as do sums over data, and a root that f32 hides would leave
 * no sign of itself. */
static bool float_is_safe(const struct plan *plan, struct search_goal *goal)
{
    const struct survey *survey = &plan->survey;
    double size = fmax(fabs(survey->least), fabs(survey->greatest));
    bool suits = is_second_order(plan->method)
                     ? goal->relations.size == 0 && is_moderate(survey->middle) &&
                           survey->spread > 0 &&
                           survey->spread >= SAFE_CONTRAST * fabs(survey->middle)
                     : is_moderate(size) && is_moderate(survey->steepest) &&
                           is_moderate(plan->learning_rate) &&
                           survey->greatest - survey->least >= SAFE_CONTRAST * size;
    struct error unused;
    return suits && !goal->problem->rows && has_moderate_box(&goal->box) &&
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

static bool choose_method(enum method *method, const struct search_goal *goal, struct error *error)
{
    double n = (double)goal->box.count;
    double jacobian_size = n * fmax(n, goal->relations.size);
    if (*method == METHOD_AUTO)
        *method = goal->solve && n * jacobian_size <= AUTO_NORMAL_WORK &&
                          jacobian_size <= MAX_JACOBIAN_SIZE
                      ? METHOD_LM
                      : METHOD_BFGS;
    if (*method == METHOD_LM && !goal->solve)
        (void)fail_input(error,
                         "the method lm is for equations, and this is a function to minimize");
    else if (*method == METHOD_LM && jacobian_size > MAX_JACOBIAN_SIZE)
        (void)fail_input(error, "%u equations in %zu variables are too many for the method lm",
                         goal->relations.size, goal->box.count);
    else if (goal->penalty_count && !is_second_order(*method))
        (void)fail_at(error, goal->problem->constraints.items[0].span,
                      "momentum, nesterov and adam keep to bounds, but not to constraints");
    else
        return true;
    error_hint(error, "use --method bfgs, or leave out --method");
    return false;
}

static void plan_first_order(struct plan *plan, const struct search_goal *goal,
                             const struct device_info *device, const struct search_options *options)
{
    plan->starts = options->starts;
    plan->steps = options->steps < 0 ? DEFAULT_STEPS : (int32_t)options->steps;
    plan->learning_rate =
        or_default(options->learning_rate, default_rate(plan->method, &goal->box, &plan->survey));
    plan->momentum = or_default(options->momentum, DEFAULT_MOMENTUM);
    plan->tolerance = or_default(options->tolerance, DEFAULT_TOLERANCE);
    plan->usual_starts = usual_starts(device, goal->work * plan->steps);
    if (!plan->starts)
        plan->starts = isnan(options->time_limit) ? plan->usual_starts : UINT64_MAX;
}

bool plan_search(struct plan *plan, struct search_goal *goal, const struct device_info *device,
                 const struct search_options *options, struct error *error)
{
    *plan = (struct plan){ .method = options->method, .f64 = options->precision == PRECISION_F64 };
    if (!choose_method(&plan->method, goal, error) ||
        !take_survey(&plan->survey, goal, options, error))
        return false;
    if (!is_second_order(plan->method))
        plan_first_order(plan, goal, device, options);
    if (options->precision == PRECISION_AUTO && device->has_f64)
        plan->f64 = !float_is_safe(plan, goal);
    return plan->f64 || (problem_fits_float(goal->problem, goal->objective, error) &&
                         box_fits_float(&goal->box, error));
}
