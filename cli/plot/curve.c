/* One variable: the objective, or the residual of each equation. */
#include "plot/marks.h"
#include "plot/panels.h"
#include "plot/quantiles.h"

#include <math.h>
#include <stdlib.h>

#define CURVE_WIDTH 640.0
#define CURVE_HEIGHT 400.0
#define MOST_SAMPLES 1278 /* a prime number of steps, so that samples miss most round numbers */
#define FEWEST_SAMPLES 32
#define SUSPECT_STEP 8.0 /* pixels between neighbours, beyond which the curve may be broken */
#define DWARFING 12.0    /* how much taller the extremes may make the panel */

struct sample {
    double x, values[MAX_LAYERS];
};

struct curve {
    struct scene *scene;
    size_t first_layer, end_layer; /* those that are drawn as lines */
    struct sample *samples;
    size_t count;
    double *numbers;   /* room for a value of each sample and layer */
    struct point *run; /* and for a point of each sample */
};

/* The marks are among the places, so that the curve goes through them however narrow their wells.
 */
static bool make_curve(struct curve *curve, struct range range)
{
    struct scene *scene = curve->scene;
    size_t even = (size_t)fmax(fmin(scene_budget(scene), MOST_SAMPLES), FEWEST_SAMPLES);
    size_t most = even + scene->dots + 1;
    curve->samples = calloc(most, sizeof *curve->samples);
    curve->numbers = calloc(most * MAX_LAYERS, sizeof *curve->numbers);
    curve->run = calloc(most, sizeof *curve->run);
    if (!curve->samples || !curve->numbers || !curve->run)
        return false;

    double *places = curve->numbers;
    size_t count = 0;
    for (; count < even; count++)
        places[count] = range_at(range, (double)count / (double)(even - 1));
    const scree_solution *mark = NULL;
    for (size_t i = 0; (mark = scene_mark(scene, i)); i++)
        if (mark->x[scene->free[0]] > range.low && mark->x[scene->free[0]] < range.high)
            places[count++] = mark->x[scene->free[0]];
    curve->count = sort_numbers(places, count);
    for (size_t i = 0; i < curve->count; i++) {
        curve->samples[i].x = places[i];
        scene_sample(scene, (double[MAX_FREE]){ places[i] }, curve->samples[i].values);
    }
    return true;
}

/* Leaves out the extremes where, as at a pole, they would flatten all the rest. */
static struct range usual_range(const double *sorted, size_t count)
{
    static const double tails[] = { 0, 0.02, 0.1, 0.25 };
    struct range range = NO_RANGE;
    for (size_t k = sizeof tails / sizeof *tails; count && k-- > 0;) {
        struct range wider = { quantile(sorted, count, tails[k]),
                               quantile(sorted, count, 1 - tails[k]) };
        double width = range_width(range);
        if (width > 1e-6 * fmax(fabs(range.low), fabs(range.high)) &&
            range_width(wider) > DWARFING * width)
            return range_padded(range, 0.1);
        range = wider;
    }
    return range;
}

static struct range range_of_heights(const struct curve *curve, struct range across)
{
    const struct scene *scene = curve->scene;
    size_t count = 0;
    for (size_t i = 0; i < curve->count; i++)
        for (size_t layer = curve->first_layer; layer < curve->end_layer; layer++)
            curve->numbers[count++] = curve->samples[i].values[layer];
    count = sort_numbers(curve->numbers, count);
    struct range range = usual_range(curve->numbers, count);
    if (count) {
        range.low = fmax(range.low, curve->numbers[0]);
        range.high = fmin(range.high, curve->numbers[count - 1]);
    }
    if (scene->found->quarry == ROOTS)
        range_include(&range, 0);
    bool bounded = scree_result_describe(scene->found->result)->outcome != SCREE_UNBOUNDED;
    const scree_solution *mark = NULL;
    for (size_t i = 0; bounded && (mark = scene_mark(scene, i)); i++)
        if (mark->x[scene->free[0]] >= across.low && mark->x[scene->free[0]] <= across.high)
            range_include(&range, height_of_mark(scene, mark));
    return range_padded(range, 0.06);
}

static bool is_undefined(const struct curve *curve, size_t i)
{
    for (size_t layer = curve->first_layer; layer < curve->end_layer; layer++)
        if (isnan(curve->samples[i].values[layer]))
            return true;
    return false;
}

static bool is_infeasible(const struct curve *curve, size_t i)
{
    return !scene_is_feasible(curve->scene, curve->samples[i].values);
}

/* Halfway between sample i and the one before. */
static double border_before(const struct curve *curve, const struct panel *panel, size_t i)
{
    double before = curve->samples[i ? i - 1 : 0].x;
    double after = curve->samples[at_most(i, curve->count - 1)].x;
    return panel_point(panel, (before + after) / 2, panel->up.range.low).x;
}

static void shade(struct figure *figure, const struct panel *panel, const struct curve *curve,
                  bool (*applies)(const struct curve *curve, size_t i),
                  struct cell (*explain)(struct figure *figure))
{
    for (size_t first = 0, end = 0; first < curve->count; first = ++end) {
        while (end < curve->count && applies(curve, end))
            end++;
        if (end == first)
            continue;
        struct rectangle strip = panel->box;
        strip.left = border_before(curve, panel, first);
        strip.width = border_before(curve, panel, end) - strip.left;
        svg_rectangle(&figure->svg, strip, explain(figure).text);
    }
}

static void draw_line(struct svg *svg, const struct panel *panel, const struct curve *curve,
                      size_t layer, enum symbol symbol)
{
    size_t length = 0;
    svg_begin_path(svg, symbol_attributes(symbol).text);
    for (const struct sample *at = curve->samples; at < curve->samples + curve->count; at++) {
        struct point point = panel_point(panel, at->x, at->values[layer]);
        bool broken = isnan(point.y);
        if (!broken && length && !(fabs(point.y - curve->run[length - 1].y) <= SUSPECT_STEP))
            broken = !scene_is_continuous(curve->scene, layer, (double[MAX_FREE]){ at[-1].x },
                                          (double[MAX_FREE]){ at->x });
        if (broken) {
            svg_add_run(svg, curve->run, length, false);
            length = 0;
        }
        if (!isnan(point.y))
            curve->run[length++] = point;
    }
    svg_add_run(svg, curve->run, length, false);
    svg_end_path(svg);
}

static void draw_layers(struct figure *figure, const struct panel *panel, const struct curve *curve)
{
    struct svg *svg = &figure->svg;
    shade(figure, panel, curve, is_undefined, explain_undefined);
    shade(figure, panel, curve, is_infeasible, explain_infeasible);
    if (curve->first_layer == OBJECTIVE_LAYER) {
        figure_explain(figure, SYMBOL_LINE, "objective");
        draw_line(svg, panel, curve, OBJECTIVE_LAYER, SYMBOL_LINE);
        return;
    }
    svg_line(svg, panel_point(panel, panel->across.range.low, 0),
             panel_point(panel, panel->across.range.high, 0), "stroke=\"#444\"");
    for (size_t layer = curve->first_layer; layer < curve->end_layer; layer++)
        draw_line(svg, panel, curve, layer, explain_equality(figure, curve->scene, layer));
}

void draw_curve(struct figure *figure, struct panel *panel, struct scene *scene,
                const struct window *window)
{
    bool roots = scene->found->quarry == ROOTS;
    struct curve curve = { .scene = scene,
                           .first_layer = roots ? OBJECTIVE_LAYER + 1 : OBJECTIVE_LAYER,
                           .end_layer = roots ? scene->first_inequality : OBJECTIVE_LAYER + 1 };
    bool made = make_curve(&curve, window->ranges[0]);
    panel->box = (struct rectangle){ .width = CURVE_WIDTH, .height = CURVE_HEIGHT };
    panel->across =
        (struct axis){ .range = window->ranges[0], .title = scene_variable_name(scene, 0) };
    panel->up = (struct axis){ .range = made ? range_of_heights(&curve, window->ranges[0])
                                             : (struct range){ 0, 1 },
                               .title = roots ? "left side - right side" : "value" };
    panel->aside = 12;
    figure_begin_panel(figure, panel);
    if (made)
        draw_layers(figure, panel, &curve);
    else
        figure->svg.failed = true;
    figure_draw_axes(figure, panel);
    free(curve.samples);
    free(curve.numbers);
    free(curve.run);
}
