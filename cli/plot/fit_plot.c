/* A fit: for each data set and `fit` statement, the data and the model above the residuals. */
#include "plot/figure.h"
#include "plot/findings_plot.h"

#include <math.h>
#include <stdlib.h>

#define MOST_TILES 9
#define MOST_COLUMNS 3
#define VALUE_DIGITS 6
#define CROWD 200 /* points, beyond which they are drawn smaller */
#define PADDING 0.05
#define HEADROOM 0.5 /* of the data's height: how far the model may stretch its panel */

/* In pixels. */
struct tile_size {
    double width, height, residual_height;
};

struct page {
    struct figure figure;
    const struct findings *found;
    size_t sets, statements; /* those that are shown */
    size_t columns;
    struct tile_size size;
    bool any_line, any_sample, may_hide_outliers;
};

static void lay_out(struct page *page)
{
    static const struct tile_size sizes[MOST_COLUMNS] = { { 640, 340, 140 },
                                                          { 400, 260, 140 },
                                                          { 280, 180, 100 } };
    size_t sets = scree_result_describe(page->found->result)->sets;
    page->statements = at_most(scree_problem_fit_count(page->found->job->problem), MOST_TILES);
    page->sets = sets ? at_most(sets, MOST_TILES / page->statements) : 1;
    size_t tiles = page->sets * page->statements;
    page->columns = tiles == 4 || page->statements == 2 || page->statements == 4
                        ? 2
                        : at_most(tiles, MOST_COLUMNS);
    page->size = sizes[page->columns - 1];
}

static struct range range_of(const double *values, size_t count)
{
    struct range range = NO_RANGE;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            range_include(&range, values[i]);
    return range;
}

static struct axis across_axis(const scree_curve *curve)
{
    struct range range = range_of(curve->across, curve->count);
    struct axis axis = { .range = range_padded(range, PADDING),
                         .title = curve->across_title ? curve->across_title : "fitted value" };
    if (curve->is_logarithmic && range.low > 1 / PLOT_LIMIT && range.high < PLOT_LIMIT) {
        double margin = pow(range.high, PADDING) / pow(range.low, PADDING);
        axis.range = (struct range){ fmax(range.low / margin, 1 / PLOT_LIMIT),
                                     within_plot_limit(range.high * margin) };
        axis.logarithmic = true;
    }
    return axis;
}

/* A pole between two rows must not flatten the data. */
static struct range measured_range(const scree_curve *curve)
{
    struct range data = range_of(curve->measured, curve->count);
    struct range model = range_of(curve->line_model, curve->line_count);
    struct range limits = range_padded(data, HEADROOM);
    if (model.low <= model.high) {
        range_include(&data, fmax(model.low, limits.low));
        range_include(&data, fmin(model.high, limits.high));
    }
    return range_padded(data, PADDING);
}

static struct range residual_range(const scree_curve *curve)
{
    struct range range = range_of(curve->residuals, curve->count);
    double reach = fmax(fmax(-range.low, range.high), 0);
    return range_padded((struct range){ -reach, reach }, PADDING);
}

static void draw_points(struct svg *svg, const struct panel *panel, const scree_curve *curve,
                        const double *heights)
{
    svg_begin_path(svg, symbol_attributes(curve->count > CROWD ? SYMBOL_GRAIN : SYMBOL_DATUM).text);
    for (size_t i = 0; i < curve->count; i++)
        if (isfinite(heights[i]))
            svg_add_dot(svg, panel_point(panel, curve->across[i], heights[i]));
    svg_end_path(svg);
}

/* From off one edge of the panel to off the other, as at a pole. */
static bool leaps(struct range range, double from, double to)
{
    return fmin(from, to) < range.low && fmax(from, to) > range.high;
}

static void draw_model(struct svg *svg, const struct panel *panel, const scree_curve *curve)
{
    struct point *run = calloc(curve->line_count, sizeof *run);
    if (!run) {
        svg->failed = true;
        return;
    }
    const double *model = curve->line_model;
    size_t length = 0;
    svg_begin_path(svg, symbol_attributes(SYMBOL_MODEL).text);
    for (size_t i = 0; i < curve->line_count; i++) {
        if (!isfinite(model[i]) || (length && leaps(panel->up.range, model[i - 1], model[i]))) {
            svg_add_run(svg, run, length, false);
            length = 0;
        }
        if (isfinite(model[i]))
            run[length++] = panel_point(panel, curve->line_across[i], model[i]);
    }
    svg_add_run(svg, run, length, false);
    svg_end_path(svg);
    free(run);
}

static void draw_residuals(struct page *page, const struct panel *above, const scree_curve *curve)
{
    struct figure *figure = &page->figure;
    const char *weighted = page->columns < MOST_COLUMNS ? "weighted residual" : "wtd residual";
    struct panel panel = { .box = { .width = page->size.width,
                                    .height = page->size.residual_height },
                           .across = above->across,
                           .up = { .range = residual_range(curve),
                                   .title = curve->is_weighted ? weighted : "residual" },
                           .above = above };
    figure_begin_panel(figure, &panel);
    draw_points(&figure->svg, &panel, curve, curve->residuals);
    svg_line(&figure->svg, panel_point(&panel, panel.across.range.low, 0),
             panel_point(&panel, panel.across.range.high, 0), "stroke=\"#444\"");
    figure_draw_axes(figure, &panel);
    figure_end_panel(figure);
}

static void draw_tile(struct page *page, const scree_curve *curve, bool has_answer,
                      const char *caption)
{
    struct figure *figure = &page->figure;
    struct panel panel = { .box = { .width = page->size.width, .height = page->size.height },
                           .across = across_axis(curve),
                           .up = { .range = measured_range(curve), .title = curve->measured_title },
                           .caption = caption,
                           .shares_across_title = has_answer };
    figure_begin_panel(figure, &panel);
    draw_points(&figure->svg, &panel, curve, curve->measured);
    if (curve->line_count)
        draw_model(&figure->svg, &panel, curve);
    figure_draw_axes(figure, &panel);
    figure_end_panel(figure);
    if (has_answer)
        draw_residuals(page, &panel, curve);
    page->any_line |= curve->line_count > 0;
    page->any_sample |= curve->is_sample;
    page->may_hide_outliers |= curve->is_sample && !curve->has_outliers;
}

/* NULL if there is none. */
static const double *answer_for(const struct findings *found, size_t set)
{
    if (scree_result_table(found->result)) {
        struct set_fit fit = fit_of_set(found, set);
        return fit.outcome == SCREE_UNDEFINED ? NULL : fit.x;
    }
    const scree_solution *best = scree_result_best(found->result);
    return best ? best->x : NULL;
}

/* The verdict comes first, where a long name cannot push it out of sight. */
static struct cell caption_for(const struct findings *found, size_t set)
{
    struct cell number;
    const char *name = name_of_set(found, set, &number);
    scree_outcome outcome =
        scree_result_table(found->result) ? fit_of_set(found, set).outcome : SCREE_INTERRUPTED;
    const char *verdict = outcome == SCREE_UNDEFINED       ? "(undefined) "
                          : outcome == SCREE_NOT_CONVERGED ? "(not converged) "
                                                           : "";
    return format_cell("%s%s%s", verdict, name == number.text ? "set " : "", name);
}

static bool draw_tiles(struct page *page, struct job *job)
{
    const struct findings *found = page->found;
    bool is_batch = scree_result_describe(found->result)->sets > 0;
    for (size_t tile = 0; tile < page->sets * page->statements; tile++) {
        size_t set = tile / page->statements;
        const double *x = answer_for(found, set);
        scree_curve *curve = NULL;
        if (!job_check(job, scree_curve_create(&curve, job->problem, set, tile % page->statements,
                                               x, NULL, &job->error)))
            return false;
        if (tile > 0 && tile % page->columns == 0)
            figure_begin_row(&page->figure);
        struct cell caption = caption_for(found, set);
        draw_tile(page, curve, x != NULL, is_batch ? caption.text : NULL);
        scree_curve_free(curve);
    }
    return true;
}

static struct cell model_label(const struct findings *found)
{
    const scree_solution *best = scree_result_best(found->result);
    struct cell label = text_cell("model");
    for (size_t i = 0; best && i < found->variables; i++)
        label = format_cell("%s%s %s = %s", label.text, i ? "," : ":",
                            scree_problem_variable_name(found->job->problem, i),
                            number_label(best->x[i], VALUE_DIGITS).text);
    return label;
}

static void explain(struct page *page)
{
    const char *sample = page->may_hide_outliers
                             ? "a sample of the data"
                             : "a sample of the data, and the rows furthest from the model";
    figure_explain(&page->figure, SYMBOL_DATUM, page->any_sample ? sample : "data");
    if (page->any_line)
        figure_explain(&page->figure, SYMBOL_MODEL, model_label(page->found).text);
}

static struct cell subtitle_of(const struct page *page)
{
    const struct findings *found = page->found;
    size_t sets = scree_result_describe(found->result)->sets;
    size_t statements = scree_problem_fit_count(found->job->problem);
    struct cell text = sets ? describe_batch(found)
                            : format_cell("%s: %s", verdict_of(found),
                                          describe_best(found, VALUE_DIGITS, number_label).text);
    if (page->sets < sets)
        text = format_cell("%s; showing the first %zu of %zu", text.text, page->sets, sets);
    if (page->statements < statements)
        text = format_cell("%s; showing %zu of %zu fit statements", text.text, page->statements,
                           statements);
    return text;
}

bool plot_fit(struct job *job, const struct findings *found)
{
    struct page page = { .found = found };
    figure_open(&page.figure);
    lay_out(&page);
    bool ok = draw_tiles(&page, job);
    explain(&page);
    ok = ok && figure_save(&page.figure, subtitle_of(&page).text, job);
    figure_free(&page.figure);
    return ok;
}
