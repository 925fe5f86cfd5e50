/* From a position among all variables back to a variable and its subscripts. */
#ifndef SCREE_CODEGEN_DIFF_PLACE_H
#define SCREE_CODEGEN_DIFF_PLACE_H

#include "ir/problem.h"

/* A subscript counts from its axis's first. It may leave the axis where nothing uses the element.
 */
struct place {
    uint32_t variable; /* counts into problem.variables */
    node_id subscript[MAX_RANK];
};

struct place decode_position(struct problem *problem, node_id position);

static inline int32_t axis_last(const struct variable *variable, int axis)
{
    return (int32_t)(variable->first[axis] + (int64_t)variable->extent[axis] - 1);
}

#endif
