/* The f64 host evaluator: the reference for kernels, and the folder of constants. */
#ifndef SCREE_IR_EVALUATE_H
#define SCREE_IR_EVALUATE_H

#include "ir/graph.h"

struct evaluator;

struct bindings {
    const double *input[INPUT_COUNT];
    double symbol[SYMBOL_COUNT];
};

/* `outputs` have the root scope, and may be arrays. NULL if memory ran out. */
struct evaluator *evaluator_create(struct graph *graph, const node_id *outputs, size_t count);
void evaluator_free(struct evaluator *evaluator);

/* results[k] gets output k: one double, or all of an array. */
void evaluator_run(struct evaluator *evaluator, const struct bindings *bindings,
                   double *const *results);

/* Evaluates once a node of the root scope that needs nothing from run time. */
bool evaluate_constant(struct graph *graph, node_id node, double *result);

/* About how many instructions computing `roots` takes, with each loop run to its greatest length.
 */
double estimate_work(struct graph *graph, const node_id *roots, size_t count);

/* At most how many times a node of this scope is computed. */
double scope_passes(const struct graph *graph, node_id scope);

#endif
