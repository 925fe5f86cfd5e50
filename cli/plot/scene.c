#include "plot/scene.h"

#include <math.h>
#include <stdlib.h>

#define MAX_DOTS 1000
#define PANEL_WORK 6e7 /* instructions, as the probe counts them: about half a second */
#define HALVINGS 6

size_t count_free_variables(const scree_problem *problem)
{
    size_t count = 0;
    for (size_t i = 0; i < scree_problem_variable_count(problem); i++)
        count += scree_problem_lower_bounds(problem)[i] < scree_problem_upper_bounds(problem)[i];
    return count;
}

static void add_equalities(struct scene *scene, const scree_relation *relation)
{
    size_t drawn = at_most(relation->count, 1 + MAX_EQUALITIES - scene->layer_count);
    for (size_t k = 0; k < drawn; k++)
        scene->layers[scene->layer_count++] = (struct layer){ relation, relation->first + k, 1 };
    scene->omitted_equalities += relation->count - drawn;
    scene->first_inequality = scene->layer_count;
}

/* Apart, their edges are smooth, and show a region too thin for the grid. The last takes the rest.
 */
static void add_inequalities(struct scene *scene, const scree_relation *relation)
{
    size_t apart =
        at_most(relation->count, scene->first_inequality + MAX_INEQUALITIES - scene->layer_count);
    for (size_t k = 0; k < apart; k++)
        scene->layers[scene->layer_count++] = (struct layer){ relation, relation->first + k, 1 };
    scene->layers[scene->layer_count - 1].count += relation->count - apart;
}

static bool has_curve(const struct scene *scene, const scree_relation *equality)
{
    return equality->kind == SCREE_EQUATION ? scene->found->quarry == ROOTS : scene->free_count > 1;
}

static void choose_layers(struct scene *scene)
{
    scene->first_inequality = scene->layer_count = OBJECTIVE_LAYER + 1;
    const scree_relation *relation = NULL;
    for (size_t i = 0; (relation = scree_probe_relation(scene->probe, i)); i++) {
        if (relation->kind == SCREE_INEQUALITY)
            add_inequalities(scene, relation);
        else if (has_curve(scene, relation))
            add_equalities(scene, relation);
    }
}

bool scene_make(struct scene *scene, struct job *job, const struct findings *found)
{
    *scene = (struct scene){
        .found = found,
        .x = calloc(found->variables, sizeof *scene->x),
        .dots = at_most(scree_result_describe(found->result)->solution_count, MAX_DOTS),
        .star = lists_roots(found) ? NULL : scree_result_best(found->result),
    };
    if (!scene->x)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    if (!job_check(job, scree_probe_create(&scene->probe, job->problem, NULL, &job->error)))
        return false;
    for (size_t i = 0; i < found->variables; i++) {
        scene->x[i] = scree_problem_lower_bounds(job->problem)[i];
        if (scene->x[i] < scree_problem_upper_bounds(job->problem)[i] &&
            scene->free_count < MAX_FREE)
            scene->free[scene->free_count++] = i;
    }
    if (scene->star && scene->dots == 1)
        scene->dots = 0;
    choose_layers(scene);
    return true;
}

void scene_free(struct scene *scene)
{
    scree_probe_free(scene->probe);
    free(scene->x);
}

static double finite_or_nan(double value)
{
    return isfinite(value) ? within_plot_limit(value) : NAN;
}

static double worst_residual(const struct layer *layer, const double *residuals)
{
    double worst = -PLOT_LIMIT;
    for (size_t i = layer->first; i < layer->first + layer->count; i++)
        worst = fmax(worst, fmin(residuals[i], PLOT_LIMIT));
    return worst;
}

void scene_sample(struct scene *scene, const double at[MAX_FREE], double values[MAX_LAYERS])
{
    for (size_t axis = 0; axis < at_most(scene->free_count, MAX_FREE); axis++)
        scene->x[scene->free[axis]] = at[axis];
    const double *residuals = NULL;
    values[OBJECTIVE_LAYER] = finite_or_nan(scree_probe_run(scene->probe, scene->x, &residuals));
    for (size_t k = OBJECTIVE_LAYER + 1; k < scene->layer_count; k++)
        values[k] = k < scene->first_inequality ? finite_or_nan(residuals[scene->layers[k].first])
                                                : worst_residual(&scene->layers[k], residuals);
}

bool scene_is_feasible(const struct scene *scene, const double values[MAX_LAYERS])
{
    for (size_t k = scene->first_inequality; k < scene->layer_count; k++)
        if (values[k] > 0)
            return false;
    return true;
}

static double sample_between(struct scene *scene, size_t layer, const double from[MAX_FREE],
                             const double to[MAX_FREE], double fraction)
{
    double at[MAX_FREE];
    double values[MAX_LAYERS] = { 0 };
    for (size_t axis = 0; axis < MAX_FREE; axis++)
        at[axis] = range_at((struct range){ from[axis], to[axis] }, fraction);
    scene_sample(scene, at, values);
    return values[layer];
}

bool scene_is_continuous(struct scene *scene, size_t layer, const double from[MAX_FREE],
                         const double to[MAX_FREE])
{
    struct range way = { 0, 1 };
    double first = sample_between(scene, layer, from, to, 0);
    double last = sample_between(scene, layer, from, to, 1);
    double change = fabs(last - first);
    for (int i = 0; i < HALVINGS; i++) {
        double half = range_at(way, 0.5);
        double middle = sample_between(scene, layer, from, to, half);
        if (isnan(middle))
            return false;
        if (fabs(middle - first) > fabs(last - middle)) {
            way.high = half;
            last = middle;
        } else {
            way.low = half;
            first = middle;
        }
        if (fabs(last - first) <= 0.7 * change)
            return true;
    }
    return false;
}

double scene_budget(const struct scene *scene)
{
    return PANEL_WORK / fmax(scree_probe_cost(scene->probe), 1);
}

const char *scene_variable_name(const struct scene *scene, size_t axis)
{
    return scree_problem_variable_name(scene->found->job->problem, scene->free[axis]);
}

const scree_solution *scene_mark(const struct scene *scene, size_t index)
{
    if (index < scene->dots)
        return scree_result_solution(scene->found->result, index);
    return index == scene->dots ? scene->star : NULL;
}
