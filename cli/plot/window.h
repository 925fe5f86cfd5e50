/* Which part of a scene to show. */
#ifndef SCREE_CLI_PLOT_WINDOW_H
#define SCREE_CLI_PLOT_WINDOW_H

#include "plot/scene.h"

struct window {
    struct range ranges[MAX_FREE];
};

/* The bounds or, where there are none, the surroundings of the points found. */
struct window whole_window(struct scene *scene);

/* False if the whole shows the answer well enough. */
bool find_close_up(struct window *close_up, struct scene *scene, const struct window *whole);

#endif
