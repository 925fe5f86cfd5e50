/* All that rebuilds a network but its weights, and how a model file's metadata holds it. */
#ifndef SCREE_TRAIN_RECIPE_H
#define SCREE_TRAIN_RECIPE_H

#include "io/tensor_file.h"
#include "train/input_scale.h"

enum { MAX_RECIPE_ENTRIES = 7 };

/* It owns nothing. */
struct recipe {
    const char *source;
    const char *loss;             /* a source that overrides the network's loss; or NULL */
    const char *defines, *params; /* JSON objects of strings */
};

/* Returns how many it wrote. `inputs` are those that the weights were trained on. */
size_t recipe_to_metadata(struct metadata_entry entries[MAX_RECIPE_ENTRIES],
                          const struct recipe *recipe, enum input_scale inputs);
bool recipe_from_metadata(struct recipe *recipe, const struct tensor_file *file,
                          struct error *error);
enum input_scale inputs_from_metadata(const struct tensor_file *file);

/* A file with no version, such as PyTorch's, passes. */
bool check_format_version(const struct tensor_file *file, struct error *error);

/* Comments, blank lines and spaces that end a line do not change it. 0 for NULL. */
uint64_t source_hash(const char *source);

#endif
