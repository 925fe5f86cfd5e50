/* What a layer's R-operator works with. A tangent is a value's rate of change as the weights move
 * along the direction, which follows them in their buffer. */
#ifndef SCREE_NN_TANGENTS_H
#define SCREE_NN_TANGENTS_H

#include "nn/stage.h"

/* The last serves both the gradient and, after the second, a Gauss-Newton product. */
enum curvature_pass { PASS_FORWARD, PASS_TANGENT, PASS_BACKWARD };

enum term { WHOLE_TANGENT, FIRST_TERM, SECOND_TERM };

/* A value that stands for the tangent of one that has a delta. Its PUT takes the whole, or one of
 * two terms, as it is before the activation and dropout. */
struct value tangent_of(const struct value *value, enum term term);

/* Writes those functions. */
void write_tangent(struct author *author, const struct value *value);

/* The direction's part for a parameter. */
struct placement direction_of(const struct author *author, const struct placement *parameter);

#endif
