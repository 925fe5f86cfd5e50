#include "codegen/layer_functions.h"
#include "ir/build.h"
#include "nn/layer.h"
#include "nn/tangents.h"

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

/* The Jacobian, which is symmetric, times the second row. The probabilities are made again, since
 * dropout may have changed the stored ones. */
static node_id through_jacobian(struct graph *graph, node_id index)
{
    node_id share = probability(graph, index);
    node_id change = load(graph, INPUT_TARGETS, index);
    node_id mean = node_binary(graph, OP_SUM, index, node_mul(graph, share, change));
    return node_mul(graph, share, node_sub(graph, change, mean));
}

struct row_map {
    node_id (*element)(struct graph *graph, node_id index);
    uint32_t second;            /* the first line of the second row; the first is the input */
    const struct value *result; /* or, on the way back, its delta */
};

static void add_row_stage(struct author *author, const struct placed_layer *placed,
                          struct row_map map, enum phase phase)
{
    struct graph *graph = author->unit.graph;
    bool goes_back = phase == PHASE_BACKWARD;
    node_id index = row_index(graph);
    node_id element = node_with_value(graph, OP_SCATTER, index, map.element(graph, index), 0);
    begin_stage(author, phase);
    define_put(author, map.result, goes_back);
    emit_row_map(&author->unit, node_binary(graph, OP_SUM, index, element), &author->body);
    define(author, "FIRST", placed->input->lines);
    define(author, "SECOND", map.second);
    define(author, "OUT", goes_back ? map.result->delta : map.result->lines);
    share_rows(author, placed->input->size);
    end_stage(author, "row");
}

static void forward(struct author *author, const struct placed_layer *placed)
{
    add_row_stage(author, placed, (struct row_map){ probability, 0, placed->output },
                  PHASE_FORWARD);
}

static void backward(struct author *author, const struct placed_layer *placed)
{
    struct row_map map = { through_jacobian, placed->output->delta, placed->input };
    add_row_stage(author, placed, map, PHASE_BACKWARD);
}

static void tangent(struct author *author, const struct placed_layer *placed)
{
    struct value output = tangent_of(placed->output, WHOLE_TANGENT);
    struct row_map map = { through_jacobian, placed->input->tangent, &output };
    add_row_stage(author, placed, map, PHASE_FORWARD);
}

const struct layer_class softmax_class = { .forward = forward,
                                           .backward = backward,
                                           .tangent = tangent };
