/* Writes nodes as .expr text, and gives names to the parts that are shared or deep. */
#ifndef SCREE_CODEGEN_DIFF_WRITER_H
#define SCREE_CODEGEN_DIFF_WRITER_H

#include "codegen/diff/forms.h"

/* Set speller.problem, speller.names and `out`. */
struct writer {
    struct speller speller;
    struct text *out;

    LIST(struct entry) entries; /* by node */
    node_list order;            /* each node after its operands */
    LIST(struct frame) stack;
};

/* Once, before any node is written. */
void writer_plan(struct writer *writer, const node_id *roots, size_t count);

/* `(i, j)`, or nothing for no indices. */
void write_arguments(struct writer *writer, index_set indices);

/* Whether there were any. */
bool write_named_parts(struct writer *writer);
void write_node(struct writer *writer, node_id id, enum tightness needs);

void writer_free(struct writer *writer);

#endif
