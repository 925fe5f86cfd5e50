/* Marching squares, as a walk round each region, so that its outline comes out in order. */
#include "plot/contour.h"

#include <math.h>
#include <stdlib.h>

#define DIRECTIONS 4

struct node {
    int column, row;
};

/* From a node above the level to a neighbour that is not, or that is off the grid. */
struct edge {
    struct node node;
    int direction;
};

struct walk {
    struct svg *svg;
    const struct panel *panel;
    struct grid grid;
    double level;
    bool filling;
    const struct crossing_test *test;

    unsigned char *seen; /* for each node, a bit a direction */
    struct point *run;
    size_t run_length;
};

static struct node neighbour(struct node node, int direction)
{
    static const struct node steps[DIRECTIONS] = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } };
    return (struct node){ node.column + steps[direction].column, node.row + steps[direction].row };
}

static bool is_on_grid(struct grid grid, struct node node)
{
    return node.column >= 0 && node.column < grid.side && node.row >= 0 && node.row < grid.side;
}

static size_t index_of(struct grid grid, struct node node)
{
    return (size_t)node.row * (size_t)grid.side + (size_t)node.column;
}

static double value_at(struct grid grid, struct node node)
{
    return is_on_grid(grid, node) ? grid.values[index_of(grid, node)] : NAN;
}

static struct edge next_edge(const struct walk *walk, struct edge edge)
{
    int onward = (edge.direction + 1) % DIRECTIONS;
    struct node ahead = neighbour(edge.node, onward);
    struct node diagonal = neighbour(ahead, edge.direction);
    double at_ahead = value_at(walk->grid, ahead);
    double at_diagonal = value_at(walk->grid, diagonal);
    /* It settles a saddle, and is summed by diagonals so that every corner gets the same answer. */
    double middle = ((value_at(walk->grid, edge.node) + at_diagonal) +
                     (value_at(walk->grid, neighbour(edge.node, edge.direction)) + at_ahead)) /
                    4;
    if (at_diagonal > walk->level && (at_ahead > walk->level || middle > walk->level))
        return (struct edge){ diagonal, (onward + 2) % DIRECTIONS };
    if (at_ahead > walk->level)
        return (struct edge){ ahead, edge.direction };
    return (struct edge){ edge.node, onward };
}

static struct point place_of(const struct walk *walk, struct node node)
{
    double cells = walk->grid.side - 1;
    return (struct point){ range_at(walk->panel->across.range, node.column / cells),
                           range_at(walk->panel->up.range, node.row / cells) };
}

static struct point pixel_of(const struct walk *walk, struct edge edge)
{
    struct node outside = neighbour(edge.node, edge.direction);
    double above = value_at(walk->grid, edge.node);
    double below = value_at(walk->grid, outside);
    double along = (above - walk->level) / (above - below);
    if (isnan(below))
        along = is_on_grid(walk->grid, outside) ? 0.5 : 0;
    double column = edge.node.column + along * (outside.column - edge.node.column);
    double row = edge.node.row + along * (outside.row - edge.node.row);
    double cells = walk->grid.side - 1;
    const struct rectangle *box = &walk->panel->box;
    return (struct point){ box->left + box->width * column / cells,
                           box->top + box->height * (1 - row / cells) };
}

static bool is_drawn(const struct walk *walk, struct edge edge)
{
    struct node outside = neighbour(edge.node, edge.direction);
    if (walk->filling)
        return true;
    if (isnan(value_at(walk->grid, outside)))
        return false;
    return !walk->test || walk->test->passes(walk->test->context, place_of(walk, edge.node),
                                             place_of(walk, outside));
}

static void end_run(struct walk *walk)
{
    svg_add_run(walk->svg, walk->run, walk->run_length, walk->filling);
    walk->run_length = 0;
}

/* The first edge is taken again at the end, which closes the outline. */
static void walk_round(struct walk *walk, struct edge edge)
{
    for (bool closed = false; !closed; edge = next_edge(walk, edge)) {
        unsigned char *seen = &walk->seen[index_of(walk->grid, edge.node)];
        closed = (*seen >> edge.direction) & 1U;
        *seen |= 1U << edge.direction;
        if (is_drawn(walk, edge))
            walk->run[walk->run_length++] = pixel_of(walk, edge);
        else
            end_run(walk);
    }
    end_run(walk);
}

static void walk_from(struct walk *walk, struct node node)
{
    if (!(value_at(walk->grid, node) > walk->level))
        return;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (!((walk->seen[index_of(walk->grid, node)] >> direction) & 1U) &&
            !(value_at(walk->grid, neighbour(node, direction)) > walk->level))
            walk_round(walk, (struct edge){ node, direction });
}

static void draw(struct walk walk, const char *attributes)
{
    size_t side = (size_t)walk.grid.side;
    size_t edges = 2 * side * (side + 1);
    walk.seen = calloc(side * side, sizeof *walk.seen);
    walk.run = calloc(edges + 1, sizeof *walk.run);
    if (walk.seen && walk.run) {
        svg_begin_path(walk.svg, attributes);
        for (int row = 0; row < walk.grid.side; row++)
            for (int column = 0; column < walk.grid.side; column++)
                walk_from(&walk, (struct node){ column, row });
        svg_end_path(walk.svg);
    } else {
        walk.svg->failed = true;
    }
    free(walk.seen);
    free(walk.run);
}

void fill_above(struct svg *svg, const struct panel *panel, struct grid grid, double level,
                const char *attributes)
{
    draw((struct walk){ .svg = svg, .panel = panel, .grid = grid, .level = level, .filling = true },
         format_cell("fill-rule=\"evenodd\" %s", attributes).text);
}

void trace_level(struct svg *svg, const struct panel *panel, struct grid grid, double level,
                 const struct crossing_test *test, const char *attributes)
{
    draw((struct walk){ .svg = svg, .panel = panel, .grid = grid, .level = level, .test = test },
         attributes);
}

size_t count_crossings(struct grid grid, double level)
{
    size_t count = 0;
    for (int row = 1; row < grid.side; row++) {
        for (int column = 1; column < grid.side; column++) {
            bool above = value_at(grid, (struct node){ column, row }) > level;
            count += above != (value_at(grid, (struct node){ column - 1, row }) > level);
            count += above != (value_at(grid, (struct node){ column, row - 1 }) > level);
        }
    }
    return count;
}
