#include "io/file.h"
#include "api/handles.h"

#include <stdlib.h>

struct scree_file {
    struct output_file *output;
};

scree_status scree_file_create(scree_file **out, const char *path, scree_error **error)
{
    struct error cause;
    *out = ALLOCATE(scree_file, 1);
    if (*out ? output_file_open(&(*out)->output, path, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_file_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

scree_status scree_file_write(scree_file *file, const void *bytes, size_t count,
                              scree_error **error)
{
    struct error cause;
    if (!output_file_write(file->output, bytes, count, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

scree_status scree_file_commit(scree_file *file, scree_error **error)
{
    struct error cause;
    if (!output_file_commit(file->output, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

void scree_file_free(scree_file *file)
{
    if (!file)
        return;
    output_file_free(file->output);
    free(file);
}

bool scree_file_is_same(const char *path, const char *other)
{
    return is_same_file(path, other);
}
