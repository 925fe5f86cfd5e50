/* From a problem's objective to the graphs that are emitted. */
#ifndef SCREE_CODEGEN_PIPELINE_H
#define SCREE_CODEGEN_PIPELINE_H

#include "codegen/target.h"
#include "ir/graph.h"

/* Unrolls what is small, applies Horner's form, and stores what loops share. Differentiate this. */
node_id shape_objective(struct graph *graph, node_id objective, const struct target *target);

/* The like for the host's evaluator, before and after differentiation. Sums keep their brackets. */
node_id shape_for_host(struct graph *graph, node_id root);
void finish_for_host(struct graph *graph, node_id *outputs, size_t count);

/* Readies the outputs of one function for the emitter. If `scales` is given, output k may come out
 * divided by scales[k]. */
void finish_outputs(struct graph *graph, node_id *outputs, size_t count,
                    const struct target *target, double *scales);

/* False where f32 would turn it into 0 or infinity. */
bool fits_float(double value);

/* Fails, at its place, on a constant that a float would turn into infinity or 0. */
bool constants_fit_float(struct graph *graph, node_id root, struct error *error);

#endif
