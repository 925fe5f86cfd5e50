/* The three products of a matrix of weights, in the form that suits the device.
 *
 * The templates in kernels/nn/product take these parameters:
 *   WEIGHTS, PITCH  where the matrix begins, and how far apart its rows are
 *   BIAS            where the biases begin, or -1
 *   POSITIONS       how many lines each row of the result or of the deltas has: 1, but for images
 *   SOURCE          the first line of the second operand
 *   CORRELATES      0 to apply the matrix, and 1 to take its gradient
 * To apply it:
 *   ROWS, DEPTH     of the matrix, after any transposition
 *   TRANSPOSED      1 on the way back
 *   PUT             the function that stores a result; IS_PUT_SHORT if it is brief and has no mask
 * For its gradient:
 *   ROWS, COLUMNS   of the matrix
 *   DELTA           the first line of the first operand */
#ifndef SCREE_NN_PRODUCT_H
#define SCREE_NN_PRODUCT_H

#include "nn/stage.h"
#include "nn/tiling.h"

struct product {
    const struct placement *matrix, *bias; /* the latter may be NULL, except on chip */
    const struct value *input, *output;
};

/* For the forward, backward or gradient phase. The gradient includes that of the biases. */
void add_product(struct author *author, struct product product, enum phase phase);

/* A gradient that is the sum over the batch of each of `count` lines, for the weights at `offset`.
 */
void add_line_sums(struct author *author, uint32_t first_line, uint32_t count, uint32_t offset);

/* How many packs of registers each work-item holds, on chip. */
size_t held_for_gradient(const struct geometry *geometry, const struct placement *matrix);
size_t held_for_slopes(const struct geometry *geometry, uint32_t size);

/* ---- For other products. `operands` names the template that says where theirs lie. ---- */

/* WEIGHTS, PITCH, BIAS, TRANSPOSED and CORRELATES. */
void define_matrix(struct author *author, struct product product, enum phase phase);

/* PUT, and on a CPU the function that stores a tile through it. */
void define_result(struct author *author, const struct value *result, bool delta);

/* The caller sets the stage's span and parts. */
void end_staged(struct author *author, struct tiling tiling, const char *operands, bool sums_rows);

void end_vector_gradient(struct author *author, const struct placement *matrix, uint32_t positions,
                         const char *operands);

#endif
