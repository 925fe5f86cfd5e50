/* Profile Viterbi on a device. An event is a row of the input, and a state is a k-mer. */
#ifndef SCREE_DECODE_DECODER_H
#define SCREE_DECODE_DECODER_H

#include "decode/rules.h"
#include "device/device.h"
#include "train/examples.h"
#include "train/pace.h"

struct decoder_request {
    struct decode_rules rules;
    bool f64;

    /* For tests. */
    enum { FORM_OF_DEVICE, FORM_OF_CPU, FORM_OF_GPU } form;
    int lanes;                       /* of a CPU's form; 0 for the device's own */
    size_t batch_bytes, slice_bytes; /* of input, and of emissions; 0 lets the decoder choose */
};

struct decoder;

/* Its kernels serve every k and all rules. The device must outlive it. */
bool decoder_create(struct decoder **out, struct device *device,
                    const struct decoder_request *request, struct error *error);
void decoder_free(struct decoder *decoder);

/* Reads only the shapes. `weights` may be NULL. */
bool check_input_shape(const struct decode_rules *rules, const struct given_tensor *input,
                       const struct given_tensor *weights, struct error *error);

/* Where a sequence came from. */
struct sequence_origin {
    const char *name; /* for messages */
    size_t input;     /* which only the result repeats */
    size_t number;    /* in a 3-D input, from 1; else 0 */
};

/* Rows of reals in the decoder's precision. Any number of sequences may share a buffer. */
struct device_sequence {
    struct buffer *buffer;
    size_t first_row, rows, columns;
    bool is_logits; /* whatever the rules say; the same for all the sequences of a call */
    struct sequence_origin origin;

    /* With no tensor there are none. It has passed check_input_shape, and if it is 3-D,
     * origin.number picks from it. */
    struct given_tensor weights;
};

struct decoded_sequence {
    size_t input;
    size_t events, length; /* of `kept`; and of `path`, which has a state for each kept event */
    bool *kept;
    uint32_t *path;
    char *bases;
    double score;
};

/* Start from {0}. */
struct decoding {
    LIST(struct decoded_sequence) sequences;
    struct text warnings;
    uint64_t events;          /* in those sequences */
    uint64_t expected_events; /* in all that will come, for the progress; the caller may set it */
};

/* Appends the sequences to the result in order, leaves their buffers unchanged, and waits for its
 * work. If the pace is interrupted, it succeeds with only some of the first. */
bool decode_sequences(struct decoding *result, struct decoder *decoder,
                      const struct device_sequence *sequences, size_t count, struct pace *pace,
                      struct error *error);

/* The same for matrices, and for 3-D tensors of them. `weights` is NULL, or has one for each. */
bool decode_tensors(struct decoding *result, struct decoder *decoder,
                    const struct given_tensor *inputs, const struct given_tensor *weights,
                    size_t count, struct pace *pace, struct error *error);

void decoding_free(struct decoding *result);

#endif
