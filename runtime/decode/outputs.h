/* Decodes a network's outputs where they lie, on the device. */
#ifndef SCREE_DECODE_OUTPUTS_H
#define SCREE_DECODE_OUTPUTS_H

#include "decode/decoder.h"
#include "train/predict.h"

/* The predictions are laid out, and on the decoder's device. `weights` has one for each. */
bool decode_outputs(struct decoding *result, struct decoder *decoder, struct predictions *all,
                    const struct given_tensor *weights, struct error *error);

#endif
