/* The rules by which training changes a weight, as graphs. Each is PyTorch's of that name. */
#ifndef SCREE_IR_UPDATE_RULE_H
#define SCREE_IR_UPDATE_RULE_H

#include "ir/graph.h"

enum optimizer { OPTIMIZER_SGD, OPTIMIZER_MOMENTUM, OPTIMIZER_ADAM };

/* How many numbers it keeps for each weight: Adam's are the first moment, then the second. */
static inline int optimizer_planes(enum optimizer optimizer)
{
    return optimizer == OPTIMIZER_ADAM ? 2 : optimizer == OPTIMIZER_MOMENTUM;
}

#endif
