/* Filled contours, and the key to their colours. */
#ifndef SCREE_CLI_PLOT_BANDS_H
#define SCREE_CLI_PLOT_BANDS_H

#include "plot/contour.h"

#define MAX_LEVELS 12
#define BAND_KEY_WIDTH 84.0

struct bands {
    double levels[MAX_LEVELS]; /* ascending */
    size_t count;
    bool high_is_best; /* the best end is the darkest, and has the closest levels */
};

/* False if memory ran out. */
bool choose_bands(struct bands *bands, struct grid grid, bool high_is_best);

void draw_bands(struct svg *svg, const struct panel *panel, struct grid grid,
                const struct bands *bands);

/* On the panel's right. */
void draw_band_key(struct svg *svg, const struct panel *panel, const struct bands *bands);

#endif
