/* The outlines of the regions in which a grid of values is above a level. */
#ifndef SCREE_CLI_PLOT_CONTOUR_H
#define SCREE_CLI_PLOT_CONTOUR_H

#include "plot/figure.h"

/* Square, and spread over a whole panel: the first row is the lowest. A value is NaN, which is
 * above no level, or within PLOT_LIMIT. */
struct grid {
    const double *values;
    int side; /* at least 2 */
};

/* Whether the values really pass through the level between two neighbours, which a pole or a jump
 * only feigns. The points are in the units of the panel's axes. */
struct crossing_test {
    bool (*passes)(void *context, struct point above, struct point below);
    void *context;
};

/* One path, to be filled by the even-odd rule. */
void fill_above(struct svg *svg, const struct panel *panel, struct grid grid, double level,
                const char *attributes);

/* One path, of the lines along which the values cross the level. `test` may be NULL. */
void trace_level(struct svg *svg, const struct panel *panel, struct grid grid, double level,
                 const struct crossing_test *test, const char *attributes);

/* About how many points either path has. */
size_t count_crossings(struct grid grid, double level);

#endif
