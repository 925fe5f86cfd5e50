/* What a launch tells a network's kernels. The same lists make the structs on both sides. */
#ifndef SCREE_NN_JOB_H
#define SCREE_NN_JOB_H

#include <stdint.h>

/* clang-format off */
#define JOB_COUNTS(X) \
    X(first_row) X(rows)  /* of the batch, in the epoch's order */ \
    X(samples) X(steps)   /* of all the data, and of each sample */ \
    X(order_bits)         /* enough to number the samples; 0 keeps their order */ \
    X(order_key) X(order_key_high) X(mask_key) X(mask_key_high) \
    X(mask_row)           /* the first row's number in the step, of which this may be a piece */ \
    X(round)              /* from 0: the piece of a sum, or the round of Gibbs sampling */ \
    X(training) X(x_type) X(t_type) \
    X(sequences)          /* in the batch */ \
    X(items)              /* of this launch */ \
    X(tallies) X(partials) /* how many of each this batch fills */ \
    X(entry)              /* the pair of outputs that takes its loss and hits */

#define JOB_SETTINGS(X) \
    X(x_scale) X(t_scale) \
    X(share)              /* of each sample in the batch's loss */ \
    X(rate) X(momentum) X(correction)

#define STORED_TYPES(X) X(STORED_F32) X(STORED_U8) X(STORED_F16) X(STORED_F64) X(STORED_LABELS)
/* clang-format on */

#define AS_ENUMERATOR(name) name,
#define AS_COUNT(name) uint32_t name;
#define AS_DOUBLE(name) double name;
#define AS_FLOAT(name) float name;

enum stored_type { STORED_TYPES(AS_ENUMERATOR) };

struct job_counts {
    JOB_COUNTS(AS_COUNT)
};

struct job_settings {
    JOB_SETTINGS(AS_DOUBLE)
};

struct job_settings_f32 {
    JOB_SETTINGS(AS_FLOAT)
};

#define NARROWED(name) .name = (float)settings->name,

static inline struct job_settings_f32 narrow_settings(const struct job_settings *settings)
{
    return (struct job_settings_f32){ JOB_SETTINGS(NARROWED) };
}

#endif
