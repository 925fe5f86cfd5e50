/* What the user may choose about a run. As words, the choices can be saved and compared. */
#ifndef SCREE_TRAIN_SETTINGS_H
#define SCREE_TRAIN_SETTINGS_H

#include "nn/engine.h"
#include "support/number.h"

#define MAX_BATCH 1000000000U
#define MAX_EPOCHS 1000000000U
#define MAX_RBM_ROUNDS 1000U
#define MAX_RBM_STEPS 1000000000U
#define NO_PRETRAINING "none"

/* Each comes after those that decide whether it applies. */
enum setting {
    SETTING_OPTIMIZER,
    SETTING_RATE,
    SETTING_MOMENTUM,
    SETTING_BATCH,
    SETTING_SHUFFLE,
    SETTING_SEED,
    SETTING_PRECISION,
    SETTING_MATH,
    SETTING_EPOCHS,
    SETTING_CURVATURE_BATCH,
    SETTING_PRETRAIN,
    SETTING_RBM_ROUNDS,
    SETTING_RBM_RATE,
    SETTING_RBM_STEPS,
    SETTING_RBM_BATCH,
    SETTING_COUNT
};

/* Each value has one spelling. An empty word is a choice not made, or one that does not apply. */
struct settings {
    struct digits words[SETTING_COUNT];
};

struct rbm_plan {
    double rate;
    uint64_t rounds, steps, batch; /* each layer has that many steps */
};

/* What does not apply is 0. */
struct train_plan {
    enum optimizer optimizer;
    enum math_mode math;
    bool f64, shuffle;
    double rate, momentum;
    uint64_t batch, curvature_batch, epochs, seed;
    bool pretrains;
    struct rbm_plan rbm;
};

/* That of its option. */
const char *setting_name(enum setting setting);
const char *math_name(enum math_mode math);

/* Whether it has a meaning, given the optimizer and the pre-training. */
bool setting_applies(const struct settings *settings, enum setting setting);

/* False, and no change, if the setting has a list of words and this is not in it. */
bool settings_put(struct settings *settings, enum setting setting, const char *word);

/* Makes the choices that are left, and reads them all. */
bool settings_resolve(struct train_plan *plan, struct settings *settings, struct error *error);

/* Adds a line to `notes` if the engine lacks the math that was asked for. */
void note_math(struct text *notes, const struct engine *engine, enum math_mode asked);

/* Plain digits only. */
bool parse_whole(uint64_t *out, const char *word);

#endif
