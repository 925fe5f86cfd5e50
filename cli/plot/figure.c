#include "plot/figure.h"

#include "print/utf8.h"

#include <math.h>
#include <string.h>

/* In pixels. */
#define MARGIN 20.0
#define HEADING_HEIGHT 84.0
#define UP_AXIS_WIDTH 84.0
#define ACROSS_AXIS_HEIGHT 52.0
#define STACK_GAP 34.0 /* room for labels, but not for a title */
#define ROW_GAP 36.0
#define ACROSS_TICK_SPACING 62.0
#define UP_TICK_SPACING 56.0
#define TICK_LENGTH 5.0
#define LEGEND_ROW 22.0
#define LEGEND_SYMBOL_WIDTH 28.0
#define LEGEND_GAP 14.0
#define FONT_SIZE 12.0
#define HALF_DIGIT_HEIGHT 4.0

/* The reader's font is unknown, so this is that of a wide one, as a fraction of its size. */
#define CHARACTER_WIDTH 0.58

/* With fewer, a short axis round 0 may have no other label. */
#define LEAST_UP_INTERVALS 5

#define INK "stroke=\"#444\""
#define FAINT_INK "stroke=\"#e6e6e6\""

void figure_open(struct figure *figure)
{
    *figure = (struct figure){ .row_top = HEADING_HEIGHT, .bottom = HEADING_HEIGHT };
    svg_open(&figure->svg);
    define_symbols(&figure->svg);
}

void figure_free(struct figure *figure)
{
    svg_free(&figure->svg);
}

struct point panel_point(const struct panel *panel, double across, double up)
{
    const struct rectangle *box = &panel->box;
    return (struct point){ box->left + box->width * axis_fraction(&panel->across, across),
                           box->top + box->height * (1 - axis_fraction(&panel->up, up)) };
}

static void panel_ticks(const struct panel *panel, struct ticks *across, struct ticks *up)
{
    axis_ticks(across, &panel->across, (int)ceil(panel->box.width / ACROSS_TICK_SPACING));
    axis_ticks(up, &panel->up,
               (int)fmax(ceil(panel->box.height / UP_TICK_SPACING), LEAST_UP_INTERVALS));
}

static void draw_grid(struct svg *svg, const struct panel *panel)
{
    struct range x = panel->across.range;
    struct range y = panel->up.range;
    struct ticks across;
    struct ticks up;
    panel_ticks(panel, &across, &up);
    for (size_t i = 0; i < across.count; i++)
        svg_line(svg, panel_point(panel, across.values[i], y.low),
                 panel_point(panel, across.values[i], y.high), FAINT_INK);
    for (size_t i = 0; i < up.count; i++)
        svg_line(svg, panel_point(panel, x.low, up.values[i]),
                 panel_point(panel, x.high, up.values[i]), FAINT_INK);
}

void figure_begin_row(struct figure *figure)
{
    figure->row_right = 0;
    figure->row_top = figure->bottom + ROW_GAP;
}

void figure_begin_panel(struct figure *figure, struct panel *panel)
{
    struct svg *svg = &figure->svg;
    const struct panel *above = panel->above;
    panel->box.left = above ? above->box.left : figure->row_right + UP_AXIS_WIDTH;
    panel->box.top = above ? above->box.top + above->box.height + STACK_GAP : figure->row_top;
    figure->row_right = panel->box.left + panel->box.width + panel->aside + MARGIN;
    figure->right = fmax(figure->right, figure->row_right);
    figure->bottom = fmax(figure->bottom, panel->box.top + panel->box.height + ACROSS_AXIS_HEIGHT);
    figure->panels++;

    svg_printf(svg, "<g class=\"panel\">\n<clipPath id=\"panel%d\">", figure->panels);
    svg_rectangle(svg, panel->box, "");
    svg_printf(svg, "</clipPath>\n<g clip-path=\"url(#panel%d)\">\n", figure->panels);
    draw_grid(svg, panel);
}

static size_t character_step(const char *text)
{
    size_t length = character_length((const unsigned char *)text);
    return length ? length : 1;
}

static double text_width(const char *text)
{
    double width = 0;
    for (; *text; text += character_step(text))
        width += CHARACTER_WIDTH * FONT_SIZE;
    return width;
}

static struct cell fitted(const char *text, double width, double font_size)
{
    const char *end = text;
    for (int room = (int)(width / (CHARACTER_WIDTH * font_size)); *end && room > 0; room--)
        end += character_step(end);
    return format_cell("%.*s%s", (int)(end - text), text, *end ? "..." : "");
}

void figure_draw_axes(struct figure *figure, const struct panel *panel)
{
    struct svg *svg = &figure->svg;
    struct rectangle box = panel->box;
    struct ticks across;
    struct ticks up;
    panel_ticks(panel, &across, &up);
    svg_printf(svg, "</g>\n");
    svg_rectangle(svg, box, "class=\"frame\" fill=\"none\" " INK);

    for (size_t i = 0; i < across.count; i++) {
        struct point at = panel_point(panel, across.values[i], panel->up.range.low);
        svg_line(svg, at, (struct point){ at.x, at.y + TICK_LENGTH }, INK);
        svg_text(svg, (struct point){ at.x, at.y + 2 * TICK_LENGTH + FONT_SIZE },
                 "class=\"across\" text-anchor=\"middle\"", across.labels[i].text);
    }
    double widest = 0;
    for (size_t i = 0; i < up.count; i++) {
        struct point at = panel_point(panel, panel->across.range.low, up.values[i]);
        svg_line(svg, at, (struct point){ at.x - TICK_LENGTH, at.y }, INK);
        svg_text(svg, (struct point){ at.x - 2 * TICK_LENGTH, at.y + HALF_DIGIT_HEIGHT },
                 "class=\"up\" text-anchor=\"end\"", up.labels[i].text);
        widest = fmax(widest, text_width(up.labels[i].text));
    }

    double up_title = box.left - fmin(widest + MARGIN, UP_AXIS_WIDTH - FONT_SIZE);
    double across_title = box.top + box.height + ACROSS_AXIS_HEIGHT - 2 * TICK_LENGTH;
    if (!panel->shares_across_title)
        svg_text(svg, (struct point){ box.left + box.width / 2, across_title },
                 "class=\"across-title\" text-anchor=\"middle\" font-size=\"14\"",
                 fitted(across.title.text, box.width, 14).text);
    svg_upright_text(svg, (struct point){ up_title, box.top + box.height / 2 },
                     "class=\"up-title\" font-size=\"14\"",
                     fitted(up.title.text, box.height, 14).text);
    if (panel->caption)
        svg_text(svg, (struct point){ box.left, box.top - 2 * TICK_LENGTH },
                 "class=\"caption\" fill=\"#666\"",
                 fitted(panel->caption, box.width, FONT_SIZE).text);
}

void figure_end_panel(struct figure *figure)
{
    svg_printf(&figure->svg, "</g>\n");
}

void figure_explain(struct figure *figure, enum symbol symbol, const char *label)
{
    for (size_t i = 0; i < figure->legend_count; i++)
        if (figure->legend[i].symbol == symbol)
            return;
    if (figure->legend_count < MAX_LEGEND_ENTRIES)
        figure->legend[figure->legend_count++] = (struct legend_entry){ symbol, text_cell(label) };
}

/* Returns the height at which it ends. */
static double draw_legend(struct figure *figure, double width)
{
    struct svg *svg = &figure->svg;
    struct point at = { UP_AXIS_WIDTH, figure->bottom + LEGEND_ROW / 2 };
    svg_printf(svg, "<g class=\"legend\">\n");
    for (size_t i = 0; i < figure->legend_count; i++) {
        const struct legend_entry *entry = &figure->legend[i];
        struct cell label = fitted(entry->label.text, width - LEGEND_SYMBOL_WIDTH, FONT_SIZE);
        double needed = LEGEND_SYMBOL_WIDTH + text_width(label.text);
        if (i > 0 && at.x + needed > UP_AXIS_WIDTH + width)
            at = (struct point){ UP_AXIS_WIDTH, at.y + LEGEND_ROW };
        draw_symbol(svg, entry->symbol, (struct point){ at.x + LEGEND_ROW / 2, at.y });
        svg_text(svg, (struct point){ at.x + LEGEND_SYMBOL_WIDTH, at.y + HALF_DIGIT_HEIGHT }, "",
                 label.text);
        at.x += needed + LEGEND_GAP;
    }
    svg_printf(svg, "</g>\n");
    return at.y + LEGEND_ROW;
}

static const char *title_of(const struct job *job)
{
    if (job->expression)
        return job->expression;
    if (strcmp(job->path, "-") == 0)
        return "standard input";
    const char *slash = strrchr(job->path, '/');
    return slash ? slash + 1 : job->path;
}

bool figure_save(struct figure *figure, const char *subtitle, struct job *job)
{
    struct svg *svg = &figure->svg;
    double width = figure->right - UP_AXIS_WIDTH - MARGIN;
    svg_text(svg, (struct point){ UP_AXIS_WIDTH, 30 }, "class=\"title\" font-size=\"17\"",
             fitted(title_of(job), width, 17).text);
    svg_text(svg, (struct point){ UP_AXIS_WIDTH, 51 },
             "class=\"subtitle\" font-size=\"13\" fill=\"#555\"", fitted(subtitle, width, 13).text);
    double height = draw_legend(figure, width);
    return svg_save(svg, (int)ceil(figure->right), (int)ceil(height), job);
}
