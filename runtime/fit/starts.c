#include "fit/starts.h"

#include "support/sizes.h"

#include <float.h>
#include <string.h>

#define TRIES 6 /* to draw a number within the bounds */
#define MEASURED_ROWS 4096
#define TWO_PI 6.283185307179586

void measure_columns(struct column_scale *scales, const struct descents *descents, size_t set,
                     size_t rows)
{
    const struct model *model = descents->model;
    double *row = descents->row;
    bool is_sample = rows < dataset_rows(descents->data, set);
    size_t count = lesser(rows, MEASURED_ROWS);
    for (size_t c = 0; c < model->columns; c++)
        scales[c] = (struct column_scale){ .low = DBL_MAX, .high = -DBL_MAX };
    for (size_t k = 0; k < count; k++) {
        size_t at = sampled_row(k, count, rows);
        if (!dataset_gather(descents->data, set, is_sample ? descents->sample[at] : at, 1, row))
            continue;
        bool is_peak = row[model->measured] > scales[model->measured].high;
        bool is_trough = row[model->measured] < scales[model->measured].low;
        for (size_t c = 0; c < model->columns; c++) {
            struct column_scale *scale = &scales[c];
            if (isfinite(row[c]))
                *scale = (struct column_scale){ fmin(scale->low, row[c]), fmax(scale->high, row[c]),
                                                is_peak ? row[c] : scale->at_peak,
                                                is_trough ? row[c] : scale->at_trough };
        }
    }
    for (size_t c = 0; c < model->columns; c++)
        if (scales[c].low > scales[c].high)
            scales[c].low = scales[c].high = 0;
}

double draw_fraction(struct drawer *drawer)
{
    return scrambled_fraction(drawer->random++);
}

static bool chance(struct drawer *drawer, double probability)
{
    return draw_fraction(drawer) < probability;
}

static size_t choose(struct drawer *drawer, size_t count)
{
    return (size_t)(draw_fraction(drawer) * (double)count);
}

static double draw_size(struct drawer *drawer, double least, double greatest)
{
    return scrambled_size(drawer->random++, least, greatest);
}

static const struct column_scale *choose_column(struct drawer *drawer)
{
    const struct model *model = drawer->model;
    size_t column = choose(drawer, model->columns);
    for (int tries = 0; tries < 2 && !model->explains[column]; tries++)
        column = choose(drawer, model->columns);
    return &drawer->scales[column];
}

static double draw_position(struct drawer *drawer, const struct column_scale *scale)
{
    if (chance(drawer, 0.3))
        return chance(drawer, 0.65) ? scale->at_peak : scale->at_trough;
    if (scale->low > 0 && chance(drawer, 0.4))
        return draw_size(drawer, scale->low, scale->high);
    double share = draw_fraction(drawer);
    return (1 - share) * scale->low + share * scale->high;
}

static double draw_magnitude(struct drawer *drawer, const struct column_scale *scale)
{
    const struct column_scale *measured = &drawer->scales[drawer->model->measured];
    double range = scale->high > scale->low ? scale->high - scale->low : 1;
    double kind = draw_fraction(drawer);
    if (kind < 0.27)
        return range * draw_size(drawer, 0.003, 2);
    if (kind < 0.5)
        return draw_size(drawer, 0.1, 100) / range;
    if (kind < 0.62) /* a frequency, in radians or in turns, that the rows can resolve */
        return draw_size(drawer, 1, 1 + (double)drawer->rows / 2) / range *
               (chance(drawer, 0.5) ? TWO_PI : 1);
    if (kind < 0.82)
        return draw_size(drawer, 0.2, 8);
    if (kind < 0.9)
        return (measured->high - measured->low) * draw_size(drawer, 0.1, 10) *
               pow(range, -(double)choose(drawer, 3));
    return draw_size(drawer, 1e-6, 1e6);
}

static double draw_from_data(struct drawer *drawer)
{
    const struct column_scale *scale = choose_column(drawer);
    if (chance(drawer, 0.28))
        return draw_position(drawer, scale);
    double sign = chance(drawer, 0.2) ? -1 : 1;
    return sign * draw_magnitude(drawer, scale);
}

static double draw_variable(struct drawer *drawer, size_t i)
{
    const struct side *side = &drawer->model->box.sides[i];
    double low = side->open ? side->lower : side->from;
    double high = side->open ? side->upper : side->to;
    int tries = side->open || chance(drawer, 0.4) ? TRIES : 0;
    while (tries-- > 0) {
        double x = draw_from_data(drawer);
        if (x > low && x < high)
            return x;
    }
    double share = draw_fraction(drawer);
    if (!side->open)
        return (1 - share) * low + share * high;
    double x = side_step(side, side->from, side->scale * draw_size(drawer, 0.01, 100));
    return isfinite(x) ? x : side->from;
}

static bool has_guess(const double *guess, size_t i)
{
    return guess && !isnan(guess[i]);
}

bool is_complete(const struct model *model, const double *guess)
{
    for (size_t i = 0; i < model->n; i++)
        if (!has_guess(guess, i))
            return false;
    return true;
}

void complete_guess(struct drawer *drawer, const double *guess, double *x)
{
    for (size_t i = 0; i < drawer->model->n; i++)
        x[i] = has_guess(guess, i) ? guess[i] : draw_variable(drawer, i);
}

/* By a factor, since that suits a variable of any size. */
static double scatter(struct drawer *drawer, size_t i, double centre, double spread)
{
    const struct side *side = &drawer->model->box.sides[i];
    double x = centre * exp(spread * scrambled_jitter(drawer->random++));
    x = chance(drawer, 0.04 * spread) ? -x : x;
    bool within = side->open ? x > side->lower && x < side->upper : x > side->from && x < side->to;
    return within && centre != 0 ? x : draw_variable(drawer, i);
}

void draw_start(struct drawer *drawer, const double *guess, double *x)
{
    double spread = draw_size(drawer, 0.05, 4);
    double trust = chance(drawer, 0.2) ? 0 : chance(drawer, 0.5) ? 0.7 : 1;
    for (size_t i = 0; i < drawer->model->n; i++)
        x[i] = has_guess(guess, i) && chance(drawer, trust) ? scatter(drawer, i, guess[i], spread)
                                                            : draw_variable(drawer, i);
}

/* The linear ones are solved for at the first step, so it is the others that matter. */
static size_t choose_variable(struct drawer *drawer)
{
    size_t i = choose(drawer, drawer->model->n);
    for (int tries = 0; tries < TRIES && drawer->model->linear[i]; tries++)
        i = choose(drawer, drawer->model->n);
    return i;
}

void draw_hop(struct drawer *drawer, const double *parent, const double *guess, double *x)
{
    const struct model *model = drawer->model;
    memcpy(x, parent, model->n * sizeof *x);
    if (chance(drawer, 0.2)) {
        double spread = draw_size(drawer, 0.01, 1);
        for (size_t i = 0; i < model->n; i++)
            x[i] = scatter(drawer, i, x[i], spread);
        return;
    }
    /* Neighbours mostly belong to one term, such as a peak's centre and its width. */
    size_t i = choose_variable(drawer);
    for (size_t left = 1 + choose(drawer, 3); left > 0; left--) {
        double kind = draw_fraction(drawer);
        double spread = draw_size(drawer, 0.05, 2);
        if (kind < 0.2)
            x[i] = scatter(drawer, i, parent[choose_variable(drawer)], spread / 4);
        else if (kind < 0.45)
            x[i] = scatter(drawer, i, has_guess(guess, i) && chance(drawer, 0.5) ? guess[i] : x[i],
                           spread);
        else
            x[i] = draw_variable(drawer, i);
        i = i + 1 < model->n && chance(drawer, 0.7) ? i + 1 : choose_variable(drawer);
    }
}
