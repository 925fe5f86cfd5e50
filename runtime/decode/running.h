/* What the files of the decoder share with one another, and with its kernels. */
#ifndef SCREE_DECODE_RUNNING_H
#define SCREE_DECODE_RUNNING_H

#include "decode/decoder.h"

enum { MIN_K = 2, MAX_K = 6, MOVES = 3, MAX_SOURCES = 32 };
enum { WEIGHT_REALS = 4, READING_REALS = 3 }; /* for an event, on the device */

/* Of any number, so that no sum of a row and no score overflows in f32. */
#define GREATEST_INPUT 0x1p100

#define VERDICTS(X)                                                                                \
    X(EVENT_KEPT)                                                                                  \
    X(EVENT_UNLIKE_LOGARITHMS) /* and kept too */                                                  \
    X(EVENT_ABOVE_CERTAINTY)   /* likewise */                                                      \
    X(EVENT_JUNK)                                                                                  \
    X(EVENT_OUT_OF_RANGE)                                                                          \
    X(EVENT_IMPOSSIBLE)
#define AS_VERDICT(name) name,
enum verdict { VERDICTS(AS_VERDICT) };

/* A slice is at most `slice` kept events of each sequence, from its event `begin` on. */
#define DECODE_JOB(X) X(k) X(log) X(logits) X(drop_junk) X(auto_transitions) X(begin) X(slice)
#define AS_JOB_MEMBER(name) uint32_t name;
struct decode_job {
    DECODE_JOB(AS_JOB_MEMBER)
};

enum decode_kernel { SURVEY, RELATE, TOTAL, EMIT, ADVANCE, TRACE, DECODE_KERNEL_COUNT };

/* The kernels' parameters of the same names say what each holds. */
enum store {
    STORE_INPUT, /* tensors that could not be lent */
    STORE_PLACES,
    STORE_READINGS,
    STORE_VERDICTS,
    STORE_KEPT,
    STORE_SEQUENCES,
    STORE_SHARES,
    STORE_WEIGHTS,
    STORE_EMISSIONS,
    STORE_SAVED,
    STORE_POINTERS,
    STORE_GAINS,
    STORE_PATH,
    STORE_COUNT
};

struct decoder {
    struct device *device;
    struct decoder_request request; /* with its sizes chosen */
    size_t event_team, sequence_team;
    size_t sources; /* the buffers that one launch can read */
    struct program *program;
    struct kernel *kernels[DECODE_KERNEL_COUNT];
    struct buffer *stores[STORE_COUNT];
    size_t store_bytes[STORE_COUNT];
};

/* decoder.c: a store only grows, and loses its contents when it does. */
bool reserve_store(struct decoder *decoder, enum store store, size_t bytes, struct error *error);

/* As a kernel's uint2. */
struct pair {
    uint32_t first, second;
};

/* The sequences that share their launches. */
struct batch {
    struct decoder *decoder;
    const struct device_sequence *sequences;
    size_t count, states, events;
    struct buffer *sources[MAX_SOURCES];
    size_t source_count;
    struct decode_job job;

    uint8_t *verdicts;
    uint32_t *kept; /* the numbers of those events */
    size_t kept_count;
    struct pair *spans;   /* of each sequence in `kept`: its first event and its length */
    struct pair *longest; /* the same, the longest first */
};

/* launches.c. The survey gives the verdicts. The search leaves the path and the gains in their
 * stores, unless the pace is interrupted. */
bool survey_events(struct batch *batch, const struct pair *places, struct error *error);
bool search_paths(struct batch *batch, const struct decoding *so_far, struct pace *pace,
                  struct error *error);

/* checks.c */
bool find_k(uint32_t *k, const struct decode_rules *rules, size_t columns, const char *name,
            struct error *error);

/* Explains a verdict that is a fault, and is false. */
bool fail_event(const struct decoder *decoder, const struct device_sequence *sequence, size_t row,
                enum verdict verdict, struct error *error);
void warn_of_events(struct text *warnings, const struct device_sequence *sequence,
                    const uint8_t *verdicts);

/* Checks the given weights, and lays out WEIGHT_REALS for each of `length` kept events. */
bool read_weights(double *out, const struct device_sequence *sequence, size_t length,
                  struct text *warnings, struct error *error);

#endif
