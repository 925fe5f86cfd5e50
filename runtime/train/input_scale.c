#include "train/input_scale.h"

#include "train/examples.h"

#include <math.h>
#include <string.h>

/* Pixels that were divided by 255, and then resampled or given noise, stay below it. */
#define WELL_ABOVE_ONE 2

static const struct {
    const char *word, *description;
} scales[] = {
    [INPUTS_OTHER] = { NULL, NULL },
    [INPUTS_BYTES] = { "uint8", "uint8 inputs, which are divided by 255" },
    [INPUTS_LARGE] = { "large", "inputs well above 1, which are not scaled" },
};

enum input_scale input_scale_of(const struct tensor *x, size_t first, size_t count)
{
    if (x->type == ELEMENT_U8)
        return INPUTS_BYTES;
    return find_outside(x, first, count, -INFINITY, WELL_ABOVE_ONE) < first + count ? INPUTS_LARGE
                                                                                    : INPUTS_OTHER;
}

enum input_scale input_scale_after(enum input_scale before, enum input_scale data)
{
    /* Small numbers may be the same pixels, divided already. */
    return before == INPUTS_BYTES && data == INPUTS_OTHER ? before : data;
}

const char *input_scale_word(enum input_scale scale)
{
    return scales[scale].word;
}

enum input_scale input_scale_named(const char *word)
{
    for (enum input_scale scale = INPUTS_BYTES; word && scale <= INPUTS_LARGE; scale++)
        if (strcmp(word, scales[scale].word) == 0)
            return scale;
    return INPUTS_OTHER;
}

bool warn_of_input_scale(struct text *warnings, const char *name, enum input_scale given,
                         const char *trained_name, enum input_scale trained)
{
    if (given == trained || given == INPUTS_OTHER || trained == INPUTS_OTHER)
        return false;
    text_printf(warnings, "warning: %s has %s, but %s %s %s\n", name, scales[given].description,
                trained_name ? trained_name : "the model", trained_name ? "has" : "was trained on",
                scales[trained].description);
    text_printf(warnings, "hint: %s\n",
                given == INPUTS_BYTES
                    ? "to keep its numbers as they are, save it as float32"
                    : "if it holds pixels from 0 to 255, divide them by 255 or save them as uint8");
    return true;
}
