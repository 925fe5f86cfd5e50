/* The rules by which training changes a weight, as graphs. Each is PyTorch's of that name. */
#ifndef SCREE_IR_UPDATE_RULE_H
#define SCREE_IR_UPDATE_RULE_H

#include "ir/graph.h"

/* The last has no such rule. */
enum optimizer { OPTIMIZER_SGD, OPTIMIZER_MOMENTUM, OPTIMIZER_ADAM, OPTIMIZER_HESSIAN_FREE };

/* How many numbers it keeps for each weight: Adam's are the first moment, then the second. */
static inline int optimizer_planes(enum optimizer optimizer)
{
    return optimizer == OPTIMIZER_ADAM ? 2 : optimizer != OPTIMIZER_SGD;
}

/* The elements of INPUT_VARIABLES. */
enum update_input { UPDATE_WEIGHT, UPDATE_FIRST, UPDATE_SECOND, UPDATE_GRADIENT, UPDATE_INPUTS };

/* The elements of INPUT_PARAMS, which differ from step to step. */
enum update_setting { UPDATE_RATE, UPDATE_MOMENTUM, UPDATE_CORRECTION, UPDATE_SETTINGS };

/* Gives the new weight, and then each plane's new value. */
void build_update_rule(struct graph *graph, enum optimizer optimizer, node_id out[3]);

/* `step` counts from 1. Adam takes `momentum` as its first beta. */
void update_settings(enum optimizer optimizer, double rate, double momentum, uint64_t step,
                     double out[UPDATE_SETTINGS]);

#endif
