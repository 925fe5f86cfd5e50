/* Finds the row that leaves a fit undefined. */
#include "fit/fitting.h"

#include "support/number.h"

#define MOST_SHOWN 8

enum { LEFT, RIGHT, WEIGHT, SIDE_COUNT };

/* The first statement with a term that is not finite; or model->fits. */
static size_t find_statement(const struct model *model, const double *terms)
{
    size_t width = term_width(model);
    size_t at = 0;
    while (at < model->fits * width && isfinite(terms[at] * terms[at]))
        at++;
    return at / width;
}

static void add_place(const struct model *model, const double *row, const double *x,
                      struct text *out)
{
    for (uint32_t c = 0; c < model->columns && c < MOST_SHOWN; c++)
        text_printf(out, "%s%s = %s", c ? ", " : "in the row where ",
                    problem_used_column(model->problem, c)->name, format_brief(row[c]).text);
    for (uint32_t i = 0; x && model->n <= MOST_SHOWN && i < model->n; i++) {
        text_add(out, i ? ", " : ", at ");
        problem_scalar_name(model->problem, i, out);
        text_printf(out, " = %s", format_brief(x[i]).text);
    }
}

static bool describe(const struct model *model, const struct fit_statement *fit, const double *row,
                     const double *x, struct error *cause, bool *bad_weight)
{
    struct graph *graph = &model->problem->graph;
    const node_id sides[SIDE_COUNT] = { fit->left, fit->right, fit->weight };
    const struct span spans[SIDE_COUNT] = { fit->left_span, fit->right_span, fit->weight_span };
    struct evaluator *evaluator = evaluator_create(graph, sides, SIDE_COUNT);
    if (!evaluator)
        return false;
    double values[SIDE_COUNT];
    struct bindings bindings = problem_bindings(model->problem, x);
    bindings.input[INPUT_TARGETS] = row;
    evaluator_run(evaluator, &bindings,
                  (double *[]){ &values[LEFT], &values[RIGHT], &values[WEIGHT] });
    evaluator_free(evaluator);

    int side = !(values[WEIGHT] >= 0 && isfinite(values[WEIGHT])) ? WEIGHT
               : !isfinite(values[LEFT])                          ? LEFT
                                                                  : RIGHT;
    bool varies = find_loads(graph, sides[side], INPUT_VARIABLES, NULL);
    struct text place = { 0 };
    add_place(model, row, varies ? x : NULL, &place);
    if (side == RIGHT && isfinite(values[RIGHT]))
        error_set(cause, ERROR_INPUT, fit->span,
                  "this or one of its slopes is too large to square, or is NaN, %s",
                  text_string(&place));
    else
        error_set(cause, ERROR_INPUT, spans[side].end ? spans[side] : fit->span, "this %s %s %s",
                  side == WEIGHT ? "weight is" : "is", format_brief(values[side]).text,
                  text_string(&place));
    if (side == WEIGHT)
        error_hint(cause, "a weight must be finite and at least 0");
    else if (!varies)
        error_hint(
            cause,
            "to leave such rows out, give them no weight: 'weighted by if(CONDITION, 1, 0)'");
    *bad_weight = side == WEIGHT && !varies;
    bool ok = !place.failed && !graph->failed;
    text_free(&place);
    return ok;
}

bool find_undefined_row(struct worker *worker, size_t set, const double *x, struct error *cause,
                        bool *bad_weight, struct error *error)
{
    const struct fitting *fitting = worker->fitting;
    const struct model *model = &fitting->model;
    double *row = worker->scratch;
    for (size_t r = 0; r < dataset_rows(fitting->data, set); r++) {
        if (!dataset_gather(fitting->data, set, r, 1, row))
            continue;
        size_t k = find_statement(model, evaluate_row(&worker->polisher.rows, x, row));
        if (k < model->fits)
            return describe(model, &model->problem->fits.items[k], row, x, cause, bad_weight) ||
                   fail_memory(error);
    }
    return true;
}
