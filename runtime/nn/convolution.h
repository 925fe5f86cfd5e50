/* The three products of a convolution. At each position of the result they are those of product.h,
 * with the lines of a window in place of consecutive ones, so no window is copied out in memory.
 * On a CPU a tile is a few channels at one position. On a GPU it has several positions, so that a
 * small batch still fills the device. Every window is multiplied out, with no Winograd or FFT form.
 *
 * The templates in kernels/nn/image take product.h's parameters, where ROWS counts channels, and:
 *   SIZE, STRIDE, PADDING         of the window
 *   REACH                         how many of its weights meet a position, along each axis
 *   CHANNELS, SOURCE_HEIGHT, SOURCE_WIDTH   of the images at SOURCE
 *   HEIGHT, WIDTH, POSITIONS      of the result's images, or for a gradient those at DELTA */
#ifndef SCREE_NN_CONVOLUTION_H
#define SCREE_NN_CONVOLUTION_H

#include "nn/product.h"

/* As add_product, for a conv layer. */
void add_convolution(struct author *author, const struct layer *layer, struct product product,
                     enum phase phase);

#endif
