#include "fit/estimate.h"

#define PIN_WEIGHT 1e6   /* beside the data's columns, which are 1 long */
#define NEARLY_FLAT 0.01 /* a singular value */
#define TAKES_PART 1e-5  /* in a flat direction */
#define TAKES_MUCH_PART 0.05

static void add_pins(struct polisher *polisher, struct pins pins)
{
    size_t n = polisher->model->n;
    double *units = polisher->spectrum.units;
    double row[MAX_FIT_VARIABLES + 1] = { 0 };
    for (const double *slopes = pins.slopes; slopes < pins.slopes + pins.count * n; slopes += n) {
        double length = 0;
        for (size_t i = 0; i < n; i++) {
            const struct side *side = &polisher->model->box.sides[i];
            if (units[i] == 0 && slopes[i] != 0 && side->lower < side->upper)
                units[i] = 1 / side->scale;
            length = units[i] > 0 ? hypot(length, slopes[i] / units[i]) : length;
        }
        for (size_t i = 0; i < n; i++)
            row[i] = isnormal(length) ? PIN_WEIGHT * slopes[i] / length : 0;
        linear_add_row(&polisher->here, row);
    }
    linear_finish(&polisher->here);
}

/* For residuals of variance 1. */
static double covariance_of(const struct spectrum *spectrum, size_t i, size_t j)
{
    double total = 0;
    for (size_t k = 0; k < spectrum->n; k++) {
        const double *direction = spectrum->directions + k * spectrum->n;
        if (spectrum->values[k] > LEAST_SINGULAR)
            total += direction[i] * direction[j] / (spectrum->values[k] * spectrum->values[k]);
    }
    return spectrum->units[i] > 0 && spectrum->units[j] > 0
               ? total / spectrum->units[i] / spectrum->units[j]
               : 0;
}

static void doubt_direction(struct estimate *estimate, const struct spectrum *spectrum,
                            const double *x, size_t k)
{
    const double *direction = spectrum->directions + k * spectrum->n;
    bool flat = spectrum->values[k] <= LEAST_SINGULAR;
    bool involved[MAX_FIT_VARIABLES];
    size_t count = 0;
    for (size_t i = 0; i < spectrum->n; i++)
        count += involved[i] =
            spectrum->units[i] > 0 &&
            (flat ? fabs(direction[i]) > TAKES_PART
                  : fabs(direction[i]) > TAKES_MUCH_PART && estimate->errors[i] > fabs(x[i]));
    for (size_t i = 0; count > 1 && i < spectrum->n; i++)
        if (involved[i] && estimate->doubts[i] != DOUBT_CONFOUNDED)
            estimate->doubts[i] = flat ? DOUBT_CONFOUNDED : DOUBT_CORRELATED;
}

static bool is_undetermined(enum doubt doubt)
{
    return doubt == DOUBT_NO_EFFECT || doubt == DOUBT_CONFOUNDED;
}

static void fill_covariance(struct estimate *estimate, const struct spectrum *spectrum,
                            double variance)
{
    size_t n = spectrum->n;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double entry = covariance_of(spectrum, i, j);
            entry = entry == 0 ? 0 : variance * entry;
            if (is_undetermined(estimate->doubts[i]) || is_undetermined(estimate->doubts[j]))
                entry = i == j ? INFINITY : NAN;
            estimate->covariance[i * n + j] = estimate->covariance[j * n + i] = entry;
        }
    }
}

void estimate_errors(struct estimate *estimate, struct polisher *polisher, const double *x,
                     struct pins pins)
{
    const struct model *model = polisher->model;
    struct spectrum *spectrum = &polisher->spectrum;
    double squares = pow(linear_length(&polisher->here, model->n), 2);
    double floor = rounding_floor(polisher, x);
    for (size_t i = 0; i < model->n; i++)
        spectrum->units[i] = effect_of(polisher, x, i, floor);
    if (pins.count)
        add_pins(polisher, pins);
    spectrum_take(spectrum, &polisher->here);

    size_t rank = 0;
    size_t pinned = 0;
    for (size_t k = 0; k < model->n; k++) {
        rank += spectrum->values[k] > LEAST_SINGULAR;
        pinned += spectrum->values[k] > sqrt(PIN_WEIGHT);
    }
    estimate->flat_directions = (unsigned)(model->free_count - rank);
    estimate->freedom = polisher->here.terms - (double)(rank - pinned);
    double variance = estimate->freedom > 0 ? squares / estimate->freedom : NAN;

    for (size_t i = 0; i < model->n; i++) {
        const struct side *side = &model->box.sides[i];
        bool fixed = side->lower == side->upper;
        estimate->errors[i] = fixed ? 0 : sqrt(variance * covariance_of(spectrum, i, i));
        estimate->doubts[i] = !fixed && spectrum->units[i] == 0 ? DOUBT_NO_EFFECT
                              : estimate->errors[i] > VAGUE_ERROR * fmax(fabs(x[i]), side->scale)
                                  ? DOUBT_VAGUE
                                  : DOUBT_NONE;
    }
    for (size_t k = 0; k < model->n; k++)
        if (spectrum->values[k] < NEARLY_FLAT)
            doubt_direction(estimate, spectrum, x, k);
    for (size_t i = 0; i < model->n; i++)
        estimate->errors[i] = is_undetermined(estimate->doubts[i]) ? INFINITY : estimate->errors[i];
    if (estimate->covariance)
        fill_covariance(estimate, spectrum, variance);
}
