/* Lists, opens and closes devices. */
#include "device/advice.h"
#include "device/choice.h"
#include "device/opencl.h"

#include <stdlib.h>

static void advise(struct text *advice, const struct survey *survey)
{
    struct installation found =
        inspect_installation(survey->infos.items, survey->infos.count, survey->pocl_is_empty);
    if (survey->left_out.length > 0)
        text_add(advice, text_string(&survey->left_out));
    write_advice(advice, &found);
}

bool device_list_all(struct device_list *list, struct error *error)
{
    struct survey survey;
    *list = (struct device_list){ 0 };
    bool ok = survey_devices(&survey, error);
    if (ok) {
        advise(&list->advice, &survey);
        list->devices = survey.infos.items;
        list->count = survey.infos.count;
        list->default_index = default_device(list->devices, list->count);
        survey.infos.items = NULL;
        ok = !list->advice.failed || fail_memory(error);
    }
    survey_free(&survey);
    if (!ok)
        device_list_free(list);
    return ok;
}

void device_list_free(struct device_list *list)
{
    if (!list)
        return;
    free(list->devices);
    text_free(&list->advice);
    *list = (struct device_list){ 0 };
}

static void hint_at_missing_device(const struct survey *survey, bool from_environment,
                                   struct error *error)
{
    struct text advice = { 0 };
    advise(&advice, survey);
    if (advice.length > 0)
        error_hint(error, "a driver is missing or not set up: `scree devices` says what to do");
    else if (from_environment)
        error_hint(error, "the choice comes from SCREE_DEVICE");
    else
        error_hint(error, "choose cpu, gpu, all, an index or part of a name");
    text_free(&advice);
}

static bool find_device(struct device *device, size_t *sharers, const char *choice, size_t turn,
                        struct error *error)
{
    const char *wanted = resolve_choice(choice);
    struct survey survey;
    size_t index = 0;
    bool ok = survey_devices(&survey, error);
    if (ok) {
        ok = choose_device(&index, survey.infos.items, survey.infos.count, wanted, error);
        if (!ok)
            hint_at_missing_device(&survey, !choice, error);
    }
    if (ok) {
        *sharers = take_turn(&index, survey.infos.items, survey.infos.count, wanted, turn);
        device->id = survey.ids.items[index];
        device->info = survey.infos.items[index];
    }
    survey_free(&survey);
    return ok;
}

static bool create_queue(struct device *device, struct error *error)
{
    cl_platform_id platform = NULL;
    cl_int status =
        clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
                                                 (cl_context_properties)platform, 0 };
    if (status == CL_SUCCESS)
        device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, device->id, 0, &status);
    return status == CL_SUCCESS || fail_opencl(error, status, "open %s", device->info.name);
}

bool device_open(struct device **out, const char *choice, struct error *error)
{
    size_t sharers = 0;
    return device_open_in_turn(out, &sharers, choice, 0, error);
}

bool device_open_in_turn(struct device **out, size_t *sharers, const char *choice, size_t turn,
                         struct error *error)
{
    *out = NULL;
    struct device *device = ALLOCATE(struct device, 1);
    if (!device)
        return fail_memory(error);
    if (!find_device(device, sharers, choice, turn, error) || !create_queue(device, error)) {
        device_close(device);
        return false;
    }
    *out = device;
    return true;
}

void device_close(struct device *device)
{
    if (!device)
        return;
    if (device->queue) {
        /* A driver's threads must not be at work when the process exits. */
        (void)clFinish(device->queue);
        (void)clReleaseCommandQueue(device->queue);
    }
    if (device->context)
        (void)clReleaseContext(device->context);
    free(device);
}

const struct device_info *device_describe(const struct device *device)
{
    return &device->info;
}

bool device_finish(struct device *device, struct error *error)
{
    cl_int status = clFinish(device->queue);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "finish the work on %s", device->info.name);
}

bool device_flush(struct device *device, struct error *error)
{
    cl_int status = clFlush(device->queue);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "start the work on %s", device->info.name);
}

bool device_open_beside(struct device **out, struct device *device, struct error *error)
{
    struct device *twin = *out = ALLOCATE(struct device, 1);
    if (!twin)
        return fail_memory(error);
    *twin = (struct device){ .id = device->id, .info = device->info };
    cl_int status = clRetainContext(device->context);
    if (status == CL_SUCCESS) {
        twin->context = device->context;
        twin->queue = clCreateCommandQueue(twin->context, twin->id, 0, &status);
    }
    if (status == CL_SUCCESS)
        return true;
    device_close(twin);
    *out = NULL;
    return fail_opencl(error, status, "create a queue on %s", device->info.name);
}
