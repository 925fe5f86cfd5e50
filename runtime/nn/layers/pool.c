#include "nn/layer.h"
#include "support/sizes.h"

#define GROUPS_FOR_WORKER 16

static void add_pass(struct author *author, const struct placed_layer *placed, enum phase phase)
{
    const struct geometry *g = author->geometry;
    const struct layer *layer = placed->layer;
    bool transposed = phase == PHASE_BACKWARD;
    size_t squares = layer->output.size;
    size_t members = g->style == STYLE_VECTOR ? 1 : g->group / g->packs;
    begin_stage(author, phase);
    if (g->style == STYLE_STAGED)
        author->stage.parts =
            (uint32_t)lesser(divide_up(squares, members),
                             divide_up((size_t)GROUPS_FOR_WORKER * g->workers, g->blocks));
    size_t each = round_up(divide_up(squares, author->stage.parts), members);
    author->stage.parts = (uint32_t)divide_up(squares, each);
    define(author, "PART_SQUARES", (int64_t)each);
    define(author, "TAKES_GREATEST", layer->kind == LAYER_MAXPOOL);
    define(author, "TRANSPOSED", transposed);
    define(author, "SIZE", layer->window.size);
    define(author, "CHANNELS", layer->input.extent[0]);
    define(author, "HEIGHT", layer->input.extent[1]);
    define(author, "WIDTH", layer->input.extent[2]);
    define(author, "SOURCE", placed->input->lines);
    define(author, "DELTA", placed->output->delta);
    define_put(author, transposed ? placed->input : placed->output, transposed);
    end_stage(author, "image/pool");
}

static void forward(struct author *author, const struct placed_layer *placed)
{
    add_pass(author, placed, PHASE_FORWARD);
}

static void backward(struct author *author, const struct placed_layer *placed)
{
    add_pass(author, placed, PHASE_BACKWARD);
}

/* Like a product, a pool stores each delta once, so the slopes can wait in the deltas' lines. */
const struct layer_class maxpool_class = {
    .multiplies = true, .off_chip = true, .forward = forward, .backward = backward
};
const struct layer_class avgpool_class = {
    .multiplies = true, .off_chip = true, .forward = forward, .backward = backward
};
