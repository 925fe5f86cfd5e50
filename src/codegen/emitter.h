/* The emitter's state, shared by its halves: statements (emit.c) and expressions (expression.c). */
#ifndef SCREE_CODEGEN_EMITTER_H
#define SCREE_CODEGEN_EMITTER_H

#include "codegen/emit.h"
#include "codegen/spelling.h"

/* The text that stands for a node at this point: a name, or an expression not yet written. */
struct phrase {
    uint32_t begin, length; /* in emitter.phrase_text */
    uint8_t binding;
    bool is_output; /* of an array */
};

struct emitter {
    struct unit *unit;
    struct graph *graph;
    const struct frame *frame;
    struct phrase *phrases; /* by node */
    struct text phrase_text;
    bool unfused; /* the function must round as written */
};

/* The type that holds a node, or an array's elements. */
const char *type_name(const struct emitter *e, node_id id);

/* NULL for a load. */
const char *template_of(const struct emitter *e, node_id id);

/* The name to call for a node, if one of kernels/math serves it; else NULL. */
const char *routine_of(const struct emitter *e, node_id id);
void need_routine(struct emitter *e, const char *name);

void set_phrase(struct emitter *e, node_id id, const char *text, enum binding binding);

/* Appends a node's phrase as a real, or as it is. */
void add_real(struct emitter *e, node_id id, enum binding needed, struct text *out);
void add_plain(struct emitter *e, node_id id, enum binding needed, struct text *out);
void add_element(struct emitter *e, node_id array, node_id position, struct text *out);

/* Appends the expression that computes `id` from its operands' phrases. */
enum binding add_expression(struct emitter *e, node_id id, struct text *out);

/* Likewise for another template and operands, in the type of `id`. */
enum binding add_template(struct emitter *e, node_id id, const char *template,
                          const node_id *operand, struct text *out);

#endif
