/* Any number of variables: the best value or the roots so far, against the work done. */
#include "plot/panels.h"

#include <math.h>
#include <stdlib.h>

#define HISTORY_WIDTH 640.0
#define HISTORY_HEIGHT 400.0

struct history {
    struct point *steps; /* evaluations and value */
    size_t count;
    bool counts_roots; /* in place of the value */
};

static void add_step(struct history *history, const struct findings *found,
                     scree_milestone milestone)
{
    double value = found->quarry == ROOTS ? sqrt(milestone.value) : milestone.value;
    if (history->counts_roots)
        value = (double)milestone.roots;
    if (isfinite(value))
        history->steps[history->count++] =
            (struct point){ fmax((double)milestone.evaluations, 1), within_plot_limit(value) };
}

static bool read_history(struct history *history, const struct findings *found)
{
    size_t count = 0;
    while (scree_result_milestone(found->result, count))
        count++;
    history->steps = calloc(count + 1, sizeof *history->steps);
    if (!history->steps)
        return false;
    history->counts_roots = count && scree_result_milestone(found->result, count - 1)->roots > 0;
    for (size_t i = 0; i < count; i++)
        add_step(history, found, *scree_result_milestone(found->result, i));
    const scree_solution *best = scree_result_best(found->result);
    if (count == 0 && best)
        add_step(
            history, found,
            (scree_milestone){ scree_result_describe(found->result)->evaluations, best->value, 0 });
    return true;
}

static struct axis work_axis(const struct history *history)
{
    struct range range = history->count ? NO_RANGE : (struct range){ 2, 2 };
    for (size_t i = 0; i < history->count; i++)
        range_include(&range, history->steps[i].x);
    return logarithmic_axis(range, false, "gradients computed");
}

/* Where the last steps are tiny beside the first, this turns values into distances from the last.
 */
static struct axis value_axis(struct history *history, const char *title)
{
    struct range all = NO_RANGE;
    struct range positive = NO_RANGE;
    for (size_t i = 0; i < history->count; i++) {
        range_include(&all, history->steps[i].y);
        if (history->steps[i].y > 0)
            range_include(&positive, history->steps[i].y);
    }
    if (history->counts_roots)
        return (struct axis){ .range = { 0, 1.06 * all.high }, .title = "roots found" };
    if (all.low >= 0 && positive.high > WIDE_RATIO * positive.low)
        return logarithmic_axis(positive, all.low == 0, title);

    double last = history->count ? history->steps[history->count - 1].y : 0;
    double midway = history->count ? fabs(history->steps[(history->count - 1) / 2].y - last) : 0;
    if (midway == 0 || range_width(all) <= WIDE_RATIO * midway)
        return (struct axis){ .range = range_padded(all, 0.06), .title = title };
    positive = NO_RANGE;
    for (size_t i = 0; i < history->count; i++) {
        history->steps[i].y = fabs(history->steps[i].y - last);
        if (history->steps[i].y > 0)
            range_include(&positive, history->steps[i].y);
    }
    return logarithmic_axis(positive, true, "distance from the final value");
}

static void draw_staircase(struct svg *svg, const struct panel *panel,
                           const struct history *history)
{
    struct point *corners = calloc(2 * history->count + 1, sizeof *corners);
    if (!corners) {
        svg->failed = true;
        return;
    }
    size_t count = 0;
    for (const struct point *step = history->steps; step < history->steps + history->count;
         step++) {
        if (count)
            corners[count++] = panel_point(panel, step->x, step[-1].y);
        corners[count++] = panel_point(panel, step->x, step->y);
    }
    svg_begin_path(svg, symbol_attributes(SYMBOL_LINE).text);
    svg_add_run(svg, corners, count, false);
    svg_end_path(svg);
    free(corners);
}

/* The star is where the final value was first reached. */
static void mark_best(struct figure *figure, const struct panel *panel,
                      const struct history *history)
{
    const struct point *best = &history->steps[history->count - 1];
    while (best > history->steps && best[-1].y == best->y)
        best--;
    draw_symbol(&figure->svg, SYMBOL_STAR, panel_point(panel, best->x, best->y));
    figure_explain(figure, SYMBOL_LINE, history->counts_roots ? "roots so far" : "best so far");
    const char *name = history->counts_roots ? "last new root" : "best";
    figure_explain(figure, SYMBOL_STAR,
                   format_cell("%s, after %.0f gradients", name, best->x).text);
}

void draw_history(struct figure *figure, const struct findings *found)
{
    struct history history = { 0 };
    if (!read_history(&history, found)) {
        figure->svg.failed = true;
        return;
    }
    struct panel panel = { .box = { .width = HISTORY_WIDTH, .height = HISTORY_HEIGHT },
                           .across = work_axis(&history),
                           .up =
                               value_axis(&history, found->quarry == ROOTS ? "residual" : "value"),
                           .aside = 12 };
    figure_begin_panel(figure, &panel);
    figure_draw_axes(figure, &panel);
    draw_staircase(&figure->svg, &panel, &history);
    if (history.count)
        mark_best(figure, &panel, &history);
    figure_end_panel(figure);
    free(history.steps);
}
