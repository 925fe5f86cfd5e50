/* Follows a NaN or an infinity down the graph, to the node that made it. */
#ifndef SCREE_IR_TRACE_H
#define SCREE_IR_TRACE_H

#include "ir/evaluate.h"

struct trace {
    node_list path; /* from the root to the culprit; empty if there is nothing to explain */
    double root_value;
    double value;     /* the culprit's */
    struct term term; /* if the culprit is a total: what spoiled it, or NO_NODE for want of terms */
    struct evaluator *evaluator; /* paused in the culprit's pass, with all that it needs */
};

/* `root` is a real or an array of known size. False if memory ran out. Free it either way. */
bool trace_fault(struct trace *trace, struct graph *graph, node_id root,
                 const struct bindings *bindings);
void trace_free(struct trace *trace);

static inline node_id culprit_of(const struct trace *trace)
{
    return trace->path.items[trace->path.count - 1];
}

#endif
