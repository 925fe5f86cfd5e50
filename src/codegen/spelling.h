/* C syntax for the emitter: literals, and operation templates filled with the fewest brackets. */
#ifndef SCREE_CODEGEN_SPELLING_H
#define SCREE_CODEGEN_SPELLING_H

#include "support/text.h"

enum binding {
    BINDS_NOTHING,
    BINDS_CHOICE,
    BINDS_LOGIC,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_ATOM
};

/* How tightly a filled template holds together. */
enum binding template_binding(const char *template);

/* How tightly the operand at `mark`, a `$` in the template, must hold to need no brackets. */
enum binding binding_needed(const char *template, const char *mark);

/* How often the template mentions operand k. */
int template_mentions(const char *template, int k);

void add_real_literal(struct text *out, double value, bool f64);

static inline const char *real_type_name(bool f64)
{
    return f64 ? "double" : "float";
}

#endif
