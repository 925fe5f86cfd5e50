/* Every OpenCL call that scree makes. */
#include "injector.h"

#include <CL/cl.h>
#include <stdlib.h>

#define FAILURE CL_OUT_OF_RESOURCES
#define LIST_OF(...) __VA_ARGS__
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event
#define PASS_EVENTS waits, wait_list, event
#define ANSWER size_t size, void *value, size_t *needed
#define PASS_ANSWER size, value, needed

#define WRAP_CALL(name, parameters, arguments)                                                     \
    WRAP(name, cl_int, LIST_OF parameters)                                                         \
    {                                                                                              \
        return FAILS(FAULT_OPENCL) ? FAILURE : __real_##name(LIST_OF arguments);                   \
    }

#define WRAP_CREATE(name, type, parameters, arguments)                                             \
    WRAP(name, type, LIST_OF parameters, cl_int *status)                                           \
    {                                                                                              \
        *status = FAILURE;                                                                         \
        type object = FAILS(FAULT_OPENCL) ? NULL : __real_##name(LIST_OF arguments, status);       \
        hold(HELD_OPENCL, object != NULL);                                                         \
        return object;                                                                             \
    }

/* What failed to be released is past scree's help, so these do the work and then deny it. */
#define WRAP_RELEASE(name, parameters, arguments)                                                  \
    WRAP(name, cl_int, LIST_OF parameters)                                                         \
    {                                                                                              \
        cl_int status = __real_##name(LIST_OF arguments);                                          \
        hold(HELD_OPENCL, -1);                                                                     \
        return FAILS(FAULT_OPENCL) ? FAILURE : status;                                             \
    }

/* clang-format off */
WRAP_CALL(clGetPlatformIDs, (cl_uint most, cl_platform_id *ids, cl_uint *count), (most, ids, count))
WRAP_CALL(clGetPlatformInfo, (cl_platform_id id, cl_uint what, ANSWER), (id, what, PASS_ANSWER))
WRAP_CALL(clGetDeviceIDs,
          (cl_platform_id id, cl_device_type type, cl_uint most, cl_device_id *ids, cl_uint *count),
          (id, type, most, ids, count))
WRAP_CALL(clGetMemObjectInfo, (cl_mem id, cl_uint what, ANSWER), (id, what, PASS_ANSWER))
WRAP_CALL(clGetProgramInfo, (cl_program id, cl_uint what, ANSWER), (id, what, PASS_ANSWER))
WRAP_CALL(clGetProgramBuildInfo, (cl_program id, cl_device_id device, cl_uint what, ANSWER),
          (id, device, what, PASS_ANSWER))
WRAP_CALL(clGetKernelInfo, (cl_kernel id, cl_uint what, ANSWER), (id, what, PASS_ANSWER))
WRAP_CALL(clGetKernelWorkGroupInfo, (cl_kernel id, cl_device_id device, cl_uint what, ANSWER),
          (id, device, what, PASS_ANSWER))
WRAP_CALL(clBuildProgram,
          (cl_program id, cl_uint count, const cl_device_id *devices, const char *options,
           void (*notify)(cl_program, void *), void *context),
          (id, count, devices, options, notify, context))
WRAP_CALL(clSetKernelArg, (cl_kernel id, cl_uint index, size_t size, const void *value),
          (id, index, size, value))
WRAP_CALL(clEnqueueWriteBuffer,
          (cl_command_queue queue, cl_mem id, cl_bool blocks, size_t at, size_t size,
           const void *from, EVENTS),
          (queue, id, blocks, at, size, from, PASS_EVENTS))
WRAP_CALL(clEnqueueFillBuffer,
          (cl_command_queue queue, cl_mem id, const void *pattern, size_t pattern_size, size_t at,
           size_t size, EVENTS),
          (queue, id, pattern, pattern_size, at, size, PASS_EVENTS))
WRAP_CALL(clFlush, (cl_command_queue queue), (queue))

WRAP_CREATE(clCreateContext, cl_context,
            (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
             void (*notify)(const char *, const void *, size_t, void *), void *context),
            (properties, count, devices, notify, context))
WRAP_CREATE(clCreateCommandQueue, cl_command_queue,
            (cl_context context, cl_device_id device, cl_command_queue_properties properties),
            (context, device, properties))
WRAP_CREATE(clCreateBuffer, cl_mem, (cl_context context, cl_mem_flags flags, size_t size, void *at),
            (context, flags, size, at))
WRAP_CREATE(clCreateProgramWithSource, cl_program,
            (cl_context context, cl_uint count, const char **sources, const size_t *lengths),
            (context, count, sources, lengths))
WRAP_CREATE(clCreateProgramWithBinary, cl_program,
            (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
             const unsigned char **binaries, cl_int *statuses),
            (context, count, devices, lengths, binaries, statuses))
WRAP_CREATE(clCreateKernel, cl_kernel, (cl_program program, const char *name), (program, name))
WRAP_CREATE(clEnqueueMapBuffer, void *,
            (cl_command_queue queue, cl_mem id, cl_bool blocks, cl_map_flags flags, size_t at,
             size_t size, EVENTS),
            (queue, id, blocks, flags, at, size, PASS_EVENTS))

WRAP_RELEASE(clReleaseContext, (cl_context id), (id))
WRAP_RELEASE(clReleaseCommandQueue, (cl_command_queue id), (id))
WRAP_RELEASE(clReleaseProgram, (cl_program id), (id))
WRAP_RELEASE(clReleaseKernel, (cl_kernel id), (id))
WRAP_RELEASE(clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem id, void *memory, EVENTS),
             (queue, id, memory, PASS_EVENTS))
/* clang-format on */

WRAP(clRetainContext, cl_int, cl_context context)
{
    if (FAILS(FAULT_OPENCL))
        return FAILURE;
    hold(HELD_OPENCL, 1);
    return __real_clRetainContext(context);
}

/* Whether this thread has launched a kernel, and not yet waited for it. */
static _Thread_local bool is_at_work;

WRAP(clEnqueueNDRangeKernel, cl_int, cl_command_queue queue, cl_kernel id, cl_uint rank,
     const size_t *offset, const size_t *items, const size_t *group, EVENTS)
{
    if (FAILS(FAULT_OPENCL))
        return FAILURE;
    is_at_work = true;
    return __real_clEnqueueNDRangeKernel(queue, id, rank, offset, items, group, PASS_EVENTS);
}

WRAP(clEnqueueReadBuffer, cl_int, cl_command_queue queue, cl_mem id, cl_bool blocks, size_t at,
     size_t size, void *to, EVENTS)
{
    if (FAILS(FAULT_OPENCL))
        return FAILURE;
    is_at_work &= !blocks;
    return __real_clEnqueueReadBuffer(queue, id, blocks, at, size, to, PASS_EVENTS);
}

/* No sanitizer sees a kernel read lent memory that the host has freed. */
WRAP(clReleaseMemObject, cl_int, cl_mem id)
{
    cl_mem_flags flags = 0;
    (void)__real_clGetMemObjectInfo(id, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    hold(HELD_LOANS, is_at_work && flags & CL_MEM_USE_HOST_PTR);
    hold(HELD_OPENCL, -1);
    cl_int status = __real_clReleaseMemObject(id);
    return FAILS(FAULT_OPENCL) ? FAILURE : status;
}

/* A queue that has failed is no longer at work. */
WRAP(clFinish, cl_int, cl_command_queue queue)
{
    is_at_work = false;
    cl_int status = __real_clFinish(queue);
    return FAILS(FAULT_OPENCL) ? FAILURE : status;
}

WRAP(clGetDeviceInfo, cl_int, cl_device_id id, cl_device_info what, ANSWER)
{
    if (FAILS(FAULT_OPENCL))
        return FAILURE;
    cl_int status = __real_clGetDeviceInfo(id, what, PASS_ANSWER);
    /* The transfers are then those of a GPU. */
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && value && getenv("FAULTS_SEPARATE_MEMORY"))
        *(cl_bool *)value = CL_FALSE;
    return status;
}
