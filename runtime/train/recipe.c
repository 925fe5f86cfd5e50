#include "train/recipe.h"

#include "train/settings.h"

#include <string.h>
#include <xxhash.h>

#define FORMAT_VERSION "1"
#define VERSION_KEY "scree.version"
#define SOURCE_KEY "scree.source"
#define LOSS_KEY "scree.loss"
#define DEFINES_KEY "scree.defines"
#define PARAMS_KEY "scree.params"
#define INPUTS_KEY "scree.inputs"

size_t recipe_to_metadata(struct metadata_entry entries[MAX_RECIPE_ENTRIES],
                          const struct recipe *recipe, enum input_scale inputs)
{
    /* Some of PyTorch's loaders want `format`, once there is any metadata. */
    const struct metadata_entry all[MAX_RECIPE_ENTRIES] = { { "format", "pt" },
                                                            { VERSION_KEY, FORMAT_VERSION },
                                                            { SOURCE_KEY, recipe->source },
                                                            { LOSS_KEY, recipe->loss },
                                                            { DEFINES_KEY, recipe->defines },
                                                            { PARAMS_KEY, recipe->params },
                                                            { INPUTS_KEY,
                                                              input_scale_word(inputs) } };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].value)
            entries[count++] = all[i];
    return count;
}

bool check_format_version(const struct tensor_file *file, struct error *error)
{
    const char *version = tensor_file_metadata(file, VERSION_KEY);
    uint64_t number = 0;
    if (!version || strcmp(version, FORMAT_VERSION) == 0)
        return true;
    if (!parse_whole(&number, version) || *version == '0')
        return fail_input(error, "%s has the format version '%.40s', which is not valid",
                          file->path, version);
    (void)fail_input(error, "%s has format version %s, but this scree reads only up to version %s",
                     file->path, version, FORMAT_VERSION);
    error_hint(error, "a newer scree wrote it: upgrade to read it");
    return false;
}

bool recipe_from_metadata(struct recipe *recipe, const struct tensor_file *file,
                          struct error *error)
{
    *recipe = (struct recipe){ .source = tensor_file_metadata(file, SOURCE_KEY),
                               .loss = tensor_file_metadata(file, LOSS_KEY),
                               .defines = tensor_file_metadata(file, DEFINES_KEY),
                               .params = tensor_file_metadata(file, PARAMS_KEY) };
    if (!check_format_version(file, error))
        return false;
    if (recipe->source)
        return tensor_file_metadata(file, VERSION_KEY) ||
               fail_input(error, "%s has a source, but no " VERSION_KEY, file->path);
    (void)fail_input(error, "%s holds tensors, but not the source of a network", file->path);
    error_hint(error, "give the network's .expr file, and this one with --weights or --init");
    return false;
}

enum input_scale inputs_from_metadata(const struct tensor_file *file)
{
    return input_scale_named(tensor_file_metadata(file, INPUTS_KEY));
}

uint64_t source_hash(const char *source)
{
    uint64_t hash = 0;
    while (source && *source) {
        size_t length = strcspn(source, "#\n");
        while (length && (source[length - 1] == ' ' || source[length - 1] == '\t'))
            length--;
        if (length)
            hash = XXH3_64bits_withSeed(source, length, hash);
        source += strcspn(source, "\n");
        source += *source == '\n';
    }
    return hash;
}
