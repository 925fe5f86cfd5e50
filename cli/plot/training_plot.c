/* The losses against the epoch and, beneath them, any accuracy. */
#include "plot/training_plot.h"

#include "plot/figure.h"

#include <math.h>
#include <stdlib.h>

#define WIDTH 640.0
#define LOSS_HEIGHT 340.0
#define ACCURACY_HEIGHT 200.0
#define PADDING 0.06
#define LEAST_EPOCHS 10 /* with fewer, the axis would have labels between the epochs */
#define MOST_DOTS 40
#define LOSS_DIGITS 4

enum series { SERIES_LOSS, SERIES_VAL_LOSS, SERIES_ACCURACY };

static double value_of(const scree_training *training, size_t index, enum series series)
{
    const scree_epoch *epoch = scree_training_epoch(training, index);
    double value = series == SERIES_LOSS       ? epoch->loss
                   : series == SERIES_VAL_LOSS ? epoch->val_loss
                                               : 100 * epoch->val_accuracy;
    return isfinite(value) ? within_plot_limit(value) : NAN;
}

static struct range range_with(struct range range, const scree_training *training,
                               enum series series)
{
    for (size_t i = 0; scree_training_epoch(training, i); i++)
        range_include(&range, value_of(training, i, series));
    return range;
}

static void draw_series(struct figure *figure, const struct panel *panel,
                        const scree_training *training, enum series series)
{
    static const char *const labels[] = { "training loss", "validation loss",
                                          "validation accuracy" };
    size_t epochs = scree_training_describe(training)->epoch_count;
    struct point *points = calloc(epochs + 1, sizeof *points);
    if (!points) {
        figure->svg.failed = true;
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < epochs; i++)
        if (!isnan(value_of(training, i, series)))
            points[count++] = panel_point(panel, (double)(i + 1), value_of(training, i, series));
    if (count > 0) {
        svg_begin_path(&figure->svg, symbol_attributes(line_symbol(series)).text);
        svg_add_run(&figure->svg, points, count, false);
        svg_end_path(&figure->svg);
        figure_explain(figure, line_symbol(series), labels[series]);
    }
    for (size_t i = 0; count <= MOST_DOTS && i < count; i++)
        draw_symbol(&figure->svg, SYMBOL_SPECK, points[i]);
    free(points);
}

static void draw_panel(struct figure *figure, struct panel *panel, const scree_training *training,
                       enum series first, enum series last)
{
    figure_begin_panel(figure, panel);
    figure_draw_axes(figure, panel);
    for (enum series series = first; series <= last; series++)
        draw_series(figure, panel, training, series);
    figure_end_panel(figure);
}

static struct cell describe_end(const scree_training *training, const char *verdict)
{
    size_t epochs = scree_training_describe(training)->epoch_count;
    if (epochs == 0)
        return format_cell("%s: no whole epoch", verdict);
    const scree_epoch *last = scree_training_epoch(training, epochs - 1);
    struct cell accuracy = format_cell(", accuracy %.2f%%", 100 * last->val_accuracy);
    return format_cell("%s: loss %s%s, in epoch %zu", verdict,
                       number_label(last->loss, LOSS_DIGITS).text,
                       isnan(last->val_accuracy) ? "" : accuracy.text, epochs);
}

bool plot_training(struct job *job, const scree_training *training, const char *verdict)
{
    double epochs = (double)scree_training_describe(training)->epoch_count;
    struct axis across = { .range = { 0, fmax(epochs, LEAST_EPOCHS) * (1 + PADDING / 2) },
                           .title = "epoch" };
    struct range losses =
        range_with(range_with(NO_RANGE, training, SERIES_LOSS), training, SERIES_VAL_LOSS);
    struct range accuracies = range_with(NO_RANGE, training, SERIES_ACCURACY);
    bool has_accuracy = accuracies.low <= accuracies.high;
    struct panel upper = { .box = { .width = WIDTH, .height = LOSS_HEIGHT },
                           .across = across,
                           .up = { .range = range_padded(losses, PADDING), .title = "loss" },
                           .shares_across_title = has_accuracy };
    if (losses.low > 0 && losses.high > WIDE_RATIO * losses.low)
        upper.up = logarithmic_axis(losses, false, "loss");
    struct panel lower = { .box = { .width = WIDTH, .height = ACCURACY_HEIGHT },
                           .across = across,
                           .up = { .range = range_padded(accuracies, PADDING),
                                   .title = "accuracy, %" },
                           .above = &upper };

    struct figure figure;
    figure_open(&figure);
    draw_panel(&figure, &upper, training, SERIES_LOSS, SERIES_VAL_LOSS);
    if (has_accuracy)
        draw_panel(&figure, &lower, training, SERIES_ACCURACY, SERIES_ACCURACY);
    bool ok = figure_save(&figure, describe_end(training, verdict).text, job);
    figure_free(&figure);
    return ok;
}
