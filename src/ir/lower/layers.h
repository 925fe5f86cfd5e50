/* The kinds of layer: what each takes, and what it makes of its input. */
#ifndef SCREE_IR_LOWER_LAYERS_H
#define SCREE_IR_LOWER_LAYERS_H

#include "ir/lower/outline.h"

#define MAX_LAYER_ARGUMENTS 2

enum argument_type { ARGUMENT_SIZE, ARGUMENT_RATE, ARGUMENT_ACTIVATION };

/* An argument as lowered. One that was left out is all zeros. */
struct layer_value {
    double number;
    node_id function;
};

struct layer_form {
    const char *name;
    const char *usage;
    enum layer_kind kind;
    size_t required; /* the arguments that come first */
    struct {
        const char *name;
        enum argument_type type;
    } arguments[MAX_LAYER_ARGUMENTS];

    /* Finishes a layer whose output is so far its input. NULL for a kind that is only planned. */
    bool (*finish)(struct layer *layer, const struct layer_value *values, struct error *error);
};

/* A `layer` statement's arguments, in its form's order. Those left out are NULL. */
struct layer_call {
    const struct layer_form *form;
    struct ast *arguments[MAX_LAYER_ARGUMENTS];
};

/* Finds the form of `written`, and matches its arguments with the form's. */
bool read_layer_call(const struct ast *written, struct layer_call *out, struct error *error);

#endif
