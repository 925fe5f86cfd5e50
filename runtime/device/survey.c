/* Asks the ICD loader which devices there are, and what each can do. */
#include "device/opencl.h"
#include "support/sizes.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From cl_nv_device_attribute_query, which older headers lack. */
enum { NVIDIA_CAPABILITY_MAJOR = 0x4000, NVIDIA_CAPABILITY_MINOR = 0x4001 };
enum { NVIDIA_VENDOR_ID = 0x10de, MAX_LANES = 16, MAX_DIMENSIONS = 16, MAX_ANSWER = 1024 };

/* Leaves `field` as it is where the device has no answer. */
#define QUERY(id, what, field) (clGetDeviceInfo(id, what, sizeof(field), &(field), NULL) == 0)

/* For what a device need not know, which is then 0. Running short must not pass for that. */
static bool query_optional(cl_device_id id, cl_device_info what, size_t size, void *field)
{
    cl_int status = clGetDeviceInfo(id, what, size, field, NULL);
    if (status != CL_SUCCESS)
        memset(field, 0, size);
    return status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY;
}
#define QUERY_OPTIONAL(id, what, field) query_optional(id, what, sizeof(field), &(field))

static void copy_trimmed(char *to, size_t size, const char *from)
{
    from += strspn(from, " ");
    size_t length = strnlen(from, size - 1);
    while (length > 0 && from[length - 1] == ' ')
        length--;
    memcpy(to, from, length);
    to[length] = '\0';
}

static bool query_string(cl_device_id id, cl_device_info what, char *to, size_t size)
{
    char answer[MAX_ANSWER] = "";
    bool known = clGetDeviceInfo(id, what, sizeof answer - 1, answer, NULL) == CL_SUCCESS;
    copy_trimmed(to, size, answer);
    return known;
}

static bool query_platform_name(cl_platform_id platform, char *to, size_t size)
{
    char answer[MAX_ANSWER] = "";
    cl_int status = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof answer - 1, answer, NULL);
    copy_trimmed(to, size, answer);
    return status == CL_SUCCESS;
}

static bool query_names(struct device_info *info, cl_platform_id platform, cl_device_id id)
{
    return query_string(id, CL_DEVICE_NAME, info->name, sizeof info->name) &&
           query_string(id, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor) &&
           query_string(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver) &&
           query_platform_name(platform, info->platform, sizeof info->platform);
}

/* Every launch has one dimension, whose limit may be lower than a group's. */
static bool query_group_size(struct device_info *info, cl_device_id id)
{
    size_t extents[MAX_DIMENSIONS];
    if (!QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, info->max_group_size) ||
        !QUERY(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents))
        return false;
    info->max_group_size = lesser(info->max_group_size, extents[0]);
    return true;
}

static bool query_limits(struct device_info *info, cl_device_id id)
{
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    cl_device_fp_config f32 = 0;
    cl_device_fp_config f64 = 0;
    if (!QUERY(id, CL_DEVICE_TYPE, type) || !QUERY(id, CL_DEVICE_SINGLE_FP_CONFIG, f32) ||
        !QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units) ||
        !QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes) ||
        !QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_buffer_bytes) ||
        !QUERY(id, CL_DEVICE_LOCAL_MEM_SIZE, info->local_bytes) || !query_group_size(info, id))
        return false;

    if (!QUERY_OPTIONAL(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, info->clock_mhz) ||
        !QUERY_OPTIONAL(id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified) ||
        !QUERY_OPTIONAL(id, CL_DEVICE_DOUBLE_FP_CONFIG, f64))
        return false;
    info->shares_host_memory = unified;
    info->has_f64 = f64 != 0;
    info->has_fma = (f32 & CL_FP_FMA) != 0;
    info->kind = type & CL_DEVICE_TYPE_GPU   ? DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? DEVICE_CPU
                                             : DEVICE_OTHER;
    return true;
}

static bool query_lanes(int *lanes, cl_device_id id, enum device_kind kind, cl_device_info what)
{
    cl_uint width = 0;
    bool ok = kind != DEVICE_CPU || QUERY_OPTIONAL(id, what, width);
    for (*lanes = 1; *lanes < MAX_LANES && (cl_uint)*lanes * 2 <= width;)
        *lanes *= 2;
    return ok;
}

/* Other drivers can run NVIDIA's hardware, but only its own assembles PTX. */
static unsigned query_nvidia_capability(const struct device_info *info, cl_device_id id)
{
    cl_uint vendor = 0;
    cl_uint major = 0;
    cl_uint minor = 0;
    bool known = strstr(info->platform, "NVIDIA") && QUERY(id, CL_DEVICE_VENDOR_ID, vendor) &&
                 vendor == NVIDIA_VENDOR_ID && QUERY(id, NVIDIA_CAPABILITY_MAJOR, major) &&
                 QUERY(id, NVIDIA_CAPABILITY_MINOR, minor);
    return known ? major * 10 + minor : 0;
}

/* Returns why the device cannot be used, or NULL if it can. */
static const char *describe(struct device_info *info, cl_platform_id platform, cl_device_id id)
{
    cl_bool available = CL_FALSE;
    cl_bool compiles = CL_FALSE;
    char language[64];
    if (!query_names(info, platform, id) || !query_limits(info, id) ||
        !query_lanes(&info->f32_lanes, id, info->kind, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) ||
        !query_lanes(&info->f64_lanes, id, info->kind, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE))
        return "its driver does not answer queries";
    if (!QUERY(id, CL_DEVICE_AVAILABLE, available) || !available)
        return "its driver says that it is not available";
    if (!QUERY(id, CL_DEVICE_COMPILER_AVAILABLE, compiles) || !compiles)
        return "its driver has no compiler";
    if (!query_string(id, CL_DEVICE_OPENCL_C_VERSION, language, sizeof language) ||
        strstr(language, "OpenCL C 1.0") || strstr(language, "OpenCL C 1.1"))
        return "its driver is older than OpenCL C 1.2";

    info->nvidia_capability = query_nvidia_capability(info, id);
    return NULL;
}

static bool add_device(struct survey *survey, cl_platform_id platform, cl_device_id id)
{
    struct device_info info = { 0 };
    const char *fault = describe(&info, platform, id);
    if (!fault)
        return LIST_PUSH(&survey->infos, info) && LIST_PUSH(&survey->ids, id);
    text_printf(&survey->left_out, "The device \"%s\" is left out: %s.\n", info.name, fault);
    return !survey->left_out.failed;
}

/* False only if memory ran out: one broken driver must not hide the others' devices. */
static bool add_platform(struct survey *survey, cl_platform_id platform)
{
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS || count == 0) {
        char name[MAX_ANSWER];
        if (query_platform_name(platform, name, sizeof name) && strcmp(name, POCL_PLATFORM) == 0)
            survey->pocl_is_empty = true;
        return true;
    }
    cl_device_id *ids = ALLOCATE(cl_device_id, count);
    bool ok = ids != NULL;
    if (ok && clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL) == CL_SUCCESS)
        for (cl_uint i = 0; ok && i < count; i++)
            ok = add_device(survey, platform, ids[i]);
    free(ids);
    return ok;
}

static bool add_platforms(struct survey *survey, struct error *error)
{
    cl_uint count = 0;
    cl_int status = clGetPlatformIDs(0, NULL, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0))
        return true;
    if (status != CL_SUCCESS)
        return fail_opencl(error, status, "count the OpenCL platforms");

    cl_platform_id *platforms = ALLOCATE(cl_platform_id, count);
    if (!platforms)
        return fail_memory(error);
    status = clGetPlatformIDs(count, platforms, NULL);
    bool ok = status == CL_SUCCESS || fail_opencl(error, status, "list the OpenCL platforms");
    for (cl_uint i = 0; ok && i < count; i++)
        ok = add_platform(survey, platforms[i]) || fail_memory(error);
    free(platforms);
    return ok;
}

/* Drivers start up in the first survey. PoCL shows a thread that arrives meanwhile no device, or
 * half of one, so surveys take turns. */
bool survey_devices(struct survey *survey, struct error *error)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    *survey = (struct survey){ 0 };
    (void)pthread_mutex_lock(&turn);
    bool ok = add_platforms(survey, error);
    (void)pthread_mutex_unlock(&turn);
    return ok;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    free(survey->infos.items);
    free(survey->ids.items);
    text_free(&survey->left_out);
    *survey = (struct survey){ 0 };
}
