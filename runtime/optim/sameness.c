#include "optim/sameness.h"

#include "ir/uncertainty.h"

#include <math.h>
#include <stdlib.h>

#define NEAR 1e-4           /* of a variable's scale */
#define MAX_WORK 3e7        /* in instructions; after that, near points are the same */
#define OFF_CENTRE 0.381966 /* since a third root often lies halfway */

bool sameness_make(struct sameness *sameness, struct search_goal *goal)
{
    struct graph *graph = &goal->problem->graph;
    node_id rounding = derive_rounding(graph, goal->objective);
    *sameness = (struct sameness){
        .goal = goal,
        .rounding = graph->failed ? NULL : evaluator_create(graph, &rounding, 1),
        .between = ALLOCATE(double, goal->box.count),
    };
    return sameness->rounding && sameness->between;
}

void sameness_free(struct sameness *sameness)
{
    evaluator_free(sameness->rounding);
    free(sameness->between);
}

static bool has_ridge_between(struct sameness *sameness, const double *a, const double *b)
{
    struct search_goal *goal = sameness->goal;
    sameness->work += 2 * goal->work;
    for (size_t i = 0; i < goal->box.count; i++)
        sameness->between[i] = a[i] + OFF_CENTRE * (b[i] - a[i]);
    double rise =
        goal_value(goal, sameness->between) - fmax(goal_value(goal, a), goal_value(goal, b));
    return rise > 0 && rise > 2 * goal_evaluate(goal, sameness->rounding, sameness->between, NULL);
}

bool are_same(struct sameness *sameness, const double *a, const double *b, double precision)
{
    const struct box *box = &sameness->goal->box;
    bool digits_agree = true;
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        double scale = side->open ? fmax(side->scale, fabs(a[i])) : side->scale;
        double distance = fabs(a[i] - b[i]);
        if (!(distance <= NEAR * scale))
            return false;
        digits_agree &= distance <= precision * fabs(a[i]);
    }
    return digits_agree || sameness->work > MAX_WORK || !has_ridge_between(sameness, a, b);
}
