/* A function's outputs, gathered and then emitted. */
#ifndef SCREE_CODEGEN_FUNCTION_H
#define SCREE_CODEGEN_FUNCTION_H

#include "codegen/emit.h"

/* Start with only `unit` set. */
struct function {
    struct unit *unit;
    node_list outputs;
    LIST(struct destination) destinations;
};

void function_add(struct function *function, node_id node, struct destination to);

/* Element by element, if the array has no loop and is small. Returns whether it was. */
bool function_add_array(struct function *function, node_id array, const char *name);

/* Call once, after the last output. See finish_outputs for `scales`. */
void function_finish(struct function *function, double *scales);

void function_emit(const struct function *function, const struct frame *frame, const char *opening,
                   struct text *out);
void function_free(struct function *function);

#endif
