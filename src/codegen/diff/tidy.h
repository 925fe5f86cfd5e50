/* Rewrites a graph into what the language can spell, and what a person would write. */
#ifndef SCREE_CODEGEN_DIFF_TIDY_H
#define SCREE_CODEGEN_DIFF_TIDY_H

#include "ir/graph.h"

/* Replaces the roots. Values change by rounding at most, and no more derivatives may be taken. */
void tidy_for_reading(struct graph *graph, node_id *roots, size_t count);

#endif
