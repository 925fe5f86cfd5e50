/* Equations or constraints laid out as one array, with an element for each member of a family. */
#ifndef SCREE_IR_RELATIONS_H
#define SCREE_IR_RELATIONS_H

#include "ir/problem.h"

struct family {
    struct relation relation;
    node_id position; /* of a member in the array, in the relation's scope */
    uint32_t first;   /* its members follow on from here */
};

/* The equalities come first. A very large family may leave gaps, whose elements are all 0. */
struct relations {
    LIST(struct family) families;
    uint32_t size, equalities;
    uint32_t packed_places;
};

enum relation_kinds { EQUATIONS = 1, CONSTRAINTS = 2 };

/* A function with no goal counts as the equation f = 0. Free it either way. */
bool relations_make(struct relations *out, struct problem *problem, unsigned kinds,
                    struct error *error);
void relations_free(struct relations *relations);

/* Gives a real node in the family's scope. */
typedef node_id member_rule(struct graph *graph, const struct family *family, const void *context);

/* left - right; the size of its terms; and its rounding error. None needs a context. */
member_rule member_residual, member_magnitude, member_rounding;

/* The array, or the sum, of a rule over all members. There must be some. */
node_id relations_array(struct graph *graph, const struct relations *relations, member_rule *rule,
                        const void *context);
node_id relations_sum(struct graph *graph, const struct relations *relations, member_rule *rule,
                      const void *context);

const struct family *family_at(const struct relations *relations, uint32_t position);

#endif
