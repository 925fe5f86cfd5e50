/* A checkpoint: a model file, and beside it a state file, which alone is enough to resume from. */
#ifndef SCREE_TRAIN_CHECKPOINT_H
#define SCREE_TRAIN_CHECKPOINT_H

#include "train/settings.h"
#include "train/snapshot.h"

/* A row of the state file's table, so all are doubles. */
struct epoch_record {
    double loss, val_loss, val_accuracy, seconds;
    double is_validated; /* 0 or 1 */
};

typedef LIST(struct epoch_record) epoch_list;

struct run_position {
    uint64_t steps;
    size_t epochs;            /* that are finished and validated */
    struct epoch_record open; /* the next; its loss is a sum so far */
    double damping;           /* of hessian-free; else 0 */
};

enum ingredient {
    INGREDIENT_NETWORK,
    INGREDIENT_LOSS,
    INGREDIENT_DEFINES,
    INGREDIENT_PARAMS,
    INGREDIENT_X,
    INGREDIENT_Y,
    INGREDIENT_COUNT
};

/* What a run must share with the one that it resumes. */
struct run_identity {
    struct settings settings;
    uint64_t hashes[INGREDIENT_COUNT];
};

struct checkpoint {
    const char *model_path, *state_path;
    const struct recipe *recipe;
    enum input_scale inputs;
    const struct run_identity *identity;
    const struct snapshot *snapshot;
    const epoch_list *epochs;
    struct run_position position;
};

bool checkpoint_write(const struct checkpoint *checkpoint, struct error *error);

/* Fills in the choices that `settings` leaves open, and fails if it contradicts the others. Free
 * the file even after a failure. */
bool state_open(struct tensor_file *state, const char *path, struct settings *settings,
                struct error *error);
bool state_check_ingredients(const struct tensor_file *state, const struct run_identity *identity,
                             struct error *error);
bool state_read_position(struct run_position *position, epoch_list *epochs,
                         struct tensor_file *state, uint64_t steps_per_epoch, struct error *error);
bool state_read_damping(double *damping, const struct tensor_file *state, struct error *error);
bool state_send(struct tensor_file *state, struct engine *engine, const parameter_list *parameters,
                int planes, struct error *error);

#endif
