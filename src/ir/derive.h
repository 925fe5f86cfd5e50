/* Differentiation, graph to graph. The results obey the language's rules for edges. */
#ifndef SCREE_IR_DERIVE_H
#define SCREE_IR_DERIVE_H

#include "ir/graph.h"

/* Reverse mode: the array of the derivatives of `output`, of the root scope, by `input`. */
node_id derive_gradient(struct graph *graph, node_id output, node_id input);

/* Forward mode: the derivative of `output`, a real or an array, by `source`. That is a mark or,
 * given a `position`, that element of an input. Where the position depends on a loop, the loops
 * in `output` that read the input must lie inside that loop. The mark is gone from the result. */
node_id derive_tangent(struct graph *graph, node_id output, node_id source, node_id position);

/* Forward mode along a direction, in which element i of `input` changes by element `first` + i of
 * the array `rates`. */
node_id derive_along(struct graph *graph, node_id output, node_id input, node_id rates,
                     uint32_t first);

/* a * b, where a factor that "wins" makes the product 0 wherever it is 0 itself. */
node_id guarded_product(struct graph *graph, node_id a, bool a_wins, node_id b, bool b_wins);

/* 0, or an array of zeros. */
node_id zero_like(struct graph *graph, node_id id);

#endif
