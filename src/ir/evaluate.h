/* The f64 host evaluator: the reference for kernels, and the folder of constants. */
#ifndef SCREE_IR_EVALUATE_H
#define SCREE_IR_EVALUATE_H

#include "ir/graph.h"

struct evaluator;

/* `outputs` have the root scope, and may be arrays. NULL if memory ran out. */
struct evaluator *evaluator_create(struct graph *graph, const node_id *outputs, size_t count);
void evaluator_free(struct evaluator *evaluator);

/* results[k] gets output k: one double, or all of an array. */
void evaluator_run(struct evaluator *evaluator, const struct bindings *bindings,
                   double *const *results);

/* After a run, a node that the outputs need: in the pass that is paused, or else its last. */
double evaluator_value(const struct evaluator *evaluator, node_id node);

/* One pass's part in a reduction, or in an element of an array. */
struct term {
    node_id node;
    double value, total_before, total_after;
};

/* After a run, starts a reduction or a computed array of known size again. If an earlier one is
 * paused, the term that it paused at must need this one. */
void evaluator_rewind(struct evaluator *evaluator, node_id total);

/* Goes on until a term is added to that total, at `position` if it is an array, and pauses in that
 * pass. False if there are no more. */
bool evaluator_next_term(struct evaluator *evaluator, uint32_t position, struct term *term);

/* Evaluates a node of the root scope. False if memory ran out. */
bool evaluate_once(struct graph *graph, node_id node, const struct bindings *bindings,
                   double *result);

/* The same, for one that needs nothing from run time. */
bool evaluate_constant(struct graph *graph, node_id node, double *result);

/* About how many instructions computing `roots` takes, with each loop run to its greatest length.
 */
double estimate_work(struct graph *graph, const node_id *roots, size_t count);

/* About how many nanoseconds the evaluator takes over them. */
double estimate_host_work(struct graph *graph, const node_id *roots, size_t count);

/* At most how many times a node of this scope is computed. */
double scope_passes(const struct graph *graph, node_id scope);

#endif
