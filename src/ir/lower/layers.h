/* The kinds of layer: what each takes, and what it makes of its input. */
#ifndef SCREE_IR_LOWER_LAYERS_H
#define SCREE_IR_LOWER_LAYERS_H

#include "ir/lower/outline.h"

#define MAX_LAYER_ARGUMENTS 5
#define MAX_LAYER_WORDS 3

enum argument_type {
    ARGUMENT_SIZE,
    ARGUMENT_PADDING, /* a size that may be 0 */
    ARGUMENT_RATE,
    ARGUMENT_ACTIVATION,
    ARGUMENT_WORD,
};

enum layer_input { TAKES_ANYTHING, TAKES_IMAGES, TAKES_SEQUENCES };

struct layer_argument {
    const char *name;
    enum argument_type type;
    const char *words[MAX_LAYER_WORDS]; /* of ARGUMENT_WORD; the first is the default */
};

/* An argument as lowered. One that was left out is all zeros. */
struct layer_value {
    double number; /* of a word: its place among the argument's words */
    node_id function;
};

struct layer_form {
    const char *name;
    const char *usage;
    enum layer_kind kind;
    enum layer_input takes;
    size_t required; /* the arguments that come first */
    struct layer_argument arguments[MAX_LAYER_ARGUMENTS];

    /* Finishes a layer whose output is so far its input. */
    bool (*finish)(struct layer *layer, const struct layer_value *values, struct error *error);
};

/* A `layer` statement's arguments, in its form's order. Those left out are NULL, and so are words,
 * which hold no names to resolve. */
struct layer_call {
    const struct layer_form *form;
    struct ast *arguments[MAX_LAYER_ARGUMENTS];
    size_t words[MAX_LAYER_ARGUMENTS];
};

/* Finds the form of `written`, and matches its arguments with the form's. */
bool read_layer_call(const struct ast *written, struct layer_call *out, struct error *error);

/* Whether `layer`, the latest of `network`, is given what its form takes. */
bool check_layer_input(const struct layer_form *form, const struct network *network,
                       const struct layer *layer, struct error *error);

#endif
