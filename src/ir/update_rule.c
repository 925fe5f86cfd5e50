#include "ir/update_rule.h"

#include "ir/build.h"

#include <math.h>

#define ADAM_SECOND_BETA 0.999
#define ADAM_EPSILON 1e-8

static node_id element(struct graph *graph, enum input input, uint32_t size, uint32_t position)
{
    return node_binary(graph, OP_LOAD, node_input(graph, input, size), node_const(graph, position));
}

void build_update_rule(struct graph *graph, enum optimizer optimizer, node_id out[3])
{
    node_id old[UPDATE_INPUTS];
    node_id settings[UPDATE_SETTINGS];
    for (uint32_t i = 0; i < UPDATE_INPUTS; i++)
        old[i] = element(graph, INPUT_VARIABLES, UPDATE_INPUTS, i);
    for (uint32_t i = 0; i < UPDATE_SETTINGS; i++)
        settings[i] = element(graph, INPUT_PARAMS, UPDATE_SETTINGS, i);

    node_id gradient = old[UPDATE_GRADIENT];
    node_id direction = gradient;
    node_id decayed = node_mul(graph, settings[UPDATE_MOMENTUM], old[UPDATE_FIRST]);
    if (optimizer == OPTIMIZER_MOMENTUM) {
        direction = out[UPDATE_FIRST] = node_add(graph, decayed, gradient);
    } else if (optimizer == OPTIMIZER_ADAM) {
        node_id share = node_sub(graph, node_const(graph, 1), settings[UPDATE_MOMENTUM]);
        out[UPDATE_FIRST] = node_add(graph, decayed, node_mul(graph, share, gradient));
        out[UPDATE_SECOND] =
            node_add(graph, node_times(graph, ADAM_SECOND_BETA, old[UPDATE_SECOND]),
                     node_times(graph, 1 - ADAM_SECOND_BETA, node_power(graph, gradient, 2)));
        node_id size = node_mul(graph, node_unary(graph, OP_SQRT, out[UPDATE_SECOND]),
                                settings[UPDATE_CORRECTION]);
        direction = node_div(graph, out[UPDATE_FIRST], node_plus(graph, size, ADAM_EPSILON));
    }
    out[UPDATE_WEIGHT] =
        node_sub(graph, old[UPDATE_WEIGHT], node_mul(graph, settings[UPDATE_RATE], direction));
}

void update_settings(enum optimizer optimizer, double rate, double momentum, uint64_t step,
                     double out[UPDATE_SETTINGS])
{
    bool is_adam = optimizer == OPTIMIZER_ADAM;
    out[UPDATE_RATE] = is_adam ? rate / (1 - pow(momentum, (double)step)) : rate;
    out[UPDATE_MOMENTUM] = momentum;
    out[UPDATE_CORRECTION] = 1 / sqrt(1 - pow(ADAM_SECOND_BETA, (double)step));
}
