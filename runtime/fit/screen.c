#include "fit/screen.h"

#include "support/vector.h"

#include <string.h>

#define FENCE 3 /* times the middle half's range, on a logarithmic scale */
#define LEAST_MARGIN 1.05
#define LEAST_PILOTS 4
#define STRAY_NOISE 2 /* times its fence */

/* Each grows as a fit gets worse: the noise, the same beside the signal, its smoothness, and the
 * variables' joint uncertainty. No one of them suits every way in which sets can differ. */
static inline void find_scores(const struct model *model, const double *end,
                               double scores[SCORE_COUNT])
{
    double floor = END_FIELD(model, end, END_FLOOR);
    double squares = END_FIELD(model, end, END_SQUARES) + floor;
    double freedom = end_freedom(model, end);
    scores[SCORE_NOISE] = freedom > 1 ? squares / freedom : squares;
    scores[SCORE_NOISE_SHARE] = squares / floor;
    scores[SCORE_SMOOTHNESS] = squares / (END_FIELD(model, end, END_ROUGHNESS) + floor);
    scores[SCORE_UNCERTAINTY] = 1;
    for (size_t i = 0; i < model->n; i++)
        scores[SCORE_UNCERTAINTY] *= end[model->n + i] > 0 ? end[model->n + i] : 1;
}

bool screen_make(struct screen *screen, const struct model *model, const double *const *ends,
                 size_t count)
{
    double scores[SCORE_COUNT][MAX_PILOTS];
    size_t scored[SCORE_COUNT] = { 0 };
    size_t ill_posed = 0;
    *screen = (struct screen){ .examples = allocate(count, model->n * sizeof(double)),
                               .example_count = count };
    if (!screen->examples)
        return false;
    for (size_t k = 0; k < count; k++) {
        double own[SCORE_COUNT];
        find_scores(model, ends[k], own);
        for (int s = 0; s < SCORE_COUNT; s++)
            if (isnormal(own[s]))
                scores[s][scored[s]++] = own[s];
        ill_posed += !is_well_posed(model, ends[k]);
        memcpy(screen->examples + k * model->n, ends[k], model->n * sizeof(double));
    }
    screen->ill_posed = 2 * ill_posed > count;
    for (int s = 0; s < SCORE_COUNT; s++) {
        double low = sorted_quantile(scores[s], scored[s], 0.25);
        double high = sorted_quantile(scores[s], scored[s], 0.75);
        screen->fences[s] = LEAST_MARGIN * high * pow(high / low, FENCE);
        if (count < LEAST_PILOTS)
            screen->fences[s] = 0;
    }
    if (screen->ill_posed)
        screen->fences[SCORE_UNCERTAINTY] = NAN;
    return true;
}

bool screen_passes(const struct screen *screen, const struct model *model, const double *end)
{
    if (END_FIELD(model, end, END_OUTCOME) != OUTCOME_CONVERGED ||
        !(screen->ill_posed || is_well_posed(model, end)))
        return false;
    if (is_exact(model, end) || model->all_linear)
        return true;
    double scores[SCORE_COUNT];
    find_scores(model, end, scores);
    for (int s = 0; s < SCORE_COUNT; s++)
        if (scores[s] > screen->fences[s])
            return false;
    return true;
}

bool is_stray(const struct screen *screen, const struct model *model, const double *end)
{
    if (screen->example_count < LEAST_PILOTS || model->all_linear || is_exact(model, end))
        return false;
    double scores[SCORE_COUNT];
    find_scores(model, end, scores);
    return scores[SCORE_NOISE] > STRAY_NOISE * screen->fences[SCORE_NOISE] ||
           (scores[SCORE_SMOOTHNESS] > screen->fences[SCORE_SMOOTHNESS] &&
            !leaves_only_noise(model, end));
}

const double *typical_example(const struct screen *screen, const struct model *model)
{
    const double *first = screen->examples;
    const double *last = first + screen->example_count * model->n;
    const double *typical = NULL;
    double least = INFINITY;
    for (const double *example = first; example < last; example += model->n) {
        double imbalance = 0;
        for (size_t i = 0; i < model->n; i++) {
            double lean = 0;
            for (const double *other = first; other < last; other += model->n)
                lean += (other[i] > example[i]) - (other[i] < example[i]);
            imbalance += model->linear[i] ? 0 : lean * lean;
        }
        typical = imbalance < least ? example : typical;
        least = fmin(least, imbalance);
    }
    return typical;
}
