/* What is known about a node as soon as it is made: its scope, type, range and flags. */
#ifndef SCREE_IR_ANALYSE_H
#define SCREE_IR_ANALYSE_H

#include "ir/graph.h"

void analyse_node(const struct graph *graph, struct node *node, node_id id);

bool is_whole_number(double value);

static inline bool may_be_zero(const struct graph *graph, node_id id)
{
    return node_at(graph, id)->range.low <= 0 && node_at(graph, id)->range.high >= 0;
}

/* Bounds on the number of passes through a loop. */
struct interval loop_passes(const struct graph *graph, node_id index);

#endif
