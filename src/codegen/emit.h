/* The one emitter: graphs to statements, for any language, precision and lane count. */
#ifndef SCREE_CODEGEN_EMIT_H
#define SCREE_CODEGEN_EMIT_H

#include "codegen/dialect.h"
#include "ir/graph.h"
#include "support/text.h"

/* What the functions of one program share. Start with the first three fields set. */
struct unit {
    struct graph *graph;
    struct target target;
    const char *prefix; /* of the names of tables and routines */
    bool is_second;     /* in its program, so its tables need other names */
    node_list tables;
    LIST(uint32_t) table_numbers; /* by place in graph.tables: where in `tables`, counted from 1 */
    LIST(const char *) routines;

    /* What the bodies so far have had. */
    bool has_fma, has_unfused_function;
    bool has_unshared_loop; /* of run-time length, which each member of a team runs in full */
};

/* What the code around a function's body calls things. */
struct frame {
    const char *inputs[INPUT_COUNT];
    const char *symbols[SYMBOL_COUNT];
    /* Optional, and each entry too: names for the first `named[input]` elements of an input. */
    char *const *element_names[INPUT_COUNT];
    size_t named[INPUT_COUNT];
    const char *stride; /* between the elements of varying inputs and of outputs; NULL for 1 */
    enum sharing sharing;
    int indent;
};

/* A scalar goes after `statement`, such as "return " or "total += ". Otherwise it goes to element
 * `element` of `array`, and an array node fills `array`. */
struct destination {
    const char *statement, *array;
    uint32_t element;
};

/* Writes a whole block's statements, for outputs that finish_outputs has readied. `opening`, whole
 * lines or NULL, comes before them. */
void emit_body(struct unit *unit, const struct frame *frame, const char *opening,
               const node_id *outputs, const struct destination *destinations, size_t count,
               struct text *out);

/* Writes the tables and routines that the bodies so far need. It goes before them. */
void emit_shared(struct unit *unit, struct text *out);

/* The same for two units of one program. */
void emit_shared_by_both(struct unit *first, struct unit *second, struct text *out);

void add_table_number(const struct unit *unit, size_t number, struct text *out);
void unit_free(struct unit *unit);

#endif
