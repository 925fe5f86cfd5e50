/* Joins an objective's generated functions with the descent's skeletons, and builds them. */
#ifndef SCREE_OPTIM_DESCENT_PROGRAM_H
#define SCREE_OPTIM_DESCENT_PROGRAM_H

#include "optim/plan.h"

/* So that they fit in the 1,024 bytes of arguments that any device takes. */
#define MAX_HELD_VARIABLES 32

struct descent_program {
    struct program *program;
    struct kernel *measure, *descend, *tally;
    size_t lanes, copies; /* a work-item carries their product of starts */
    size_t planes;
    bool interleaved;
    size_t held; /* the variables in `struct operands`: all, or none */
    double gradient_scales[MAX_HELD_VARIABLES];
};

/* `lanes` is 0 for the device's own. Free `program` either way. */
bool descent_program_build(struct descent_program *out, struct search_goal *goal,
                           const struct plan *plan, struct device *device, int lanes,
                           struct error *error);

#endif
