#include "codegen/layer_functions.h"
#include "ir/build.h"
#include "nn/layer.h"

static node_id load(struct graph *graph, enum input input, node_id index)
{
    return node_binary(graph, OP_LOAD, node_input(graph, input, 0), index);
}

static node_id row_index(struct graph *graph)
{
    node_id last = node_sub(graph, node_symbol(graph, SYMBOL_COLUMNS), node_const(graph, 1));
    return node_ternary(graph, OP_INDEX, ROOT_SCOPE, node_const(graph, 0), last);
}

static node_id probability(struct graph *graph, node_id index)
{
    node_id logit = load(graph, INPUT_VARIABLES, index);
    node_id shifted = node_sub(graph, logit, node_binary(graph, OP_GREATEST, index, logit));
    node_id scaled = node_unary(graph, OP_EXP, shifted);
    return node_mul(graph, scaled, node_inverse(graph, node_binary(graph, OP_SUM, index, scaled)));
}

/* Each element of the result is `element`. The rows are the input and the output's delta. */
static void add_row_stage(struct author *author, const struct placed_layer *placed, node_id index,
                          node_id element, enum phase phase)
{
    struct graph *graph = author->unit.graph;
    bool is_forward = phase == PHASE_FORWARD;
    begin_stage(author, phase);
    define_put(author, is_forward ? placed->output : placed->input, !is_forward);
    emit_row_map(
        &author->unit,
        node_binary(graph, OP_SUM, index, node_with_value(graph, OP_SCATTER, index, element, 0)),
        &author->body);
    define(author, "FIRST", placed->input->lines);
    define(author, "SECOND", placed->output->delta);
    define(author, "OUT", is_forward ? placed->output->lines : placed->input->delta);
    share_rows(author, placed->input->size);
    end_stage(author, "row");
}

static void forward(struct author *author, const struct placed_layer *placed)
{
    struct graph *graph = author->unit.graph;
    node_id index = row_index(graph);
    add_row_stage(author, placed, index, probability(graph, index), PHASE_FORWARD);
}

/* The probabilities are made again, since dropout may have changed the stored ones. */
static void backward(struct author *author, const struct placed_layer *placed)
{
    struct graph *graph = author->unit.graph;
    node_id index = row_index(graph);
    node_id share = probability(graph, index);
    node_id delta = load(graph, INPUT_TARGETS, index);
    node_id mean = node_binary(graph, OP_SUM, index, node_mul(graph, share, delta));
    add_row_stage(author, placed, index, node_mul(graph, share, node_sub(graph, delta, mean)),
                  PHASE_BACKWARD);
}

const struct layer_class softmax_class = { .forward = forward, .backward = backward };
