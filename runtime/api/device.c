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

/* Under mpirun a rank has one device, whatever the choice. */
static bool open_chosen(scree_device *handle, const char *choice, struct error *error)
{
    size_t sharers = 0;
    if (!device_open_in_turn(&handle->device, &sharers, choice, cluster_local_rank(handle->cluster),
                             error))
        return false;
    for (size_t turn = 1; !handle->cluster && chooses_all(choice) && turn < sharers; turn++) {
        struct device *device = NULL;
        if (!device_open_in_turn(&device, &sharers, choice, turn, error))
            return false;
        if (!LIST_PUSH(&handle->more, device)) {
            device_close(device);
            return fail_memory(error);
        }
    }
    return true;
}

scree_status open_device_handle(scree_device **out, struct cluster *cluster, const char *choice,
                                scree_error **error)
{
    struct error cause;
    *out = ALLOCATE(scree_device, 1);
    if (*out)
        (*out)->cluster = cluster;
    if (*out ? open_chosen(*out, choice, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_device_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

scree_status scree_device_open(scree_device **out, const char *choice, scree_error **error)
{
    return open_device_handle(out, NULL, choice, error);
}

const char *scree_device_name(const scree_device *device)
{
    return device_describe(device->device)->name;
}

size_t scree_device_count(const scree_device *device)
{
    return 1 + device->more.count;
}

void scree_device_free(scree_device *device)
{
    if (!device)
        return;
    for (size_t i = 0; i < device->more.count; i++)
        device_close(device->more.items[i]);
    free((void *)device->more.items);
    device_close(device->device);
    free(device);
}
