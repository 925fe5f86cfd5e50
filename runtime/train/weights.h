/* A network's weights, away from any device. They take no memory until an engine needs them,
 * unless training left them here. */
#ifndef SCREE_TRAIN_WEIGHTS_H
#define SCREE_TRAIN_WEIGHTS_H

#include "nn/engine.h"
#include "train/recipe.h"

#define WEIGHTS_PIECE (1 << 20)    /* the elements that are read or drawn at a time */
#define EPOCHS_TENSOR "run/epochs" /* only a state file has it */

struct weights {
    parameter_list parameters;
    size_t count;            /* of numbers */
    enum input_scale inputs; /* that they were trained on */

    /* They are in `held`, one parameter after another; else in `file`; else drawn from `seed`. */
    void *held;
    enum element_type held_type;
    struct tensor_file file;
    uint64_t seed;
};

/* Free them even after a failure. */
bool weights_create(struct weights *weights, const struct network *network, uint64_t seed,
                    struct error *error);
void weights_free(struct weights *weights);

static inline bool weights_are_drawn(const struct weights *weights)
{
    return !weights->held && !weights->file.path;
}

/* The file must have just the network's tensors. Success takes it, and leaves it empty. */
bool weights_take_file(struct weights *weights, struct tensor_file *file, struct error *error);
bool weights_read(struct weights *weights, const char *path, struct error *error);
void weights_take_memory(struct weights *weights, void *held, enum element_type type,
                         enum input_scale inputs);

typedef bool weights_visitor(void *context, size_t index, size_t first, const struct tensor *values,
                             struct error *error);

/* In order. Only one piece of a parameter at a time is in memory. */
bool weights_visit(struct weights *weights, weights_visitor *visitor, void *context,
                   struct error *error);

/* Fails on a weight that is not finite in the engine's precision. */
bool weights_send(struct weights *weights, struct engine *engine, bool f64, struct error *error);
bool weights_write(struct weights *weights, const struct recipe *recipe, const char *path,
                   struct error *error);

/* With no data. */
struct tensor parameter_layout(const struct parameter *parameter, enum element_type type);

/* A view of the file's tensor `name`, which must have the parameter's shape. */
bool load_parameter(struct tensor *out, struct tensor_file *file, const char *name,
                    const struct parameter *parameter, struct error *error);

#endif
