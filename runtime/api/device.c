#include "api/handles.h"

#include <stdlib.h>

struct scree_device_list {
    struct device_list found;
    scree_device_info *infos;
};

static scree_device_info describe(const struct device_info *info, bool is_default)
{
    static const char *const kinds[] = {
        [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu", [DEVICE_OTHER] = "other"
    };
    return (scree_device_info){ .name = info->name,
                                .vendor = info->vendor,
                                .platform = info->platform,
                                .driver = info->driver,
                                .kind = kinds[info->kind],
                                .memory_bytes = info->memory_bytes,
                                .compute_units = info->compute_units,
                                .has_f64 = info->has_f64,
                                .is_default = is_default };
}

static bool fill_list(scree_device_list *list, struct error *error)
{
    const struct device_list *found = &list->found;
    if (!device_list_all(&list->found, error))
        return false;
    list->infos = ALLOCATE(scree_device_info, found->count);
    if (!list->infos)
        return fail_memory(error);
    for (size_t i = 0; i < found->count; i++)
        list->infos[i] = describe(&found->devices[i], i == found->default_index);
    return true;
}

scree_status scree_device_list_create(scree_device_list **out, scree_error **error)
{
    struct error cause;
    *out = ALLOCATE(scree_device_list, 1);
    if (*out ? fill_list(*out, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_device_list_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

const scree_device_info *scree_device_list_get(const scree_device_list *list, size_t index)
{
    return index < list->found.count ? &list->infos[index] : NULL;
}

const char *scree_device_list_advice(const scree_device_list *list)
{
    return text_string(&list->found.advice);
}

void scree_device_list_free(scree_device_list *list)
{
    if (!list)
        return;
    device_list_free(&list->found);
    free(list->infos);
    free(list);
}

scree_status scree_device_open(scree_device **out, const char *choice, scree_error **error)
{
    struct error cause;
    *out = ALLOCATE(scree_device, 1);
    if (*out ? device_open(&(*out)->device, choice, &cause) : fail_memory(&cause))
        return SCREE_OK;
    free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

const char *scree_device_name(const scree_device *device)
{
    return device_describe(device->device)->name;
}

void scree_device_free(scree_device *device)
{
    if (!device)
        return;
    device_close(device->device);
    free(device);
}
