/* How a user's tensors become a network's inputs and targets, and why they may not. */
#ifndef SCREE_TRAIN_EXAMPLES_H
#define SCREE_TRAIN_EXAMPLES_H

#include "io/tensor_file.h"
#include "nn/engine.h"

struct given_tensor {
    const struct tensor *tensor;
    const char *name;               /* for messages */
    const struct tensor_file *file; /* empty unless it was read from one */
};

struct given_pair {
    struct given_tensor x, y;
};

/* The first element in the run that is NaN or out of the range; else the run's end. */
size_t find_outside(const struct tensor *tensor, size_t first, size_t count, double least,
                    double greatest);

/* The first element in the run that is NaN or infinite in that precision; else the run's end. */
size_t find_nonfinite(const struct tensor *tensor, size_t first, size_t count, bool f64);

/* Reads only the shape and the type. */
bool examples_from_inputs(struct examples *out, const struct network *network,
                          const struct given_tensor *x, struct error *error);

/* Fails, naming the row, unless these rows of one of the examples' tensors are finite. */
bool check_finite_rows(const struct examples *examples, const struct given_tensor *given,
                       size_t first_row, size_t rows, bool f64, struct error *error);

/* True if it added a warning. `outputs` is a matrix, for the rows of `name` from `first_row` on. */
bool warn_of_nonfinite_outputs(struct text *warnings, const struct examples *examples,
                               const char *name, const struct tensor *outputs, size_t first_row);

/* Checks every element. Validation data is read as `like` was, which is otherwise NULL. */
bool examples_from_pair(struct examples *out, const struct network *network,
                        const struct given_pair *pair, const struct examples *like, bool f64,
                        struct error *error);

/* The library's losses of logits have no least value unless the targets are like probabilities. */
bool check_targets_suit_loss(const struct examples *examples, const struct given_tensor *y,
                             const struct problem *loss, struct error *error);

/* Whether each row's target is one class, so that an accuracy has a meaning. */
bool examples_are_classes(const struct examples *examples, const struct problem *loss);

/* Whole lines, on any reading of bytes that may surprise. */
void note_scaling(struct text *notes, const struct examples *examples,
                  const struct given_pair *pair);

/* Of all that the engine reads of the tensor. */
uint64_t examples_hash(const struct examples *examples, const struct tensor *tensor);

#endif
