#include "fit/curve.h"

#include "fit/fit.h"
#include "ir/evaluate.h"
#include "ir/fit_terms.h"

#include <math.h>
#include <stdlib.h>

#define MOST_POINTS ((size_t)2000)
#define LINE_POINTS ((size_t)1000)

enum { MEASURED, MODEL, WEIGHT, SIDE_COUNT };

struct tracer {
    struct evaluator *evaluator;
    struct bindings bindings;
    double *row;
    double sides[SIDE_COUNT];
};

static void trace(struct tracer *tracer)
{
    double *sides = tracer->sides;
    evaluator_run(tracer->evaluator, &tracer->bindings,
                  (double *[]){ &sides[MEASURED], &sides[MODEL], &sides[WEIGHT] });
}

static size_t only_column(struct problem *problem, node_id model)
{
    bool *reads = ALLOCATE(bool, problem->used_columns);
    size_t column = SIZE_MAX;
    size_t count = 0;
    problem->graph.failed |= !reads;
    find_loads(&problem->graph, model, INPUT_TARGETS, reads);
    for (size_t c = 0; reads && c < problem->used_columns; c++) {
        column = reads[c] ? c : column;
        count += reads[c];
    }
    free(reads);
    return count == 1 ? column : SIZE_MAX;
}

static void add_points(struct curve *curve, struct tracer *tracer, const struct dataset *data,
                       size_t set)
{
    size_t length = dataset_rows(data, set);
    size_t count = length < MOST_POINTS ? length : MOST_POINTS;
    const double *sides = tracer->sides;
    curve->is_sample = count < length;
    for (size_t k = 0; k < count; k++) {
        if (!dataset_gather(data, set, sampled_row(k, count, length), 1, tracer->row))
            continue;
        trace(tracer);
        curve->across[curve->count] =
            curve->column == SIZE_MAX ? sides[MODEL] : tracer->row[curve->column];
        curve->measured[curve->count] = sides[MEASURED];
        curve->residual[curve->count] = sqrt(sides[WEIGHT]) * (sides[MEASURED] - sides[MODEL]);
        curve->count += sides[WEIGHT] != 0;
    }
}

/* Its points are spread by ratio where the data spans several decades. */
static void add_line(struct curve *curve, struct tracer *tracer)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t k = 0; k < curve->count; k++) {
        low = isfinite(curve->across[k]) ? fmin(low, curve->across[k]) : low;
        high = isfinite(curve->across[k]) ? fmax(high, curve->across[k]) : high;
    }
    curve->line_count = low < high ? LINE_POINTS : 0;
    for (size_t k = 0; k < curve->line_count; k++) {
        double share = (double)k / (LINE_POINTS - 1);
        double across = low > 0 && high > 100 * low ? low * pow(high / low, share)
                                                    : (1 - share) * low + share * high;
        curve->line_across[k] = curve->line_model[k] = across;
        if (curve->column == SIZE_MAX)
            continue;
        tracer->row[curve->column] = across;
        trace(tracer);
        curve->line_model[k] = tracer->sides[MODEL];
    }
}

bool curve_make(struct curve *curve, struct problem *problem, const struct dataset *data,
                size_t set, size_t statement, const double *x, struct error *error)
{
    const struct fit_statement *fit = &problem->fits.items[statement];
    bool on_left = measured_on_left(problem, statement);
    const node_id sides[SIDE_COUNT] = { on_left ? fit->left : fit->right,
                                        on_left ? fit->right : fit->left, fit->weight };
    *curve = (struct curve){ .measured_on_left = on_left,
                             .column = only_column(problem, sides[MODEL]),
                             .across = ALLOCATE(double,
                                                3 * MOST_POINTS + 2 * LINE_POINTS + data->count) };
    for (int side = 0; side < SIDE_COUNT; side++)
        if (find_loads(&problem->graph, sides[side], INPUT_DATA, NULL) &&
            !bind_rows(problem, data, set, error))
            return false;
    struct tracer tracer = { .evaluator = evaluator_create(&problem->graph, sides, SIDE_COUNT),
                             .bindings = problem_bindings(problem, x) };
    bool ok = (curve->across && tracer.evaluator && !problem->graph.failed) || fail_memory(error);
    if (ok) {
        curve->measured = curve->across + MOST_POINTS;
        curve->residual = curve->measured + MOST_POINTS;
        curve->line_across = curve->residual + MOST_POINTS;
        curve->line_model = curve->line_across + LINE_POINTS;
        tracer.bindings.input[INPUT_TARGETS] = tracer.row = curve->line_model + LINE_POINTS;
        add_points(curve, &tracer, data, set);
        add_line(curve, &tracer);
    }
    evaluator_free(tracer.evaluator);
    return ok;
}
