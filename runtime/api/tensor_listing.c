#include "api/file_watch.h"

#include <stdlib.h>

struct scree_listing {
    struct tensor_file file;
    struct tensor_description *descriptions;
};

static bool list_file(scree_listing *listing, const char *path, struct file_watch *watch,
                      struct error *error)
{
    if (!tensor_file_open_watched(&listing->file, path,
                                  (struct stream_watch){ file_watch_go_on, watch }, error))
        return false;
    listing->descriptions = ALLOCATE(struct tensor_description, listing->file.tensors.count);
    if (!listing->descriptions)
        return fail_memory(error);
    for (size_t i = 0; i < listing->file.tensors.count; i++)
        describe_tensor(&listing->descriptions[i], &listing->file.tensors.items[i]);
    return true;
}

scree_status scree_listing_read(scree_listing **out, const char *path, const scree_options *options,
                                scree_error **error)
{
    struct file_watch watch = file_watch_start(options);
    struct error cause;
    *out = ALLOCATE(scree_listing, 1);
    if (*out ? list_file(*out, path, &watch, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_listing_free(*out);
    *out = NULL;
    return file_watch_status(&watch, false, &cause, error);
}

const char *scree_listing_format(const scree_listing *listing)
{
    static const char *const names[] = { [FORMAT_NPY] = "npy",
                                         [FORMAT_IDX] = "idx",
                                         [FORMAT_SAFETENSORS] = "safetensors",
                                         [FORMAT_TEXT] = "text" };
    return names[listing->file.format];
}

const scree_tensor_info *scree_listing_tensor(const scree_listing *listing, size_t index)
{
    return index < listing->file.tensors.count ? &listing->descriptions[index].info : NULL;
}

const char *scree_listing_key(const scree_listing *listing, size_t index)
{
    return index < listing->file.metadata.count ? listing->file.metadata.items[index].key : NULL;
}

const char *scree_listing_value(const scree_listing *listing, size_t index)
{
    return index < listing->file.metadata.count ? listing->file.metadata.items[index].value : NULL;
}

void scree_listing_free(scree_listing *listing)
{
    if (!listing)
        return;
    tensor_file_free(&listing->file);
    free(listing->descriptions);
    free(listing);
}
