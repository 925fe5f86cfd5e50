#include "optim/advice.h"

#include "ir/build.h"
#include "ir/first_nan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool find_cause(struct search_goal *goal, const double *x, struct error *cause)
{
    struct problem *problem = goal->problem;
    struct graph *graph = &problem->graph;
    if (!goal->solve &&
        !find_first_nan(problem, node_times(graph, goal->sign, problem->objective), x, cause))
        return false;
    return cause->kind != ERROR_NONE || !goal->relations.size ||
           find_first_nan(problem, relations_array(graph, &goal->relations, member_residual, NULL),
                          x, cause);
}

/* At the first start. */
static bool explain_undefined(struct search *search)
{
    const struct box *box = &search->goal.box;
    const double *given = search->options->initial;
    double *x = ALLOCATE(double, box->count);
    if (!x)
        return false;
    box_sample(box, 4, x);
    for (size_t i = 0; i < box->count; i++)
        if (given || !isnan(box->sides[i].guess))
            x[i] = given ? given[i] : box->sides[i].guess;
    bool ok = find_cause(&search->goal, x, &search->result->cause);
    free(x);
    bool overflows = search->result->cause.kind == ERROR_NONE && !search->plan.f64;
    text_printf(&search->result->advice, "the formula was NaN or infinite at every start: %s\n",
                overflows ? "try --precision f64" : "check the bounds, or give a guess");
    return ok;
}

static void explain_infeasible(struct search *search)
{
    struct search_result *result = search->result;
    struct examiner *examiner = &search->census.examiner;
    size_t worst = worst_relation(&examiner->test, result->best.x);
    error_set(&result->cause, ERROR_INPUT,
              family_at(&search->goal.relations, (uint32_t)worst)->relation.span,
              "the nearest point that was found misses this constraint by %g",
              fabs(examiner->test.excesses[worst]));
    text_add(&result->advice,
             "no point met every constraint: they may conflict with each other, or "
             "with the bounds\n");
}

static void explain_not_converged(struct search *search)
{
    struct text *advice = &search->result->advice;
    if (search->census.best_runs_away)
        text_add(advice, "the objective levels off far away, and has no best point: check the "
                         "formula, or bound the variables\n");
    else
        text_printf(advice, "the best point was still moving after %d steps: try more --steps\n",
                    search->steps);
}

bool advise(struct search *search)
{
    const struct plan *plan = &search->plan;
    struct search_result *result = search->result;
    struct text *advice = &result->advice;
    bool answered = result->status == SEARCH_CONVERGED;
    if (result->status != SEARCH_UNBOUNDED &&
        (most_diverged(result) || (result->diverged && !answered)))
        text_printf(advice,
                    "%" PRIu64 " of %" PRIu64 " starts diverged at the step size %g: try a smaller "
                    "--lr, a narrower --start-in, or --method auto\n",
                    result->diverged, result->starts, plan->learning_rate);
    else if (result->status == SEARCH_NOT_CONVERGED)
        explain_not_converged(search);
    if (result->status == SEARCH_UNBOUNDED)
        text_add(advice, "the objective goes on improving without end: check the formula, or bound "
                         "the variables\n");
    if (result->status == SEARCH_NO_ROOT && result->best.x && result->best.value == 0)
        text_add(advice,
                 "that residual is 0 only through rounding or underflow, so it shows no root\n");
    if (result->status == SEARCH_INFEASIBLE)
        explain_infeasible(search);
    if (answered && search->goal.sign * result->best.value > search_target(search))
        text_printf(advice, "the target %g was not reached\n", search->options->target);
    if (is_second_order(plan->method) &&
        !(isnan(search->options->learning_rate) && isnan(search->options->momentum)))
        text_add(advice,
                 "--lr and --momentum had no effect: they are for momentum, nesterov and adam\n");
    if (search->out_of_budget && (answered || result->status == SEARCH_NO_ROOT))
        text_printf(
            advice,
            "the search used up its default work, and a longer one may find %s: try --time 60\n",
            search->goal.solve ? "more" : "a better point");
    return result->status != SEARCH_UNDEFINED || explain_undefined(search);
}
