#include "fit/polish.h"

#include "support/sizes.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_ROWS 256
#define LEAST_GAIN 1e-22  /* of the sum of squares, from a full step */
#define GOOD_ENOUGH 1e-11 /* the same, where the steps run out */
#define HEADING_THERE 1e-5

bool polisher_make(struct polisher *polisher, const struct model *model, const struct dataset *data)
{
    *polisher = (struct polisher){ .model = model,
                                   .data = data,
                                   .point = ALLOCATE(double, model->n),
                                   .block = allocate(BLOCK_ROWS, model->columns * sizeof(double)) };
    return polisher->point && polisher->block && row_evaluator_make(&polisher->rows, model) &&
           linear_make(&polisher->here, model->n) && linear_make(&polisher->trial, model->n) &&
           spectrum_make(&polisher->spectrum, model->n);
}

void polisher_free(struct polisher *polisher)
{
    row_evaluator_free(&polisher->rows);
    linear_free(&polisher->here);
    linear_free(&polisher->trial);
    spectrum_free(&polisher->spectrum);
    free(polisher->point);
    free(polisher->block);
}

static void add_rows_on_host(struct polisher *polisher, size_t set, const double *x,
                             struct linear_model *linear)
{
    const struct model *model = polisher->model;
    size_t length = dataset_rows(polisher->data, set);
    for (size_t first = 0; first < length; first += BLOCK_ROWS) {
        size_t count = dataset_gather(polisher->data, set, first,
                                      lesser(BLOCK_ROWS, length - first), polisher->block);
        linear->rows += (double)count;
        for (size_t r = 0; r < count; r++) {
            const double *terms =
                evaluate_row(&polisher->rows, x, polisher->block + r * model->columns);
            for (size_t k = 0; k < model->fits; k++, terms += term_width(model)) {
                linear_add_row(linear, terms);
                linear->size += terms[model->n + TERM_MEASURED] * terms[model->n + TERM_MEASURED];
                linear->terms += terms[model->n + TERM_COUNTS];
            }
        }
    }
}

/* The value is NaN where it or a slope is not finite. */
static bool linearise(struct polisher *polisher, size_t set, const double *x,
                      struct linear_model *linear, double *value, struct error *error)
{
    linear_clear(linear);
    polisher->evaluations++;
    if (!polisher->long_set)
        add_rows_on_host(polisher, set, x, linear);
    else if (!long_set_add_rows(polisher->long_set, set, x, linear, error))
        return false;
    *value = linear_finish(linear) ? pow(linear_length(linear, polisher->model->n), 2) : NAN;
    return true;
}

double rounding_floor(const struct polisher *polisher, const double *x)
{
    double size = polisher->here.size;
    for (size_t i = 0; i < polisher->model->n; i++)
        size += pow(x[i] * linear_length(&polisher->here, i), 2);
    return 16 * DBL_EPSILON * DBL_EPSILON * size;
}

double effect_of(const struct polisher *polisher, const double *x, size_t variable, double floor)
{
    const struct side *side = &polisher->model->box.sides[variable];
    double length = linear_length(&polisher->here, variable);
    bool tells = length * fmax(fabs(x[variable]), side->scale) > 16 * sqrt(floor);
    return side->lower < side->upper && tells ? length : 0;
}

/* Of the variables that their bounds let move. Returns what a full step would gain. */
static double take_spectrum(struct polisher *polisher, const double *x)
{
    double floor = rounding_floor(polisher, x);
    for (size_t i = 0; i < polisher->model->n; i++) {
        bool blocked =
            side_blocks(&polisher->model->box.sides[i], x[i], linear_slope(&polisher->here, i));
        polisher->spectrum.units[i] = blocked ? 0 : effect_of(polisher, x, i, floor);
    }
    spectrum_take(&polisher->spectrum, &polisher->here);
    return spectrum_step(&polisher->spectrum, 0, NULL);
}

static void swap_models(struct polisher *polisher)
{
    struct linear_model other = polisher->trial;
    polisher->trial = polisher->here;
    polisher->here = other;
}

struct descent {
    double *x;
    double damping, growth, full_gain;
};

/* Where rounding hides the change in value, a step is good if the next would be shorter. */
static bool take_if_better(struct polisher *polisher, struct descent *descent,
                           struct refinement *task, double value, double noise)
{
    if (!(value <= task->value + noise))
        return false;
    swap_models(polisher);
    double full_gain = take_spectrum(polisher, polisher->point);
    if (value > task->value - noise && !(full_gain < 0.99 * descent->full_gain)) {
        swap_models(polisher);
        take_spectrum(polisher, descent->x);
        return false;
    }
    memcpy(descent->x, polisher->point, polisher->model->n * sizeof(double));
    descent->full_gain = full_gain;
    task->value = value;
    return true;
}

static bool take_step(struct polisher *polisher, struct descent *descent, struct refinement *task,
                      struct error *error)
{
    const struct model *model = polisher->model;
    double before = task->value;
    double noise = rounding_noise(before, rounding_floor(polisher, descent->x));
    double expected = spectrum_step(&polisher->spectrum, descent->damping, polisher->point);
    for (size_t i = 0; i < model->n; i++)
        polisher->point[i] = side_clamp(&model->box.sides[i], descent->x[i] + polisher->point[i]);
    double value = NAN;
    if (!linearise(polisher, task->set, polisher->point, &polisher->trial, &value, error))
        return false;

    if (take_if_better(polisher, descent, task, value, noise)) {
        double share = (before - value + noise) / expected;
        descent->damping *= share > 0.75 ? 0.1 : share > 0.25 ? 0.5 : 2;
        descent->growth = 3;
    } else if (expected <= noise) {
        task->outcome = OUTCOME_CONVERGED;
    } else {
        /* Any less would leave the step as it was. */
        double least = 1;
        for (size_t k = 0; k < model->n; k++)
            if (polisher->spectrum.residual[k] != 0)
                least = fmin(least, pow(polisher->spectrum.values[k], 2));
        descent->damping = fmax(descent->damping, least / 3) * descent->growth;
        descent->growth *= 2;
    }
    return true;
}

static double gradient_norm(const struct polisher *polisher, const double *x)
{
    double norm = 0;
    for (size_t i = 0; i < polisher->model->n; i++) {
        double slope = 2 * linear_slope(&polisher->here, i);
        norm = side_blocks(&polisher->model->box.sides[i], x[i], slope) ? norm : hypot(norm, slope);
    }
    return norm;
}

bool polish_fit(struct polisher *polisher, double *x, struct refinement *task, struct error *error)
{
    task->outcome = OUTCOME_UNDEFINED;
    if (!linearise(polisher, task->set, x, &polisher->here, &task->value, error))
        return false;
    if (isnan(task->value))
        return true;

    struct descent descent = { x, 0, 3, take_spectrum(polisher, x) };
    if (descent.full_gain > 0.1 * task->value && task->value > 1e6 * rounding_floor(polisher, x))
        descent.damping = 0.01; /* It is far from any minimum. */
    task->outcome = OUTCOME_RUNNING;
    for (int step = 0; task->outcome == OUTCOME_RUNNING; step++) {
        bool last =
            step >= task->max_steps || (polisher->watch && watch_is_interrupted(polisher->watch));
        double floor = rounding_floor(polisher, x);
        if (descent.full_gain <=
            (last ? GOOD_ENOUGH * task->value + floor : LEAST_GAIN * task->value + floor / 256))
            task->outcome = OUTCOME_CONVERGED;
        else if (last ||
                 fabs(task->value - descent.full_gain - task->known) < HEADING_THERE * task->known)
            break;
        else if (!take_step(polisher, &descent, task, error))
            return false;
    }
    task->full_gain = descent.full_gain;
    task->gradient_norm = gradient_norm(polisher, x);
    return true;
}
