/* Predictions for whole sequences of any lengths. They go in loads of several at once, and while
 * the device works on one load, the next is sent and the last is taken. */
#ifndef SCREE_NN_CONVEYOR_H
#define SCREE_NN_CONVEYOR_H

#include "device/unloader.h"
#include "nn/engine.h"

struct sequence {
    const struct examples *examples; /* which have at least one step */
    size_t sample;
    size_t owner; /* for the caller's use */
};

struct load {
    const struct sequence *sequences;
    size_t count;
    struct buffer *outputs; /* their rows, in order; reading it does not wait for the next load */
    struct unloader *unloader; /* to read it with */
};

typedef bool load_taker(void *context, const struct load *load, struct error *error);

struct conveyor;

/* For an engine with no loss, which must outlive it. */
bool conveyor_create(struct conveyor **out, struct engine *engine, struct error *error);
void conveyor_free(struct conveyor *conveyor);

struct receiver {
    load_taker *take;
    bool (*goes_on)(void *context); /* asked before each load starts; false is no failure */
    void *context;
};

bool conveyor_run(struct conveyor *conveyor, const struct sequence *sequences, size_t count,
                  struct receiver receiver, struct error *error);

#endif
