/* A part of scree.h: the best paths of k-mers through sequences of events. */
#ifndef SCREE_DECODE_H
#define SCREE_DECODE_H

#include "models.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scree_decoder scree_decoder;
typedef struct scree_decoding scree_decoding;

typedef struct scree_decoded_sequence {
    size_t input; /* the index of the tensor that it came from */
    size_t event_count;
    const bool *kept; /* for each event: false if it was dropped as junk */
    size_t path_length;
    const uint32_t *path; /* a state for each event that was kept */
    double score;
    const char *bases;
} scree_decoded_sequence;

typedef struct scree_decoding_summary {
    size_t sequence_count;
    bool is_interrupted;  /* so it has only the sequences that were finished */
    const char *warnings; /* whole lines, as in an error's report, or "" */
} scree_decoding_summary;

/* The device must outlive it. Options: precision, log, drop-junk, transitions, slip. */
SCREE_API scree_status scree_decoder_create(scree_decoder **out, scree_device *device,
                                            const scree_options *options, scree_error **error);
SCREE_API void scree_decoder_free(scree_decoder *decoder);

/* Each of the `count` posteriors is [events, states] or [sequences, events, states].
 * `transitions` is NULL, or has for each of them NULL or the log-weights of stay, step and skip: a
 * row for each kept event, of which the last may be left out. Options: the progress callback. */
SCREE_API scree_status scree_decode(scree_decoding **out, scree_decoder *decoder,
                                    scree_tensor *const *posteriors,
                                    scree_tensor *const *transitions, size_t count,
                                    const scree_options *options, scree_error **error);

/* The same for a network's outputs on `xs`, which never leave the device. The predictor has the
 * decoder's device and precision, and gets the warnings on `xs`. */
SCREE_API scree_status scree_decode_outputs(scree_decoding **out, scree_decoder *decoder,
                                            scree_predictor *predictor, scree_tensor *const *xs,
                                            scree_tensor *const *transitions, size_t count,
                                            const scree_options *options, scree_error **error);
SCREE_API const scree_decoding_summary *scree_decoding_describe(const scree_decoding *decoding);

/* In the order of the inputs. NULL past the last. */
SCREE_API const scree_decoded_sequence *scree_decoding_sequence(const scree_decoding *decoding,
                                                                size_t index);
SCREE_API void scree_decoding_free(scree_decoding *decoding);

#ifdef __cplusplus
}
#endif

#endif
