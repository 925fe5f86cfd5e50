/* A tame node is a finite number wherever the variables and params are of any likely size.
 * The guards for the language's edge rules do nothing around it. */
#ifndef SCREE_CODEGEN_DIFF_TAME_H
#define SCREE_CODEGEN_DIFF_TAME_H

#include "ir/graph.h"

/* By node, for all that the roots need. The caller frees it. NULL, with graph.failed, if memory
 * runs out. */
bool *find_tame_nodes(struct graph *graph, const node_id *roots, size_t count);

#endif
