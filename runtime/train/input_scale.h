/* Bytes are divided by 255 and other types are not, so the same pixels can reach a network at two
 * scales. This tells when they may have. */
#ifndef SCREE_TRAIN_INPUT_SCALE_H
#define SCREE_TRAIN_INPUT_SCALE_H

#include "io/tensor.h"
#include "support/text.h"

enum input_scale {
    INPUTS_OTHER, /* or unknown; it clashes with nothing */
    INPUTS_BYTES,
    INPUTS_LARGE /* not bytes, and some are well above 1 */
};

/* Of these elements. */
enum input_scale input_scale_of(const struct tensor *x, size_t first, size_t count);

/* That of weights which had `before`, once they are trained on `data`. */
enum input_scale input_scale_after(enum input_scale before, enum input_scale data);

/* As in a model file's metadata, where NULL stands for INPUTS_OTHER. */
const char *input_scale_word(enum input_scale scale);
enum input_scale input_scale_named(const char *word);

/* If the two clash, adds a warning and is true. `given` is that of the tensor `name`; `trained` is
 * that of the tensor `trained_name` or, if that is NULL, of the model. */
bool warn_of_input_scale(struct text *warnings, const char *name, enum input_scale given,
                         const char *trained_name, enum input_scale trained);

#endif
