/* Two variables: the contours of the objective, or the curve on which each equation holds. */
#include "plot/bands.h"
#include "plot/marks.h"
#include "plot/panels.h"

#include <math.h>
#include <stdlib.h>

#define MAP_SIZE 500.0
#define FINEST_SIDE 240 /* a prime number of cells, so that nodes miss most round numbers */
#define COARSEST_SIDE 8
#define MAX_CROSSINGS 60000 /* which keeps the file below about half a megabyte */

struct map {
    struct scene *scene;
    int side;
    double *values; /* a grid for each layer */
    struct bands bands;
};

struct layer_in_scene {
    struct scene *scene;
    size_t layer;
};

static size_t node_count(const struct map *map)
{
    return (size_t)map->side * (size_t)map->side;
}

static struct grid grid_of(const struct map *map, size_t layer)
{
    return (struct grid){ map->values + layer * node_count(map), map->side };
}

static bool has_bands(const struct map *map)
{
    return map->scene->found->quarry == MINIMA;
}

static bool sample(struct map *map, const struct window *window)
{
    double cells = map->side - 1;
    size_t node = 0;
    for (int row = 0; row < map->side; row++) {
        for (int column = 0; column < map->side; column++, node++) {
            double at[MAX_FREE] = { range_at(window->ranges[0], column / cells),
                                    range_at(window->ranges[1], row / cells) };
            double values[MAX_LAYERS];
            scene_sample(map->scene, at, values);
            for (size_t layer = 0; layer < map->scene->layer_count; layer++)
                map->values[layer * node_count(map) + node] = values[layer];
        }
    }
    return !has_bands(map) ||
           choose_bands(&map->bands, grid_of(map, OBJECTIVE_LAYER),
                        scree_problem_goal(map->scene->found->job->problem) == SCREE_GOAL_MAXIMIZE);
}

static size_t count_all_crossings(const struct map *map)
{
    size_t count = 0;
    for (size_t k = 0; k < map->bands.count; k++)
        count += count_crossings(grid_of(map, OBJECTIVE_LAYER), map->bands.levels[k]);
    for (size_t layer = OBJECTIVE_LAYER + 1; layer < map->scene->layer_count; layer++)
        count += count_crossings(grid_of(map, layer), 0);
    return count;
}

/* Detail as fine as the grid is only noise, of which a coarser grid has less. */
static bool make_map(struct map *map, const struct window *window)
{
    map->side = (int)fmax(fmin(sqrt(scene_budget(map->scene)), FINEST_SIDE), COARSEST_SIDE);
    map->values = calloc(node_count(map) * map->scene->layer_count, sizeof *map->values);
    if (!map->values)
        return false;
    for (; sample(map, window); map->side = map->side * 3 / 4)
        if (count_all_crossings(map) <= MAX_CROSSINGS)
            return true;
    return false;
}

/* Uses up the objective's grid, which becomes 1 where what is drawn is no number, and else -1. */
static void draw_undefined(struct figure *figure, const struct panel *panel, struct map *map)
{
    bool any = false;
    for (size_t node = 0; node < node_count(map); node++) {
        bool undefined = has_bands(map) && isnan(map->values[node]);
        for (size_t layer = OBJECTIVE_LAYER + 1; layer < map->scene->first_inequality; layer++)
            undefined = undefined || isnan(grid_of(map, layer).values[node]);
        map->values[node] = undefined ? 1 : -1;
        any = any || undefined;
    }
    if (any)
        fill_above(&figure->svg, panel, grid_of(map, OBJECTIVE_LAYER), 0,
                   explain_undefined(figure).text);
}

static bool passes_zero(void *context, struct point above, struct point below)
{
    const struct layer_in_scene *which = context;
    return scene_is_continuous(which->scene, which->layer, (double[]){ above.x, above.y },
                               (double[]){ below.x, below.y });
}

static void draw_constraints(struct figure *figure, const struct panel *panel,
                             const struct map *map)
{
    struct svg *svg = &figure->svg;
    const struct scene *scene = map->scene;
    if (scene->first_inequality == scene->layer_count)
        return;
    /* The group is translucent as a whole, so that overlaps are no darker. */
    svg_printf(svg, "<g %s>\n", explain_infeasible(figure).text);
    for (size_t layer = scene->first_inequality; layer < scene->layer_count; layer++)
        fill_above(svg, panel, grid_of(map, layer), 0, "");
    svg_printf(svg, "</g>\n");
    for (size_t layer = scene->first_inequality; layer < scene->layer_count; layer++)
        trace_level(svg, panel, grid_of(map, layer), 0, NULL,
                    "class=\"boundary\" fill=\"none\" stroke=\"#333\" stroke-width=\"0.7\"");
}

static void draw_layers(struct figure *figure, const struct panel *panel, struct map *map)
{
    if (has_bands(map))
        draw_bands(&figure->svg, panel, grid_of(map, OBJECTIVE_LAYER), &map->bands);
    draw_undefined(figure, panel, map);
    draw_constraints(figure, panel, map);
    for (size_t layer = OBJECTIVE_LAYER + 1; layer < map->scene->first_inequality; layer++) {
        struct layer_in_scene which = { map->scene, layer };
        trace_level(&figure->svg, panel, grid_of(map, layer), 0,
                    &(struct crossing_test){ passes_zero, &which },
                    symbol_attributes(explain_equality(figure, map->scene, layer)).text);
    }
}

void draw_map(struct figure *figure, struct panel *panel, struct scene *scene,
              const struct window *window)
{
    struct map map = { .scene = scene };
    panel->box = (struct rectangle){ .width = MAP_SIZE, .height = MAP_SIZE };
    panel->across =
        (struct axis){ .range = window->ranges[0], .title = scene_variable_name(scene, 0) };
    panel->up = (struct axis){ .range = window->ranges[1], .title = scene_variable_name(scene, 1) };
    panel->aside = has_bands(&map) ? BAND_KEY_WIDTH : BAND_KEY_WIDTH / 4;
    figure_begin_panel(figure, panel);
    if (make_map(&map, window))
        draw_layers(figure, panel, &map);
    else
        figure->svg.failed = true;
    figure_draw_axes(figure, panel);
    draw_band_key(&figure->svg, panel, &map.bands);
    free(map.values);
}
