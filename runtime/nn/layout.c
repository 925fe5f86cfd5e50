#include "nn/layout.h"

#include "launch/launch.h"
#include "nn/boltzmann_stages.h"
#include "nn/layer.h"
#include "nn/product.h"

#include <stdio.h>
#include <stdlib.h>

#define WEIGHTS_MULTIPLE 1024 /* a pack for each work-item of a group */
#define ALIASED_BYTES 1024    /* rows this far apart compete for a few sets of a CPU's cache */
#define HELD_BYTES 656        /* of a work-item's registers; the products need the rest */

/* Counts that may yet be too great for a kernel's 32 bits. */
struct cursor {
    size_t weights, lines, held, tape, work;
};

static uint32_t take(size_t *cursor, size_t count)
{
    size_t first = *cursor;
    *cursor += count;
    return (uint32_t)first;
}

static struct placement place_parameter(const struct parameter *parameter, const struct geometry *g,
                                        bool trains, struct cursor *next)
{
    bool is_matrix = parameter->rank > 1;
    size_t rows = is_matrix ? parameter->shape[0] : 1;
    size_t columns = parameter->count / rows;
    size_t pitch = round_up(columns, g->block);
    if (g->style == STYLE_VECTOR && pitch * real_size(g->target.f64) % ALIASED_BYTES == 0)
        pitch += g->block;
    if (g->style == STYLE_CHIP)
        pitch += (size_t)g->target.lanes; /* which spreads the rows over the cache's banks */
    struct placement placed = { .rows = (uint32_t)rows,
                                .columns = (uint32_t)columns,
                                .pitch = (uint32_t)pitch };
    placed.offset = take(&next->weights, pitch * (is_matrix ? round_up(rows, g->tile_rows) : 1));
    if (is_matrix && trains && g->style == STYLE_CHIP)
        placed.first_held = take(&next->held, held_for_gradient(g, &placed));
    return placed;
}

static bool list_values(struct network_layout *layout, const struct network *network, bool trains)
{
    if (!LIST_PUSH(&layout->values, (struct value){ .size = network->input.size }))
        return false;
    bool follows_weights = false;
    for (size_t i = 0; i < network->layers.count; i++) {
        const struct layer *layer = &network->layers.items[i];
        const struct layer_class *class = class_of(layer);
        follows_weights |= class->list_parameters != NULL;
        if (!class->mask &&
            !LIST_PUSH(&layout->values,
                       (struct value){ .size = layer->output.size,
                                       .first_layer = i,
                                       .has_delta = trains && follows_weights,
                                       .is_activated = layer->activation != NO_NODE }))
            return false;
        struct value *value = &layout->values.items[layout->values.count - 1];
        value->end_layer = i + 1;
        value->is_masked |= trains && class->mask;
    }
    return true;
}

static void place_value(struct value *value, bool is_input, const struct engine_request *request,
                        const struct geometry *g, struct cursor *next)
{
    const struct network *network = &request->network->network;
    bool is_output = value->end_layer == network->layers.count;
    bool from_product =
        !is_input && class_of(&network->layers.items[value->first_layer])->multiplies;
    bool to_product = !is_output && class_of(&network->layers.items[value->end_layer])->multiplies;
    bool has_slope = value->has_delta && (value->is_activated || value->is_masked);
    value->lines = take(&next->lines, round_up(value->size, to_product ? g->block : 1));
    value->slope = NO_SLOPE;
    if (!value->has_delta)
        return;
    if (g->style == STYLE_CHIP && from_product && to_product) {
        /* Its last use, for the next layer's gradient, comes just before its delta is made. */
        value->delta = value->lines;
        if (has_slope) {
            value->slope = SLOPE_HELD;
            value->first_held = take(&next->held, held_for_slopes(g, value->size));
        }
        return;
    }
    value->delta = take(&next->lines, round_up(value->size, from_product ? g->tile_rows : 1));
    value->tangent = value->delta;
    /* A function of rows writes into the delta's lines before the slope is read; and each of a
     * curvature's products reads the slope again. */
    bool to_rows = is_output ? request->loss && request->loss->loss_by_row : !to_product;
    bool is_apart = to_rows || request->purpose == PURPOSE_CURVATURE;
    if (has_slope)
        value->slope = (int32_t)(is_apart ? take(&next->lines, value->size) : value->delta);
}

/* Only training goes back to a layer's stretch of the tape. */
static void make_room(struct value *value, const struct engine_request *request,
                      const struct geometry *g, struct cursor *next)
{
    const struct layer *layer = &request->network->network.layers.items[value->first_layer];
    if (!class_of(layer)->measure)
        return;
    struct room room = class_of(layer)->measure(layer, request, g);
    value->own_lines = take(&next->lines, room.lines);
    next->work += room.work;
    if (request->loss)
        value->tape = take(&next->tape, room.tape);
    else if (room.tape > next->tape)
        next->tape = room.tape;
}

bool network_layout_make(struct network_layout *layout, const struct engine_request *request,
                         const struct geometry *geometry, struct error *error)
{
    const struct network *network = &request->network->network;
    bool is_stack = request->purpose == PURPOSE_BOLTZMANN;
    bool has_direction = request->purpose == PURPOSE_CURVATURE;
    bool trains = request->loss || is_stack;
    struct cursor next = { .held = 1 }; /* for the loss */
    *layout = (struct network_layout){ 0 };
    if (!parameters_list(&layout->parameters, network, error))
        return false;
    if (is_stack && !list_visible_biases(&layout->parameters, network))
        return fail_memory(error);
    for (size_t i = 0; i < layout->parameters.count; i++)
        if (!LIST_PUSH(&layout->placements,
                       place_parameter(&layout->parameters.items[i], geometry, trains, &next)))
            return fail_memory(error);
    if (!list_values(layout, network, trains))
        return fail_memory(error);
    for (size_t i = 0; i < layout->values.count; i++) {
        struct value *value = &layout->values.items[i];
        (void)snprintf(value->name, sizeof value->name, "value%zu", i);
        place_value(value, i == 0, request, geometry, &next);
        if (i > 0)
            make_room(value, request, geometry, &next);
    }
    layout->targets = take(&next.lines, request->loss ? network_output(network)->size : 0);
    if (has_direction && request->loss && request->loss->loss_by_row)
        layout->values.items[layout->values.count - 1].tangent =
            take(&next.lines, network_output(network)->size);

    /* Even a network with no weights gets some. With an odd count of lines, blocks fall in
     * different sets of the cache. */
    next.weights = round_up(next.weights + geometry->block, WEIGHTS_MULTIPLE);
    next.lines |= 1;
    int most_weights = has_direction ? INT32_MAX / 2 : INT32_MAX;
    if (next.weights > (size_t)most_weights || next.lines + next.tape > INT32_MAX / geometry->block)
        return fail_input(error,
                          "the network is too large: with padding, it has %zu weights and %zu "
                          "numbers for each sample, and the limits are %d and %u",
                          next.weights, next.lines + next.tape, most_weights,
                          INT32_MAX / geometry->block);
    layout->weights = (uint32_t)next.weights;
    layout->lines = (uint32_t)next.lines;
    layout->tape = (uint32_t)next.tape;
    layout->work = next.weights + next.work;
    layout->held = (uint32_t)lesser(next.held, INT32_MAX);
    return true;
}

void network_layout_free(struct network_layout *layout)
{
    parameters_free(&layout->parameters);
    free(layout->placements.items);
    free(layout->values.items);
    *layout = (struct network_layout){ 0 };
}

bool fits_on_chip(const struct network_layout *layout, const struct geometry *geometry)
{
    for (size_t i = 0; i < layout->placements.count; i++)
        if (layout->placements.items[i].rows > geometry->group)
            return false;
    /* The group's scratch takes a pack for each work-item; the driver may take a little too. */
    size_t packs = (size_t)layout->lines * (geometry->packs + 1) + geometry->group + 4;
    return packs * pack_bytes(geometry) <= geometry->local_bytes &&
           layout->held * pack_bytes(geometry) <= HELD_BYTES;
}
