/* The state of the statements' writer, shared by emit.c and sharing.c. */
#ifndef SCREE_CODEGEN_WRITER_H
#define SCREE_CODEGEN_WRITER_H

#include "codegen/emitter.h"
#include "ir/schedule.h"

/* What a look ahead found out about a step. */
struct step_use {
    uint32_t mentions;
    uint32_t block;  /* the step that opened its loop, counted from 1 */
    bool leaves;     /* is used inside a deeper loop */
    node_id partner; /* the cosine to its sine, or the reverse */
    bool made_by_partner;
};

struct writer {
    struct emitter e;
    struct text *out;
    struct text scratch;
    schedule steps;
    struct step_use *uses;
    uint32_t *step_of; /* by node: the last step to compute it, counted from 1 */
    uint32_t *trig_of; /* by angle: the last step to take its sine or cosine, likewise */
    unsigned names, depth;
    size_t shared_loop; /* the step that opened the loop that a team is sharing, counted from 1 */
    const char *row;    /* the output array of a shared function */
    bool fills_at_once; /* see teamwork.h */
    bool block_has_lines, wants_gap; /* Blank lines set loops and outputs apart. */
};

void begin_line(struct writer *w);

/* Writes the type and a new name, which stands for the node from now on. */
void declare_numbered(struct writer *w, node_id id, const char *qualifier, const char *stem);

/* ---- sharing.c ---- */

bool has_team(const struct writer *w);

/* Opens a loop, of one statement, over a member's elements of the row. */
void write_own_elements(struct writer *w);

/* Begins the statement that stores a finished element, and returns what ends it. */
const char *begin_keeping(struct writer *w);

void write_keeping_of_row(struct writer *w);

/* Each member has its own part of the reductions of the loop that ends at step `end`. */
void write_team_totals(struct writer *w, size_t end);

void write_vector_pragma(struct writer *w, size_t opening);

/* One thread may sum a row of millions, which would leave a float with few digits. */
bool sums_in_double(const struct writer *w, node_id id);

/* Rounds the sums in double of the loop that ends at step `end`. */
void write_narrowed_sums(struct writer *w, size_t end);

#endif
