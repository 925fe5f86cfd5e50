/* A page: a heading, rows of panels with axes, and a legend. */
#ifndef SCREE_CLI_PLOT_FIGURE_H
#define SCREE_CLI_PLOT_FIGURE_H

#include "plot/axis.h"
#include "plot/symbols.h"

#define MAX_LEGEND_ENTRIES 16

struct panel {
    struct rectangle box; /* the caller gives its size, and the figure its place */
    struct axis across, up;
    const char *caption; /* may be NULL */
    double aside;        /* the width to keep free on its right */

    const struct panel *above; /* the one to go beneath; NULL to go next in the row */
    bool shares_across_title;  /* with a panel that will go beneath */
};

struct legend_entry {
    enum symbol symbol;
    struct cell label;
};

struct figure {
    struct svg svg;
    double right, bottom; /* of the panels so far */
    double row_top, row_right;
    int panels;
    struct legend_entry legend[MAX_LEGEND_ENTRIES];
    size_t legend_count;
};

/* `figure` must then stay where it is. */
void figure_open(struct figure *figure);
void figure_free(struct figure *figure);

/* Later panels go below all those so far. */
void figure_begin_row(struct figure *figure);

/* What is drawn after the first call is clipped to the panel. The second draws the axes, and what
 * follows it may overlap them. The third ends the panel. */
void figure_begin_panel(struct figure *figure, struct panel *panel);
void figure_draw_axes(struct figure *figure, const struct panel *panel);
void figure_end_panel(struct figure *figure);

struct point panel_point(const struct panel *panel, double across, double up);

/* A symbol gets one entry, however often it is explained. */
void figure_explain(struct figure *figure, enum symbol symbol, const char *label);

/* Adds the heading and the legend, and writes the job's plot. This reports its own failure. */
bool figure_save(struct figure *figure, const char *subtitle, struct job *job);

#endif
