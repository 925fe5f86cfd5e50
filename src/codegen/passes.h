/* The rewrites that make a graph fast. pipeline.c puts them in order. */
#ifndef SCREE_CODEGEN_PASSES_H
#define SCREE_CODEGEN_PASSES_H

#include "codegen/target.h"
#include "ir/graph.h"

/* What must come out as the host has it. Each includes those before it. */
enum exactness { EXACT_JUMPS, EXACT_COMPARISONS, EXACT_TIES };

/* Marks the nodes that must round as written, because a jump or the edge of a domain would
 * magnify the difference. The caller frees it. */
bool *find_verbatim(struct graph *graph, const node_id *roots, size_t count, enum exactness exact);

/* Puts sums of monomials that share factors into Horner's form. */
node_id apply_horner(struct graph *graph, node_id root);

/* The same for a search's derivatives, whose brackets are nobody's choice. Beyond flat sums, it
 * may open sums of two products, and then a variable plus a constant too. */
enum regrouping { REGROUP_FLAT, REGROUP_PRODUCTS, REGROUP_SHIFTS };
void regroup_sums(struct graph *graph, node_id *roots, size_t count, enum regrouping regrouping);

struct storage_limits {
    uint32_t table_size;  /* of each constant table */
    uint32_t temporaries; /* elements, in all */
};

/* Computes once, into a table or a temporary array, what loops would compute again and again. */
node_id tabulate(struct graph *graph, node_id root, struct storage_limits limits);

/* Carries constant factors through the graph until a sum can take them for nothing. With `scales`,
 * a root keeps its last factor there, and is otherwise multiplied by it. */
void fold_factors(struct graph *graph, node_id *roots, size_t count, double *scales);

/* a^b as exp(b log a), which is ten times as fast as a driver's pow, and a few roundings worse. */
void powers_by_logarithm(struct graph *graph, node_id *roots, size_t count);

/* A division by what is the same in every row becomes a product, whose factor the driver hoists. */
void hoist_divisions(struct graph *graph, node_id *roots, size_t count);

/* Leaves only operations that the target spells, with products fused into sums. */
void select_instructions(struct graph *graph, node_id *roots, size_t count,
                         const struct target *target);

#endif
