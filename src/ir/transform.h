/* Rebuilding graphs. Each of these sets graph->failed if memory runs out. */
#ifndef SCREE_IR_TRANSFORM_H
#define SCREE_IR_TRANSFORM_H

#include "ir/graph.h"

/* Gives the replacement for `old`, whose operands have become `operand`; NO_NODE to rebuild it. */
typedef node_id map_rule(void *context, struct graph *graph, node_id old, const node_id *operand);

/* Rebuilds all that the roots need, bottom up, and replaces the roots. */
void graph_map(struct graph *graph, node_id *roots, size_t count, map_rule *rule, void *context);

/* `old` on other operands. */
node_id node_rebuild(struct graph *graph, node_id old, const node_id *operand);

/* How often each node is an operand, or a root. The caller frees it. */
uint32_t *count_uses(struct graph *graph, const node_id *roots, size_t count);

/* Drops the derivatives that surrogates carry, once no more are to be taken. */
void strip_surrogates(struct graph *graph, node_id *roots, size_t count);

/* Splits a sum of scatters to constant positions into its elements. False if it is not one. */
bool array_elements(struct graph *graph, node_id array, node_id *elements);

/* Unrolls each loop of known length that takes at most `work_limit` instructions.
 * Nothing below `root` loads from a computed array. */
node_id unroll_loops(struct graph *graph, node_id root, double work_limit);

/* Copies `root` into the loop `scope`, with replacement[d] for the index at depth d around it.
 * Loads are clamped, since the new indices may go where the old ones did not. */
node_id move_to_scope(struct graph *graph, node_id root, const node_id *replacement, node_id scope);

#endif
