/* Orders a graph as straight-line steps and loops, for the evaluator and the emitter.
 * Each node is computed in the outermost loop that can hold it, and independent reductions over
 * one index share a loop. */
#ifndef SCREE_IR_SCHEDULE_H
#define SCREE_IR_SCHEDULE_H

#include "ir/graph.h"

enum step_kind {
    STEP_COMPUTE,    /* the scalar `node` */
    STEP_RESET,      /* `node`, a reduction or an array, to its empty value */
    STEP_LOOP,       /* opens the loop whose index is `node` */
    STEP_END,        /* closes it */
    STEP_ACCUMULATE, /* `node` into the reduction `target` */
    STEP_SCATTER     /* adds the OP_SCATTER `node` into the array `target` */
};

struct step {
    enum step_kind kind;
    node_id node, target;
};

typedef LIST(struct step) schedule;

/* The outputs have the root scope. Leaves get no step. Failure sets graph->failed. */
void schedule_outputs(struct graph *graph, const node_id *outputs, size_t count, schedule *steps);

/* What a reduction holds before its first pass, and the operation that adds a pass. */
double reduction_identity(enum op reduction);
enum op reduction_operation(enum op reduction);

#endif
