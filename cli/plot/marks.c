#include "plot/marks.h"

#include <float.h>
#include <math.h>

#define CROWD 60
#define COORDINATE_DIGITS 6
#define OVERHANG 1e-6 /* of a panel, so that a point on its edge is not lost to rounding */

double height_of_mark(const struct scene *scene, const scree_solution *mark)
{
    return scene->found->quarry == ROOTS ? 0 : mark->value;
}

static bool is_on_axis(const struct axis *axis, double value)
{
    return fabs(axis_fraction(axis, value) - 0.5) <= 0.5 + OVERHANG;
}

static bool draw_mark(struct figure *figure, const struct panel *panel, const struct scene *scene,
                      const scree_solution *mark, enum symbol symbol)
{
    double across = mark->x[scene->free[0]];
    double up = scene->free_count > 1 ? mark->x[scene->free[1]] : height_of_mark(scene, mark);
    /* At a pole the value is off the scale, but its place still tells. */
    if (scene->free_count == 1)
        up = fmin(fmax(up, panel->up.range.low), panel->up.range.high);
    if (!is_on_axis(&panel->across, across) || !is_on_axis(&panel->up, up))
        return false;
    draw_symbol(&figure->svg, symbol, panel_point(panel, across, up));
    return true;
}

/* With more digits where the axis is short beside its distance from 0. */
static struct cell coordinate_label(const struct scene *scene, const struct panel *panel,
                                    size_t axis)
{
    double x = scene->star->x[scene->free[axis]];
    double width = range_width(axis ? panel->up.range : panel->across.range);
    double digits = fmin(COORDINATE_DIGITS + log10(fmax(fabs(x) / width, 1)), DBL_DIG);
    return format_cell("%s = %s", scene_variable_name(scene, axis),
                       number_label(x, (int)digits).text);
}

static struct cell star_label(const struct scene *scene, const struct panel *panel)
{
    const scree_summary *summary = scree_result_describe(scene->found->result);
    const char *name = "best";
    if (summary->outcome == SCREE_INFEASIBLE)
        name = "least infeasible";
    else if (scene->found->quarry == ROOTS)
        name = summary->solution_count ? "root" : "least residual";
    if (scene->free_count == 1)
        return format_cell("%s: %s", name, coordinate_label(scene, panel, 0).text);
    return format_cell("%s: %s, %s", name, coordinate_label(scene, panel, 0).text,
                       coordinate_label(scene, panel, 1).text);
}

static struct cell dots_label(const struct scene *scene)
{
    const scree_summary *summary = scree_result_describe(scene->found->result);
    bool all =
        scene->dots == summary->solution_count && !summary->more_solutions && !summary->dimension;
    const char *noun = solution_noun(scene->found, scene->dots);
    if (all)
        return format_cell("%zu %s", scene->dots, noun);
    return format_cell("%s%zu of the %s", scene->found->quarry == ROOTS ? "" : "the best ",
                       scene->dots, solution_noun(scene->found, 2));
}

void draw_marks(struct figure *figure, const struct panel *panel, const struct scene *scene)
{
    enum symbol dot = scene->dots > CROWD ? SYMBOL_SPECK : SYMBOL_DOT;
    for (size_t i = 0; i < scene->dots; i++)
        if (draw_mark(figure, panel, scene, scene_mark(scene, i), dot))
            figure_explain(figure, dot, dots_label(scene).text);
    if (scene->star && draw_mark(figure, panel, scene, scene->star, SYMBOL_STAR))
        figure_explain(figure, SYMBOL_STAR, star_label(scene, panel).text);
}

enum symbol explain_equality(struct figure *figure, const struct scene *scene, size_t layer)
{
    const scree_relation *relation = scene->layers[layer].relation;
    struct cell label = text_cell(relation->text);
    if (relation->count > 1)
        label = format_cell("%zu of %zu: %s", scene->layers[layer].first - relation->first + 1,
                            relation->count, relation->text);
    /* Over bands of blue, the first colour would be lost. */
    enum symbol symbol = line_symbol(scene->found->quarry == ROOTS ? layer - 1 : layer);
    figure_explain(figure, symbol, label.text);
    return symbol;
}

struct cell explain_undefined(struct figure *figure)
{
    figure_explain(figure, SYMBOL_UNDEFINED, "NaN or infinite");
    return symbol_attributes(SYMBOL_UNDEFINED);
}

struct cell explain_infeasible(struct figure *figure)
{
    figure_explain(figure, SYMBOL_INFEASIBLE, "infeasible");
    return symbol_attributes(SYMBOL_INFEASIBLE);
}
