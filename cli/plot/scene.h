/* A problem of one or two free variables and its solutions, as a plot sees them. */
#ifndef SCREE_CLI_PLOT_SCENE_H
#define SCREE_CLI_PLOT_SCENE_H

#include "findings/findings.h"
#include "plot/figure.h"

#define MAX_FREE 2
#define MAX_EQUALITIES LINE_COLOURS
#define MAX_INEQUALITIES 8
#define MAX_LAYERS (1 + MAX_EQUALITIES + MAX_INEQUALITIES)
#define OBJECTIVE_LAYER 0

/* The greatest of some residuals, and mostly of just one. */
struct layer {
    const scree_relation *relation;
    size_t first, count;
};

struct scene {
    const struct findings *found;
    scree_probe *probe;
    size_t free[MAX_FREE], free_count;
    double *x; /* the fixed variables, and room for the free ones */

    /* After the objective come the equalities to draw, and then all the inequalities. */
    struct layer layers[MAX_LAYERS];
    size_t first_inequality, layer_count;
    size_t omitted_equalities;

    size_t dots;                /* how many of the solutions to mark */
    const scree_solution *star; /* the point to set apart, or NULL */
};

/* How many variables have room between their bounds. */
size_t count_free_variables(const scree_problem *problem);

/* This reports its own failure. Free the scene either way. */
bool scene_make(struct scene *scene, struct job *job, const struct findings *found);
void scene_free(struct scene *scene);

/* `at` has the free variables. Each layer's value is within PLOT_LIMIT, or NaN where it is not
 * finite; but an inequality's is then above 0, unless it holds. */
void scene_sample(struct scene *scene, const double at[MAX_FREE], double values[MAX_LAYERS]);
bool scene_is_feasible(const struct scene *scene, const double values[MAX_LAYERS]);

/* Whether a layer goes from one place to the other with no pole, jump or gap, as far as halving
 * the way a few times shows. */
bool scene_is_continuous(struct scene *scene, size_t layer, const double from[MAX_FREE],
                         const double to[MAX_FREE]);

/* How many samples a panel can afford. */
double scene_budget(const struct scene *scene);

const char *scene_variable_name(const struct scene *scene, size_t axis);

/* The dots and then the star. NULL past the last. */
const scree_solution *scene_mark(const struct scene *scene, size_t index);

#endif
