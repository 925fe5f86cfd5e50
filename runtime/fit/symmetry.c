#include "fit/symmetry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_VARIABLES 64
#define MAX_FOR_TRIPLES 24
#define MAX_STRIDE 8 /* between the variables of one term, where they are declared by kind */
#define TRIALS 3
#define CHECKED_ROWS 256
#define SAME 1e-12 /* of the terms */

struct trial {
    struct row_evaluator *rows;
    symmetry_list *found;
    double *points; /* for each trial: the variables, a row, and that row's terms */
    size_t width;
    double *image;
    bool ok;
};

static void apply(const struct symmetry *symmetry, double *x, double sign)
{
    for (size_t k = 0; k < symmetry->count; k++) {
        double moved = x[symmetry->from[k]];
        x[symmetry->from[k]] = x[symmetry->to[k]];
        x[symmetry->to[k]] = symmetry->from[k] == symmetry->to[k] ? sign * moved : moved;
    }
}

/* Whether `image` gives a row the residuals that x does, whose terms are `terms`. */
static bool keeps_residuals(struct row_evaluator *rows, const double *x, const double *terms,
                            const double *image, const double *row)
{
    const struct model *model = rows->model;
    const double *other = evaluate_row(rows, image, row);
    for (size_t k = 0; k < model->fits;
         k++, terms += term_width(model), other += term_width(model)) {
        double size = fabs(terms[model->n + TERM_MEASURED]) + fabs(terms[model->n + TERM_RESIDUAL]);
        for (size_t i = 0; i < model->n; i++)
            size += fabs(terms[i] * x[i]);
        if (!(fabs(terms[model->n + TERM_RESIDUAL] - other[model->n + TERM_RESIDUAL]) <=
              SAME * size))
            return false;
    }
    return true;
}

static bool try_symmetry(struct trial *trial, struct symmetry symmetry)
{
    const struct model *model = trial->rows->model;
    for (size_t k = 0; k < symmetry.count; k++)
        if (model->linear[symmetry.from[k]] != model->linear[symmetry.to[k]])
            return false;
    for (const double *x = trial->points; x < trial->points + TRIALS * trial->width;
         x += trial->width) {
        const double *row = x + model->n;
        memcpy(trial->image, x, model->n * sizeof *x);
        apply(&symmetry, trial->image, -1);
        if (!keeps_residuals(trial->rows, x, row + model->columns, trial->image, row))
            return false;
    }
    trial->ok &= LIST_PUSH(trial->found, symmetry);
    return true;
}

/* Adds to `flip` each variable after its last, and goes on only from what is no symmetry yet. */
static void try_flips(struct trial *trial, struct symmetry flip, const bool *flips_alone)
{
    size_t n = trial->rows->model->n;
    size_t last = flip.count++;
    for (uint32_t i = last ? flip.from[last - 1] + 1 : 0; i < n; i++) {
        flip.from[last] = flip.to[last] = i;
        if (!flips_alone[i] && !(last && try_symmetry(trial, flip)) &&
            flip.count < (n <= MAX_FOR_TRIPLES ? 3U : 2U))
            try_flips(trial, flip, flips_alone);
    }
}

/* The terms that begin at i and j, each with up to MAX_MOVED variables `stride` apart. */
static void try_exchanges(struct trial *trial, uint32_t i, uint32_t j, uint32_t stride)
{
    struct symmetry exchange = { 0 };
    for (uint32_t step = 0;
         exchange.count < MAX_MOVED && j + step < trial->rows->model->n && i + step != j;
         step += stride) {
        exchange.from[exchange.count] = i + step;
        exchange.to[exchange.count++] = j + step;
        if ((step || stride == 1) && try_symmetry(trial, exchange))
            return;
    }
}

static void try_all(struct trial *trial)
{
    size_t n = trial->rows->model->n;
    bool flips_alone[MAX_VARIABLES] = { false };
    for (uint32_t i = 0; i < n; i++)
        flips_alone[i] = try_symmetry(trial, (struct symmetry){ 1, { i }, { i } });
    try_flips(trial, (struct symmetry){ 0 }, flips_alone);
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t j = i + 1; j < n; j++)
            for (uint32_t stride = 1; stride <= MAX_STRIDE; stride++)
                try_exchanges(trial, i, j, stride);
}

bool find_symmetries(symmetry_list *found, struct row_evaluator *rows)
{
    const struct model *model = rows->model;
    if (model->n > MAX_VARIABLES || model->reads_all_rows || model->all_linear)
        return true;
    size_t inputs = model->n + model->columns;
    size_t terms = model->fits * term_width(model);
    struct trial trial = { .rows = rows, .found = found, .width = inputs + terms, .ok = true };
    trial.points = allocate(TRIALS * trial.width + model->n, sizeof(double));
    if (!trial.points)
        return false;
    trial.image = trial.points + TRIALS * trial.width;
    for (size_t k = 0; k < TRIALS; k++) {
        double *x = trial.points + k * trial.width;
        for (size_t i = 0; i < inputs; i++)
            x[i] = 0.5 + 0.45 * scrambled_fraction(k * inputs + i);
        memcpy(x + inputs, evaluate_row(rows, x, x + model->n), terms * sizeof *x);
    }
    try_all(&trial);
    free(trial.points);
    return trial.ok;
}

static double remoteness(const struct model *model, const double *guess, size_t i, double x)
{
    if (!guess || isnan(guess[i])) {
        /* Of two terms, the earlier gets the lesser rate or position. */
        double weight = model->linear[i] ? 1 : 1 + 1e-3 * (double)(model->n - i);
        return weight * log1p(fabs(x)) + (x < 0 ? 0.5 * weight : 0);
    }
    double change = (x - guess[i]) / (guess[i] != 0 ? guess[i] : model->box.sides[i].scale);
    return change * change;
}

double distance_from_guess(const struct model *model, const double *guess, const double *x)
{
    double distance = 0;
    for (size_t i = 0; i < model->n; i++)
        distance += remoteness(model, guess, i, x[i]);
    return distance;
}

/* Then it leads away. Most ends of a batch are settled by this, with no division. */
static bool spoils_signs(const struct symmetry *symmetry, const double *guess, const double *x)
{
    for (size_t k = 0; guess && k < symmetry->count; k++) {
        uint32_t i = symmetry->from[k];
        if (i != symmetry->to[k] || !(x[i] * guess[i] > 0))
            return false;
    }
    return guess != NULL;
}

/* And within the bounds. The margin keeps rounding from going round in circles. */
static bool brings_nearer(const struct symmetry *symmetry, const struct model *model,
                          const double *guess, const double *x)
{
    double before = 0;
    double after = 0;
    for (size_t k = 0; k < symmetry->count; k++) {
        const uint32_t ends[] = { symmetry->from[k], symmetry->to[k] };
        bool flips = ends[0] == ends[1];
        for (int end = flips; end < 2; end++) {
            uint32_t i = ends[end];
            double image = flips ? -x[i] : x[ends[!end]];
            if (!(image >= model->box.sides[i].lower && image <= model->box.sides[i].upper))
                return false;
            before += remoteness(model, guess, i, x[i]);
            after += remoteness(model, guess, i, image);
        }
    }
    return after < (1 - SAME) * before;
}

/* Returns whether there is one that is nearer than x. */
static bool find_image(const symmetry_list *symmetries, const struct model *model,
                       const double *guess, const double *x, double *image)
{
    const double *nearest = x;
    for (size_t k = 0, idle = 0; idle < symmetries->count;
         k = k + 1 < symmetries->count ? k + 1 : 0, idle++) {
        const struct symmetry *symmetry = &symmetries->items[k];
        if (spoils_signs(symmetry, guess, nearest) ||
            !brings_nearer(symmetry, model, guess, nearest))
            continue;
        if (nearest == x)
            nearest = memcpy(image, x, 2 * model->n * sizeof *x);
        apply(symmetry, image, -1);
        apply(symmetry, image + model->n, 1);
        idle = 0;
    }
    return nearest != x;
}

void mirror_toward(const symmetry_list *symmetries, struct row_evaluator *rows,
                   const struct dataset *data, size_t set, const double *guess, double *x,
                   double *scratch)
{
    const struct model *model = rows->model;
    double *image = scratch;
    double *row = image + 2 * model->n;
    double *terms = row + model->columns;
    if (!find_image(symmetries, model, guess, x, image))
        return;
    size_t length = dataset_rows(data, set);
    size_t count = length < CHECKED_ROWS ? length : CHECKED_ROWS;
    for (size_t k = 0; k < count; k++) {
        if (!dataset_gather(data, set, sampled_row(k, count, length), 1, row))
            continue;
        memcpy(terms, evaluate_row(rows, x, row), model->fits * term_width(model) * sizeof *terms);
        if (!keeps_residuals(rows, x, terms, image, row))
            return;
    }
    memcpy(x, image, 2 * model->n * sizeof *x);
}
