#include "plot/symbols.h"

#define SAMPLE_WIDTH 20.0
#define SAMPLE_HEIGHT 12.0

void define_symbols(struct svg *svg)
{
    svg_printf(svg,
               "<defs><pattern id=\"hatch\" width=\"7\" height=\"7\" "
               "patternUnits=\"userSpaceOnUse\"><rect width=\"7\" height=\"7\" fill=\"#fff\"/>"
               "<path d=\"M-1 8l9-9M-1 1l2-2M6 8l2-2\" stroke=\"#d9a9a9\"/></pattern></defs>\n");
}

struct cell symbol_attributes(enum symbol symbol)
{
    static const char *const colours[LINE_COLOURS] = { "#1f63b5", "#e07b00", "#1d9160",
                                                       "#b03a9c", "#7a5230", "#555" };
    if (symbol == SYMBOL_DATUM || symbol == SYMBOL_GRAIN)
        return format_cell(
            "class=\"data\" stroke=\"%s\" stroke-linecap=\"round\" stroke-width=\"%d\"", colours[0],
            symbol == SYMBOL_DATUM ? 6 : 3);
    if (symbol == SYMBOL_INFEASIBLE)
        return text_cell("class=\"infeasible\" fill=\"#d4d1ce\" opacity=\"0.8\"");
    if (symbol == SYMBOL_UNDEFINED)
        return text_cell("class=\"undefined\" fill=\"url(#hatch)\"");
    if (symbol == SYMBOL_OUTLINE)
        return text_cell("class=\"outline\" fill=\"none\" stroke=\"#d62718\" stroke-width=\"1.2\"");
    return format_cell("class=\"curve\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"",
                       colours[(symbol - SYMBOL_LINE) % LINE_COLOURS]);
}

void draw_symbol(struct svg *svg, enum symbol symbol, struct point at)
{
    struct rectangle sample = { at.x - SAMPLE_WIDTH / 2, at.y - SAMPLE_HEIGHT / 2, SAMPLE_WIDTH,
                                SAMPLE_HEIGHT };
    if (symbol == SYMBOL_STAR) {
        svg_begin_at(svg, "path", at);
        svg_printf(
            svg,
            " class=\"best\" fill=\"#e8301f\" stroke=\"#fff\" stroke-width=\"1.2\" "
            "d=\"M0-11 2.9-4 10.5-3.4 4.8 1.5 6.5 8.9 0 5-6.5 8.9-4.8 1.5-10.5-3.4-2.9-4z\"/>\n");
    } else if (symbol == SYMBOL_DOT || symbol == SYMBOL_SPECK) {
        svg_begin_at(svg, "circle", at);
        svg_printf(svg, " class=\"mark\" fill=\"#fff\" stroke=\"#111\" %s/>\n",
                   symbol == SYMBOL_DOT ? "r=\"4.5\" stroke-width=\"1.5\"" : "r=\"2.5\"");
    } else if (symbol == SYMBOL_DATUM || symbol == SYMBOL_GRAIN) {
        svg_line(svg, at, at, symbol_attributes(symbol).text);
    } else if (symbol >= SYMBOL_LINE) {
        svg_line(svg, (struct point){ sample.left, at.y },
                 (struct point){ sample.left + sample.width, at.y },
                 symbol_attributes(symbol).text);
    } else {
        svg_rectangle(svg, sample, symbol_attributes(symbol).text);
    }
}
