#include "fit/curve.h"

#include "fit/fit.h"
#include "ir/evaluate.h"
#include "ir/fit_terms.h"
#include "support/scramble.h"
#include "support/vector.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLE_SIZE ((size_t)2000)
#define OUTLIERS ((size_t)50)
#define MOST_POINTS (SAMPLE_SIZE + OUTLIERS + 2) /* with the two ends */
#define EVEN_POINTS ((size_t)1000)
#define MOST_LINE_POINTS (EVEN_POINTS + MOST_POINTS)
#define SCAN_NANOSECONDS 4e9
#define BATCH_THRIFT 4   /* a batch's sets share a page, so each gets a part of the above */
#define WIDE_RATIO 100.0 /* a logarithmic axis needs two decades for its labels */

enum { MEASURED, MODEL, WEIGHT, SIDE_COUNT };

struct tracer {
    struct evaluator *evaluator;
    struct bindings bindings;
    bool has_answer;
    double row_work; /* in nanoseconds */
    double *row;
    double sides[SIDE_COUNT];
};

struct dot {
    size_t row;
    double across, measured, residual;
};

/* Of the rows so far: a random sample, those furthest from the model, and the two ends. */
struct sieve {
    size_t seen, sample_size;
    struct dot dots[MOST_POINTS]; /* the sample, with room for the others to join it */
    struct dot outliers[OUTLIERS], ends[2];
    size_t mildest; /* of the outliers */
};

static void trace(struct tracer *tracer)
{
    double *sides = tracer->sides;
    evaluator_run(tracer->evaluator, &tracer->bindings,
                  (double *[]){ &sides[MEASURED], &sides[MODEL], &sides[WEIGHT] });
    if (!tracer->has_answer)
        sides[MODEL] = NAN;
}

/* How many columns a side reads. `last` gets one of them. */
static size_t count_columns(struct problem *problem, node_id side, size_t *last)
{
    bool *reads = ALLOCATE(bool, problem->used_columns);
    size_t count = 0;
    problem->graph.failed |= !reads;
    find_loads(&problem->graph, side, INPUT_TARGETS, reads);
    for (size_t c = 0; reads && c < problem->used_columns; c++) {
        *last = reads[c] ? c : *last;
        count += reads[c];
    }
    free(reads);
    return count;
}

static double distance(const struct dot *dot)
{
    return isfinite(dot->residual) ? fabs(dot->residual) : 0;
}

static void sieve_offer(struct sieve *sieve, struct dot dot)
{
    size_t seen = sieve->seen++;
    size_t place = seen < sieve->sample_size ? seen : scramble(seen) % (seen + 1);
    if (place < sieve->sample_size)
        sieve->dots[place] = dot;
    if (seen == 0 || dot.across < sieve->ends[0].across)
        sieve->ends[0] = dot;
    if (seen == 0 || dot.across > sieve->ends[1].across)
        sieve->ends[1] = dot;
    if (distance(&dot) <= distance(&sieve->outliers[sieve->mildest]))
        return;
    sieve->outliers[sieve->mildest] = dot;
    for (size_t k = 0; k < OUTLIERS; k++)
        if (distance(&sieve->outliers[k]) < distance(&sieve->outliers[sieve->mildest]))
            sieve->mildest = k;
}

static int compare_rows(const void *left, const void *right)
{
    size_t a = ((const struct dot *)left)->row;
    size_t b = ((const struct dot *)right)->row;
    return (a > b) - (a < b);
}

static void empty_sieve(struct curve *curve, struct sieve *sieve)
{
    size_t count = sieve->seen < sieve->sample_size ? sieve->seen : sieve->sample_size;
    for (size_t k = 0; k < OUTLIERS; k++)
        if (distance(&sieve->outliers[k]) > 0)
            sieve->dots[count++] = sieve->outliers[k];
    for (size_t k = 0; sieve->seen && k < COUNT_OF(sieve->ends); k++)
        sieve->dots[count++] = sieve->ends[k];
    qsort(sieve->dots, count, sizeof *sieve->dots, compare_rows);
    for (const struct dot *dot = sieve->dots; dot < sieve->dots + count; dot++) {
        if (dot > sieve->dots && dot->row == dot[-1].row)
            continue;
        curve->across[curve->count] = dot->across;
        curve->measured[curve->count] = dot->measured;
        curve->residual[curve->count++] = dot->residual;
    }
}

static bool add_points(struct curve *curve, struct tracer *tracer, const struct dataset *data,
                       size_t set)
{
    struct sieve *sieve = ALLOCATE(struct sieve, 1);
    if (!sieve)
        return false;
    size_t thrift = data->is_batch ? BATCH_THRIFT : 1;
    sieve->sample_size = SAMPLE_SIZE / thrift;
    size_t length = dataset_rows(data, set);
    double affordable = SCAN_NANOSECONDS / (double)thrift / tracer->row_work;
    size_t scanned = (size_t)fmin((double)length, fmax(affordable, (double)sieve->sample_size));
    const double *sides = tracer->sides;
    for (size_t k = 0; k < scanned; k++) {
        size_t row = scanned < length ? sampled_row(k, scanned, length) : k;
        if (!dataset_gather(data, set, row, 1, tracer->row))
            continue;
        trace(tracer);
        struct dot dot = { row, (double)row + 1, sides[MEASURED],
                           sqrt(sides[WEIGHT]) * (sides[MEASURED] - sides[MODEL]) };
        if (curve->kind != ACROSS_ROW)
            dot.across = curve->kind == ACROSS_MODEL ? sides[MODEL] : tracer->row[curve->column];
        if (sides[WEIGHT] != 0 && isfinite(dot.across) && isfinite(dot.measured))
            sieve_offer(sieve, dot);
    }
    empty_sieve(curve, sieve);
    curve->is_sample = scanned < length || curve->count < sieve->seen;
    curve->has_outliers = scanned == length && tracer->has_answer;
    free(sieve);
    return true;
}

/* Whether a linear axis would crowd half of the points into its first tenth. */
static bool spans_decades(const struct curve *curve, double low, double high)
{
    size_t crowded = 0;
    for (size_t k = 0; k < curve->count; k++)
        crowded += curve->across[k] < high / 10;
    return curve->kind == ACROSS_COLUMN && low > 0 && high > WIDE_RATIO * low &&
           2 * crowded >= curve->count;
}

/* The rows' own places are among its points, so that it follows a peak however narrow. */
static void add_line(struct curve *curve, struct tracer *tracer)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t k = 0; k < curve->count; k++) {
        low = fmin(low, curve->across[k]);
        high = fmax(high, curve->across[k]);
    }
    curve->is_logarithmic = spans_decades(curve, low, high);
    if (!tracer->has_answer || low >= high)
        return;
    for (size_t k = 1; k <= EVEN_POINTS; k++) {
        double share = (double)k / (EVEN_POINTS + 1);
        curve->line_across[curve->line_count++] = curve->is_logarithmic
                                                      ? pow(low, 1 - share) * pow(high, share)
                                                      : (1 - share) * low + share * high;
    }
    for (size_t k = 0; k < curve->count; k++)
        curve->line_across[curve->line_count++] = curve->across[k];
    sort_numbers(curve->line_across, curve->line_count);
    for (size_t k = 0; k < curve->line_count; k++) {
        curve->line_model[k] = tracer->row[curve->column] = curve->line_across[k];
        if (curve->kind == ACROSS_MODEL)
            continue;
        trace(tracer);
        curve->line_model[k] = tracer->sides[MODEL];
    }
}

/* In `fit f(t, y) = 0` the 0 is no measurement, so f is drawn beside it. */
static bool draws_left_as_measured(struct problem *problem, size_t statement)
{
    const struct fit_statement *fit = &problem->fits.items[statement];
    bool left_reads = find_loads(&problem->graph, fit->left, INPUT_TARGETS, NULL);
    bool right_reads = find_loads(&problem->graph, fit->right, INPUT_TARGETS, NULL);
    return left_reads == right_reads ? measured_on_left(problem, statement) : left_reads;
}

bool curve_make(struct curve *curve, struct problem *problem, const struct dataset *data,
                size_t set, size_t statement, const double *x, struct error *error)
{
    struct graph *graph = &problem->graph;
    const struct fit_statement *fit = &problem->fits.items[statement];
    bool on_left = draws_left_as_measured(problem, statement);
    const node_id sides[SIDE_COUNT] = { on_left ? fit->left : fit->right,
                                        on_left ? fit->right : fit->left, fit->weight };
    *curve = (struct curve){ .measured_on_left = on_left,
                             .across = ALLOCATE(double, 3 * MOST_POINTS + 2 * MOST_LINE_POINTS +
                                                            data->count) };
    size_t columns = count_columns(problem, sides[MODEL], &curve->column);
    curve->kind = columns == 1 ? ACROSS_COLUMN : columns && x ? ACROSS_MODEL : ACROSS_ROW;
    if (fits_need_all_rows(problem) && !bind_rows(problem, data, set, error))
        return false;

    double *unknowns = ALLOCATE(double, problem->variable_count);
    for (size_t i = 0; unknowns && i < problem->variable_count; i++)
        unknowns[i] = NAN;
    struct tracer tracer = { .evaluator = evaluator_create(graph, sides, SIDE_COUNT),
                             .bindings = problem_bindings(problem, x ? x : unknowns),
                             .has_answer = x != NULL,
                             .row_work = estimate_host_work(graph, sides, SIDE_COUNT) };
    bool ok = curve->across && unknowns && tracer.evaluator && !graph->failed;
    if (ok) {
        curve->measured = curve->across + MOST_POINTS;
        curve->residual = curve->measured + MOST_POINTS;
        curve->line_across = curve->residual + MOST_POINTS;
        curve->line_model = curve->line_across + MOST_LINE_POINTS;
        tracer.bindings.input[INPUT_TARGETS] = tracer.row = curve->line_model + MOST_LINE_POINTS;
        ok = add_points(curve, &tracer, data, set);
    }
    if (ok)
        add_line(curve, &tracer);
    evaluator_free(tracer.evaluator);
    free(unknowns);
    return ok || fail_memory(error);
}
