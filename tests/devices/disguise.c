/* Makes a device report what the environment says, and refuses whatever oversteps that.
 *
 *   DISGUISE_KIND                 cpu, gpu or other
 *   DISGUISE_LANES                its vector width
 *   DISGUISE_UNITS                its compute units
 *   DISGUISE_F64, _FMA, _UNIFIED  0 or 1; the last is whether it shares the host's memory
 *   DISGUISE_GROUP                the most work-items in a group
 *   DISGUISE_ITEMS                the most along a group's first dimension
 *   DISGUISE_KERNEL_GROUP         the most that a kernel takes, once it is built
 *   DISGUISE_LOCAL, _BUFFER       bytes of local memory, and of the largest buffer */
#include "interpose.h"

#include <stdbool.h>
#include <stdint.h>

static bool is_set(const char *name, size_t *value)
{
    const char *text = getenv(name);
    if (text)
        *value = strtoull(text, NULL, 10);
    return text != NULL;
}

static bool oversteps(const char *name, size_t asked)
{
    size_t limit = 0;
    if (!is_set(name, &limit) || asked <= limit)
        return false;
    (void)fprintf(stderr, "overstep: %zu, where %s is %zu\n", asked, name, limit);
    return true;
}

static void change_answer(cl_device_info what, void *answer)
{
    static const struct {
        cl_device_info what;
        const char *name;
        size_t size;
    } numbers[] = {
        { CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, "DISGUISE_LANES", sizeof(cl_uint) },
        { CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, "DISGUISE_LANES", sizeof(cl_uint) },
        { CL_DEVICE_MAX_COMPUTE_UNITS, "DISGUISE_UNITS", sizeof(cl_uint) },
        { CL_DEVICE_HOST_UNIFIED_MEMORY, "DISGUISE_UNIFIED", sizeof(cl_bool) },
        { CL_DEVICE_DOUBLE_FP_CONFIG, "DISGUISE_F64", sizeof(cl_device_fp_config) },
        { CL_DEVICE_MAX_WORK_GROUP_SIZE, "DISGUISE_GROUP", sizeof(size_t) },
        { CL_DEVICE_MAX_WORK_ITEM_SIZES, "DISGUISE_ITEMS", sizeof(size_t) },
        { CL_DEVICE_LOCAL_MEM_SIZE, "DISGUISE_LOCAL", sizeof(cl_ulong) },
        { CL_DEVICE_MAX_MEM_ALLOC_SIZE, "DISGUISE_BUFFER", sizeof(cl_ulong) },
    };
    size_t value = 0;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (numbers[i].what != what || !is_set(numbers[i].name, &value))
            continue;
        if (numbers[i].size == sizeof(uint32_t))
            *(uint32_t *)answer = (uint32_t)value;
        else
            *(uint64_t *)answer = value;
    }
    if (what == CL_DEVICE_SINGLE_FP_CONFIG && is_set("DISGUISE_FMA", &value)) {
        cl_device_fp_config *config = answer;
        *config = value ? *config | CL_FP_FMA : *config & ~(cl_device_fp_config)CL_FP_FMA;
    }
    const char *kind = getenv("DISGUISE_KIND");
    if (what == CL_DEVICE_TYPE && kind)
        *(cl_device_type *)answer = strcmp(kind, "cpu") == 0   ? CL_DEVICE_TYPE_CPU
                                    : strcmp(kind, "gpu") == 0 ? CL_DEVICE_TYPE_GPU
                                                               : CL_DEVICE_TYPE_ACCELERATOR;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *answer,
                       size_t *needed)
{
    cl_int status = NEXT(clGetDeviceInfo)(device, what, size, answer, needed);
    if (status == CL_SUCCESS && answer)
        change_answer(what, answer);
    return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t size, void *answer,
                                size_t *needed)
{
    cl_int status = NEXT(clGetKernelWorkGroupInfo)(kernel, device, what, size, answer, needed);
    if (status == CL_SUCCESS && answer && what == CL_KERNEL_WORK_GROUP_SIZE &&
        !is_set("DISGUISE_KERNEL_GROUP", answer))
        (void)is_set("DISGUISE_GROUP", answer);
    return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *memory,
                      cl_int *status)
{
    if (!oversteps("DISGUISE_BUFFER", size))
        return NEXT(clCreateBuffer)(context, flags, size, memory, status);
    *status = CL_INVALID_BUFFER_SIZE;
    return NULL;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    static const char without_f64[] = "#undef cl_khr_fp64\n"
                                      "#define double overstep_f64\n"
                                      "#define double2 overstep_f64\n"
                                      "#define double4 overstep_f64\n"
                                      "#define double8 overstep_f64\n"
                                      "#define double16 overstep_f64\n";
    size_t has_f64 = 1;
    (void)is_set("DISGUISE_F64", &has_f64);
    return create_with_preface(context, has_f64 ? "" : without_f64, count, strings, lengths,
                               status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_ulong local_bytes = 0;
    cl_device_id device = NULL;
    must(!clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device,
                                NULL) &&
             !clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                       &local_bytes, NULL),
         "size a kernel's local memory");
    if (oversteps("DISGUISE_LOCAL", local_bytes))
        return CL_OUT_OF_RESOURCES;
    if (group && (oversteps("DISGUISE_GROUP", *group) || oversteps("DISGUISE_ITEMS", *group) ||
                  oversteps("DISGUISE_KERNEL_GROUP", *group)))
        return CL_INVALID_WORK_GROUP_SIZE;
    return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, group, wait_count,
                                        waits, event);
}
