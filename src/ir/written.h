/* Operations as the user wrote them. The graph forgets that, as it interns, folds and simplifies.
 */
#ifndef SCREE_IR_WRITTEN_H
#define SCREE_IR_WRITTEN_H

#include "ir/graph.h"
#include "support/text.h"

/* Counts from 1, and is greater than that of each of its sources. */
typedef uint32_t written_id;

#define NOT_WRITTEN ((written_id)0)

enum written_form {
    WRITTEN_OPERATOR,
    WRITTEN_FUNCTION,
    WRITTEN_NEGATION,
    WRITTEN_CHOICE,   /* its operands are the branches of an `if` */
    WRITTEN_COMPOUND, /* a reduction or `diff`, which makes many nodes */
    WRITTEN_PAIR,     /* only joins two sources, where a compound has many */
    WRITTEN_FOLD,     /* a constant that is not finite, computed from the loops in its operand */
    WRITTEN_INFINITY,
    WRITTEN_ELEMENT,
    WRITTEN_INDEX
};

struct written {
    uint8_t form, op;
    bool is_stated;    /* as the goal, or a side of an equation or a constraint */
    uint32_t spelling; /* where its name or sign begins in `spellings` */
    struct span span;
    node_id result, operand[MAX_OPERANDS];
    written_id source[MAX_OPERANDS]; /* what gave each operand */
};

struct transcript {
    LIST(struct written) entries;
    struct text spellings;
};

void transcript_free(struct transcript *transcript);

/* NOT_WRITTEN if memory ran out. */
written_id transcript_add(struct transcript *transcript, struct written entry,
                          const char *spelling);

static inline const struct written *written_at(const struct transcript *transcript, written_id id)
{
    return &transcript->entries.items[id - 1];
}

static inline const char *spelling_of(const struct transcript *transcript, written_id id)
{
    return transcript->spellings.bytes + written_at(transcript, id)->spelling;
}

/* The name of a loop that was open at `inside`. NULL if it has none, as in sum(x). */
const char *transcript_index_name(const struct transcript *transcript, node_id loop,
                                  written_id inside);

/* Finds the innermost text that leads along `path`, in which each node is an operand of the one
 * before. It looks within `outermost`, or else within all that is stated. False if memory ran out.
 */
bool transcript_follow(const struct transcript *transcript, const struct graph *graph,
                       const node_list *path, written_id outermost, written_id *found);

/* Whether an entry computes `node`, but for a sign that simplification moved. */
bool written_computes(const struct written *entry, const struct graph *graph, node_id node);

#endif
