#include "plot/findings_plot.h"

#include "plot/marks.h"
#include "plot/panels.h"

#include <math.h>

#define VALUE_DIGITS 10
#define LEAST_OUTLINE 4.0 /* pixels */

static void outline_close_up(struct figure *figure, const struct panel *panel,
                             const struct scene *scene, const struct window *close_up)
{
    struct range up = scene->free_count > 1 ? close_up->ranges[1] : panel->up.range;
    struct point low = panel_point(panel, close_up->ranges[0].low, up.low);
    struct point high = panel_point(panel, close_up->ranges[0].high, up.high);
    double width = fmax(high.x - low.x, LEAST_OUTLINE);
    double height = fmax(low.y - high.y, LEAST_OUTLINE);
    svg_rectangle(&figure->svg,
                  (struct rectangle){ (low.x + high.x - width) / 2, (low.y + high.y - height) / 2,
                                      width, height },
                  symbol_attributes(SYMBOL_OUTLINE).text);
    figure_explain(figure, SYMBOL_OUTLINE, "close-up");
}

/* `close_up` is outlined, and may be NULL. */
static void draw_window(struct figure *figure, struct scene *scene, const struct window *window,
                        const struct window *close_up, const char *caption)
{
    struct panel panel = { .caption = caption };
    (scene->free_count == 1 ? draw_curve : draw_map)(figure, &panel, scene, window);
    if (close_up)
        outline_close_up(figure, &panel, scene, close_up);
    draw_marks(figure, &panel, scene);
    figure_end_panel(figure);
}

static bool draw_scene(struct figure *figure, struct job *job, const struct findings *found)
{
    struct scene scene;
    bool ok = scene_make(&scene, job, found);
    if (ok) {
        struct window whole = whole_window(&scene);
        struct window close_up;
        bool zooms = find_close_up(&close_up, &scene, &whole);
        struct cell omitted = format_cell("equations not drawn: %zu", scene.omitted_equalities);
        draw_window(figure, &scene, &whole, zooms ? &close_up : NULL,
                    scene.omitted_equalities ? omitted.text : NULL);
        if (zooms)
            draw_window(figure, &scene, &close_up, NULL, "close-up");
    }
    scene_free(&scene);
    return ok;
}

bool plot_findings(struct job *job, const struct findings *found)
{
    struct figure figure;
    figure_open(&figure);
    size_t free_count = count_free_variables(job->problem);
    bool ok = true;
    if (free_count == 0 || free_count > MAX_FREE)
        draw_history(&figure, found);
    else
        ok = draw_scene(&figure, job, found);
    struct cell answer = lists_roots(found) ? describe_solutions(found)
                                            : describe_best(found, VALUE_DIGITS, number_label);
    struct cell subtitle = format_cell("%s: %s", verdict_of(found), answer.text);
    ok = ok && figure_save(&figure, subtitle.text, job);
    figure_free(&figure);
    return ok;
}
