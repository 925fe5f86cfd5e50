/* What curves and maps both draw over a scene. */
#ifndef SCREE_CLI_PLOT_MARKS_H
#define SCREE_CLI_PLOT_MARKS_H

#include "plot/scene.h"

/* Those solutions that are within the panel, and their entries in the legend. */
void draw_marks(struct figure *figure, const struct panel *panel, const struct scene *scene);

/* The symbol of an equality's layer, which this adds to the legend. */
enum symbol explain_equality(struct figure *figure, const struct scene *scene, size_t layer);

/* These add the symbol to the legend, and give its attributes. */
struct cell explain_undefined(struct figure *figure);
struct cell explain_infeasible(struct figure *figure);

/* What a curve shows of a solution: its value or, for roots, 0. */
double height_of_mark(const struct scene *scene, const scree_solution *mark);

#endif
