/* How marks, lines and regions look, in a panel and in the legend. */
#ifndef SCREE_CLI_PLOT_SYMBOLS_H
#define SCREE_CLI_PLOT_SYMBOLS_H

#include "plot/svg.h"
#include "print/table.h"

#define LINE_COLOURS 6

enum symbol {
    SYMBOL_STAR,
    SYMBOL_DOT,
    SYMBOL_SPECK, /* for a crowd of dots */
    SYMBOL_DATUM,
    SYMBOL_GRAIN, /* for a crowd of data */
    SYMBOL_INFEASIBLE,
    SYMBOL_UNDEFINED,
    SYMBOL_OUTLINE,
    SYMBOL_LINE /* and one more for each further colour */
};

#define SYMBOL_MODEL line_symbol(1) /* stands out against the data */

/* Once in a document, before any symbol. */
void define_symbols(struct svg *svg);

/* For a symbol that is a line, a region or a path of data. */
struct cell symbol_attributes(enum symbol symbol);

/* A mark, or a sample of a line or a region. */
void draw_symbol(struct svg *svg, enum symbol symbol, struct point at);

static inline enum symbol line_symbol(size_t index)
{
    return (enum symbol)(SYMBOL_LINE + index % LINE_COLOURS);
}

#endif
