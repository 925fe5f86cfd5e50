/* Plans a search, runs its descents, and takes their census. */
#include "optim/advice.h"
#include "optim/census/answer.h"

#include <math.h>
#include <stdlib.h>

/* A target is mostly a published value, rounded. */
#define TARGET_SLACK 1e-6

struct search_options search_defaults(void)
{
    return (struct search_options){ .steps = -1,
                                    .learning_rate = NAN,
                                    .momentum = NAN,
                                    .tolerance = NAN,
                                    .time_limit = NAN,
                                    .target = NAN,
                                    .start_low = NAN,
                                    .start_high = NAN,
                                    .polish = true };
}

double search_target(const struct search *search)
{
    double target = search->goal.sign * search->options->target;
    double spread = search->plan.survey.spread;
    double floor = target == 0 && spread > 0 ? 1e-12 * fmin(spread, 1) : 0;
    return isinf(target) ? target : target + TARGET_SLACK * fabs(target) + floor;
}

bool record_best(struct search *search, double value)
{
    milestone_list *history = &search->result->history;
    double sign = search->goal.sign;
    const struct milestone *last = history->count ? &history->items[history->count - 1] : NULL;
    double before = last ? sign * last->value : INFINITY;
    size_t roots = search->census.roots;
    if (roots ? last && roots <= last->roots : !(value < before))
        return true;
    struct milestone next = { search->result->evaluations, sign * fmin(value, before), roots };
    return LIST_PUSH(history, next);
}

/* The device's rounding may have made earlier values look better than the answer. */
static bool end_history(struct search *search)
{
    struct search_result *result = search->result;
    double sign = search->goal.sign;
    if (!result->best.x || result->status == SEARCH_INFEASIBLE)
        return true;
    struct milestone end = { result->evaluations, result->best.value,
                             search->goal.solve ? result->points.count : 0 };
    for (size_t k = 0; k < result->history.count; k++) {
        struct milestone *earlier = &result->history.items[k];
        earlier->value = sign * fmax(sign * earlier->value, sign * end.value);
        earlier->roots = earlier->roots < end.roots ? earlier->roots : end.roots;
    }
    return LIST_PUSH(&result->history, end);
}

bool starts_from_guess(const struct search *search)
{
    const struct box *box = &search->goal.box;
    for (size_t i = 0; !search->options->initial && i < box->count; i++)
        if (!isnan(box->sides[i].guess))
            return true;
    return false;
}

static bool conclude(struct search *search, struct error *error)
{
    struct search_result *result = search->result;
    bool polish = search->census.examiner.polish &= !search->watch.interrupted;
    if (!write_answer(&search->census, result))
        return fail_memory(error);
    /* Without the refinement, the census only describes the points that the descents found. */
    result->evaluations += polish ? search->goal.gradients : 0;
    result->search_seconds = polish ? watch_seconds(&search->watch) : search->descended;
    result->compile_seconds = search->watch.build_seconds;
    result->f64 = search->plan.f64;

    search->watch.fraction = search->watch.interrupted ? search->watch.fraction : 1;
    watch_report(&search->watch);
    if (search->watch.interrupted)
        result->status = SEARCH_INTERRUPTED;
    return (end_history(search) && (search->watch.interrupted || advise(search))) ||
           fail_memory(error);
}

bool search_run(struct problem *problem, struct device *device,
                const struct search_options *options, struct search_result *result,
                struct error *error)
{
    *result = (struct search_result){ .chance_of_new = NAN };
    struct search search = {
        .options = options, .device = device, .watch = watch_start(options), .result = result
    };
    bool ok = goal_make(&search.goal, problem, options->solve, options->start_low,
                        options->start_high, error) &&
              (!options->initial || box_check_starts(&search.goal.box, problem, options->initial,
                                                     options->starts, error)) &&
              plan_search(&search.plan, &search.goal, device_describe(device), options, error) &&
              (census_make(&search.census, &search.goal, &search.watch) || fail_memory(error));
    watch_built(&search.watch, search.watch.began);
    search.goal.gradients = 0;
    ok = ok && (is_second_order(search.plan.method) ? run_rounds : run_waves)(&search, error) &&
         conclude(&search, error);
    census_free(&search.census);
    goal_free(&search.goal);
    return ok;
}

void search_result_free(struct search_result *result)
{
    for (size_t i = 0; i < result->points.count; i++)
        free(result->points.items[i].x);
    free(result->points.items);
    free(result->best.x);
    free(result->history.items);
    text_free(&result->advice);
}
