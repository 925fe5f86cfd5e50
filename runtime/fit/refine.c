#include "fit/refine.h"

#include "optim/launch.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_ROWS 256
#define LEAST_GAIN 1e-22  /* of the sum of squares, from a full step */
#define GOOD_ENOUGH 1e-11 /* the same, where the steps run out */
#define HEADING_THERE 1e-5

bool refiner_make(struct refiner *refiner, const struct model *model, const struct dataset *data)
{
    *refiner = (struct refiner){ .model = model,
                                 .data = data,
                                 .point = ALLOCATE(double, model->n),
                                 .block = allocate(BLOCK_ROWS, model->columns * sizeof(double)) };
    return refiner->point && refiner->block && row_evaluator_make(&refiner->rows, model) &&
           linear_make(&refiner->here, model->n) && linear_make(&refiner->trial, model->n) &&
           spectrum_make(&refiner->spectrum, model->n);
}

void refiner_free(struct refiner *refiner)
{
    row_evaluator_free(&refiner->rows);
    linear_free(&refiner->here);
    linear_free(&refiner->trial);
    spectrum_free(&refiner->spectrum);
    free(refiner->point);
    free(refiner->block);
}

static void add_rows_on_host(struct refiner *refiner, size_t set, const double *x,
                             struct linear_model *linear)
{
    const struct model *model = refiner->model;
    size_t length = dataset_rows(refiner->data, set);
    for (size_t first = 0; first < length; first += BLOCK_ROWS) {
        size_t count = dataset_gather(refiner->data, set, first, lesser(BLOCK_ROWS, length - first),
                                      refiner->block);
        linear->rows += (double)count;
        for (size_t r = 0; r < count; r++) {
            const double *terms =
                evaluate_row(&refiner->rows, x, refiner->block + r * model->columns);
            for (size_t k = 0; k < model->fits; k++, terms += term_width(model)) {
                linear_add_row(linear, terms);
                linear->size += terms[model->n + TERM_MEASURED] * terms[model->n + TERM_MEASURED];
                linear->terms += terms[model->n + TERM_COUNTS];
            }
        }
    }
}

/* The value is NaN where it or a slope is not finite. */
static bool linearise(struct refiner *refiner, size_t set, const double *x,
                      struct linear_model *linear, double *value, struct error *error)
{
    linear_clear(linear);
    refiner->evaluations++;
    if (!refiner->long_set)
        add_rows_on_host(refiner, set, x, linear);
    else if (!long_set_add_rows(refiner->long_set, set, x, linear, error))
        return false;
    *value = linear_finish(linear) ? pow(linear_length(linear, refiner->model->n), 2) : NAN;
    return true;
}

double rounding_floor(const struct refiner *refiner, const double *x)
{
    double size = refiner->here.size;
    for (size_t i = 0; i < refiner->model->n; i++)
        size += pow(x[i] * linear_length(&refiner->here, i), 2);
    return 16 * DBL_EPSILON * DBL_EPSILON * size;
}

double effect_of(const struct refiner *refiner, const double *x, size_t variable, double floor)
{
    const struct side *side = &refiner->model->box.sides[variable];
    double length = linear_length(&refiner->here, variable);
    bool tells = length * fmax(fabs(x[variable]), side->scale) > 16 * sqrt(floor);
    return side->lower < side->upper && tells ? length : 0;
}

/* Of the variables that their bounds let move. Returns what a full step would gain. */
static double take_spectrum(struct refiner *refiner, const double *x)
{
    double floor = rounding_floor(refiner, x);
    for (size_t i = 0; i < refiner->model->n; i++) {
        bool blocked =
            side_blocks(&refiner->model->box.sides[i], x[i], linear_slope(&refiner->here, i));
        refiner->spectrum.units[i] = blocked ? 0 : effect_of(refiner, x, i, floor);
    }
    spectrum_take(&refiner->spectrum, &refiner->here);
    return spectrum_step(&refiner->spectrum, 0, NULL);
}

static void swap_models(struct refiner *refiner)
{
    struct linear_model other = refiner->trial;
    refiner->trial = refiner->here;
    refiner->here = other;
}

struct descent {
    double *x;
    double damping, growth, full_gain;
};

/* Where rounding hides the change in value, a step is good if the next would be shorter. */
static bool take_if_better(struct refiner *refiner, struct descent *descent,
                           struct refinement *task, double value, double noise)
{
    if (!(value <= task->value + noise))
        return false;
    swap_models(refiner);
    double full_gain = take_spectrum(refiner, refiner->point);
    if (value > task->value - noise && !(full_gain < 0.99 * descent->full_gain)) {
        swap_models(refiner);
        take_spectrum(refiner, descent->x);
        return false;
    }
    memcpy(descent->x, refiner->point, refiner->model->n * sizeof(double));
    descent->full_gain = full_gain;
    task->value = value;
    return true;
}

static bool take_step(struct refiner *refiner, struct descent *descent, struct refinement *task,
                      struct error *error)
{
    const struct model *model = refiner->model;
    double before = task->value;
    double noise = rounding_noise(before, rounding_floor(refiner, descent->x));
    double expected = spectrum_step(&refiner->spectrum, descent->damping, refiner->point);
    for (size_t i = 0; i < model->n; i++)
        refiner->point[i] = side_clamp(&model->box.sides[i], descent->x[i] + refiner->point[i]);
    double value = NAN;
    if (!linearise(refiner, task->set, refiner->point, &refiner->trial, &value, error))
        return false;

    if (take_if_better(refiner, descent, task, value, noise)) {
        double share = (before - value + noise) / expected;
        descent->damping *= share > 0.75 ? 0.1 : share > 0.25 ? 0.5 : 2;
        descent->growth = 3;
    } else if (expected <= noise) {
        task->outcome = OUTCOME_CONVERGED;
    } else {
        /* Any less would leave the step as it was. */
        double least = 1;
        for (size_t k = 0; k < model->n; k++)
            if (refiner->spectrum.residual[k] != 0)
                least = fmin(least, pow(refiner->spectrum.values[k], 2));
        descent->damping = fmax(descent->damping, least / 3) * descent->growth;
        descent->growth *= 2;
    }
    return true;
}

static double gradient_norm(const struct refiner *refiner, const double *x)
{
    double norm = 0;
    for (size_t i = 0; i < refiner->model->n; i++) {
        double slope = 2 * linear_slope(&refiner->here, i);
        norm = side_blocks(&refiner->model->box.sides[i], x[i], slope) ? norm : hypot(norm, slope);
    }
    return norm;
}

bool refine_fit(struct refiner *refiner, double *x, struct refinement *task, struct error *error)
{
    task->outcome = OUTCOME_UNDEFINED;
    if (!linearise(refiner, task->set, x, &refiner->here, &task->value, error))
        return false;
    if (isnan(task->value))
        return true;

    struct descent descent = { x, 0, 3, take_spectrum(refiner, x) };
    if (descent.full_gain > 0.1 * task->value && task->value > 1e6 * rounding_floor(refiner, x))
        descent.damping = 0.01; /* It is far from any minimum. */
    task->outcome = OUTCOME_RUNNING;
    for (int step = 0; task->outcome == OUTCOME_RUNNING; step++) {
        bool last =
            step >= task->max_steps || (refiner->watch && watch_is_interrupted(refiner->watch));
        double floor = rounding_floor(refiner, x);
        if (descent.full_gain <=
            (last ? GOOD_ENOUGH * task->value + floor : LEAST_GAIN * task->value + floor / 256))
            task->outcome = OUTCOME_CONVERGED;
        else if (last ||
                 fabs(task->value - descent.full_gain - task->known) < HEADING_THERE * task->known)
            break;
        else if (!take_step(refiner, &descent, task, error))
            return false;
    }
    task->gradient_norm = gradient_norm(refiner, x);
    return true;
}
