/* How one node is spelled in the language: pieces of text, with its operands between them. */
#ifndef SCREE_CODEGEN_DIFF_FORMS_H
#define SCREE_CODEGEN_DIFF_FORMS_H

#include "codegen/diff/names.h"

/* How tightly a form binds. */
enum tightness {
    TIGHT_OR,
    TIGHT_AND,
    TIGHT_NOT,
    TIGHT_COMPARISON,
    TIGHT_SUM,
    TIGHT_NEGATIVE,
    TIGHT_PRODUCT,
    TIGHT_POWER,
    TIGHT_ATOM
};

struct piece {
    const char *text; /* NULL for an operand */
    node_id operand;
    enum tightness needs; /* a looser operand gets brackets */
    bool chains;          /* the a of a + b, which a parser reads with no more nesting */
};

struct form {
    size_t begin, end; /* in speller.pieces */
    enum tightness tightness;
    index_set mentions, binds; /* leaving its operands' aside */
};

/* Set `problem` and `names`. Running out of memory sets graph.failed or names.failed. */
struct speller {
    struct problem *problem;
    struct names *names;
    const char *target_name; /* of a loss */
    LIST(struct piece) pieces;

    /* What the forms so far need to have declared. */
    const char **table_names; /* for each of the graph's tables; NULL where it is not used */
    unsigned table_count;
    LIST(const char *) polygamma_names; /* by order */

    const char *unspellable; /* the first operation that had no spelling */
};

/* `id` has been through tidy_for_reading. This may add nodes to the graph. */
struct form spell_node(struct speller *speller, node_id id);

void speller_free(struct speller *speller);

#endif
