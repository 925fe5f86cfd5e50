/* Local rewrites that change a value by rounding at most, and never widen a domain. */
#ifndef SCREE_IR_SIMPLIFY_H
#define SCREE_IR_SIMPLIFY_H

#include "ir/graph.h"

/* A simpler node than the one about to be made, or NO_NODE. */
node_id simplify_node(struct graph *graph, const struct node *node);

#endif
