/* The generated half of a network's kernels: the functions that the templates in kernels/nn call.
 */
#ifndef SCREE_CODEGEN_LAYER_FUNCTIONS_H
#define SCREE_CODEGEN_LAYER_FUNCTIONS_H

#include "codegen/emit.h"
#include "ir/update_rule.h"

/* OWN(activation), or OWN(element) for a loss: `value` at y and t, and its slope in y. */
void emit_activation(struct unit *unit, node_id value, struct text *out);
void emit_element_loss(struct unit *unit, node_id value, struct text *out);

/* OWN(row), a function of the rows INPUT_VARIABLES and INPUT_TARGETS that a team shares. It PUTs
 * `factor` times `array`, or times the gradient of `value`, and returns `value`. */
void emit_row_map(struct unit *unit, node_id array, struct text *out);
void emit_row_loss(struct unit *unit, node_id value, struct text *out);

/* A loss's second derivatives. OWN(element) gives the one that there is. OWN(row) PUTs their
 * product with a direction, which follows the `columns` targets, and never makes their matrix. */
void emit_element_curvature(struct unit *unit, node_id value, struct text *out);
void emit_row_curvature(struct unit *unit, node_id value, uint32_t columns, struct text *out);

/* update_rule. */
void emit_update_rule(struct unit *unit, enum optimizer optimizer, struct text *out);

#endif
