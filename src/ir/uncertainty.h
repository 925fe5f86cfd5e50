/* How far a value can be off, given rounding and an error in an input. */
#ifndef SCREE_IR_UNCERTAINTY_H
#define SCREE_IR_UNCERTAINTY_H

#include "ir/graph.h"

/* Element i of `input` may be off by `relative` times itself, plus element i of `floors`. */
struct input_error {
    node_id input;
    double relative;
    node_id floors;
};

/* Of a real node, in its scope. Jumps and the ends of domains add nothing to it. */
node_id derive_uncertainty(struct graph *graph, node_id root, const struct input_error *error);

/* The same for rounding alone, that of the variables included. */
node_id derive_rounding(struct graph *graph, node_id root);

/* The size of its terms: what it would be if nothing in its sums cancelled. */
node_id derive_magnitude(struct graph *graph, node_id root);

/* Whether it has a kink or a jump in the variables. If not, it is constant over a region only where
 * it is constant everywhere, or through rounding. */
bool is_piecewise(struct graph *graph, node_id root);

#endif
