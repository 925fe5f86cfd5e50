#include "optim/survey.h"

#include "support/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Times a constraint's constant. */
#define LEAST_TERMS 1e-4
#define MOST_TERMS 1e5

static double curvature_along_gradient(struct search_goal *goal, double *x, const double *gradient,
                                       double *moved_gradient)
{
    const struct box *box = &goal->box;
    double reach = 0;
    for (size_t i = 0; i < box->count; i++)
        reach = fmax(reach, fabs(gradient[i]) / box->sides[i].scale);
    double distance = 0;
    for (size_t i = 0; i < box->count; i++) {
        double moved = side_clamp(&box->sides[i], x[i] - 1e-3 * gradient[i] / reach);
        distance = hypot(distance, moved - x[i]);
        x[i] = moved;
    }
    goal_gradient(goal, x, moved_gradient);
    double change = 0;
    for (size_t i = 0; i < box->count; i++)
        change = hypot(change, moved_gradient[i] - gradient[i]);
    /* Where the objective is straight, a step may go a tenth of the way across. */
    return fmax(change / distance, 10 * reach);
}

static bool survey_constraints(struct search_goal *goal, double *x)
{
    size_t m = goal->penalty_count;
    double *terms = allocate(SURVEY_POINTS, m * sizeof *terms);
    if (!terms)
        return false;
    for (unsigned k = 0; k < SURVEY_POINTS; k++) {
        box_sample(&goal->box, k, x);
        goal_evaluate(goal, &goal->terms, x, terms + k * m);
    }
    memset(x, 0, goal->box.count * sizeof *x);
    goal_evaluate(goal, &goal->terms, x, goal->constant_terms);

    bool open = box_is_open(&goal->box);
    for (size_t j = 0; j < m; j++) {
        double seen[SURVEY_POINTS];
        size_t count = 0;
        for (unsigned k = 0; k < SURVEY_POINTS; k++)
            if (isnormal(terms[k * m + j]))
                seen[count++] = terms[k * m + j];
        double usual = goal->usual_terms[j] = count ? sorted_quantile(seen, count, 0.5) : 1;
        bool has_constant = isnormal(goal->constant_terms[j]);
        goal->constant_terms[j] = has_constant ? fmin(goal->constant_terms[j], usual) : usual;
        goal->term_floors[j] = LEAST_TERMS * goal->constant_terms[j];
        goal->term_caps[j] = has_constant && open
                                 ? MOST_TERMS * fmax(goal->constant_terms[j], usual / MOST_TERMS)
                                 : INFINITY;
    }
    free(terms);
    return true;
}

bool take_survey(struct survey *survey, struct search_goal *goal,
                 const struct search_options *options, struct error *error)
{
    size_t n = goal->box.count;
    double *x = ALLOCATE(double, 3 * n);
    if (!x)
        return fail_memory(error);
    double *gradient = x + n;
    double values[SURVEY_POINTS];
    size_t defined = 0;
    *survey = (struct survey){ .least = INFINITY, .greatest = -INFINITY };
    for (unsigned k = 0; k < SURVEY_POINTS; k++) {
        box_sample(&goal->box, k, x);
        for (size_t i = 0; options->initial && k % 2 && i < n; i++)
            x[i] = options->initial[options->starts * k / SURVEY_POINTS * n + i];
        double value = goal_gradient(goal, x, gradient);
        if (!isfinite(value))
            continue;
        values[defined++] = value;
        survey->least = fmin(survey->least, value);
        survey->greatest = fmax(survey->greatest, value);
        for (size_t i = 0; i < n; i++)
            if (isfinite(gradient[i]))
                survey->steepest = fmax(survey->steepest, fabs(gradient[i]));
        double curvature = curvature_along_gradient(goal, x, gradient, gradient + n);
        if (isfinite(curvature))
            survey->curvature = fmax(survey->curvature, curvature);
    }
    bool ok = !goal->penalty_count || survey_constraints(goal, x);
    free(x);

    survey->middle = sorted_quantile(values, defined, 0.5);
    for (size_t k = 0; k < defined; k++)
        values[k] = fabs(values[k] - survey->middle);
    survey->spread = defined == 1 ? fabs(survey->middle) : sorted_quantile(values, defined, 0.5);
    return ok || fail_memory(error);
}
