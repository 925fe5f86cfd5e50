/* The three pictures of a search, each of which adds a panel. */
#ifndef SCREE_CLI_PLOT_PANELS_H
#define SCREE_CLI_PLOT_PANELS_H

#include "plot/window.h"

/* These fill in `panel`, but for its caption, and leave it for the caller to end. */
void draw_curve(struct figure *figure, struct panel *panel, struct scene *scene,
                const struct window *window);
void draw_map(struct figure *figure, struct panel *panel, struct scene *scene,
              const struct window *window);

void draw_history(struct figure *figure, const struct findings *found);

#endif
