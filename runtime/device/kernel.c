/* Sets a kernel's arguments and queues it. */
#include "device/opencl.h"
#include "support/sizes.h"

#include <stdlib.h>
#include <string.h>

bool kernel_create(struct kernel **out, struct device *device, cl_program program, const char *name,
                   struct error *error)
{
    *out = NULL;
    size_t name_size = strlen(name) + 1;
    struct kernel *kernel = allocate(1, sizeof *kernel + name_size);
    if (!kernel || pthread_mutex_init(&kernel->lock, NULL) != 0) {
        free(kernel);
        return fail_memory(error);
    }
    memcpy(kernel->name, name, name_size);
    kernel->device = device;

    cl_int status = CL_SUCCESS;
    cl_uint count = 0;
    kernel->handle = clCreateKernel(program, name, &status);
    if (status == CL_SUCCESS)
        status = clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (status == CL_SUCCESS)
        status = clGetKernelWorkGroupInfo(kernel->handle, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                          sizeof(size_t), &kernel->max_group_size, NULL);
    if (status != CL_SUCCESS) {
        kernel_free(kernel);
        return fail_opencl(error, status, "create the kernel %s", name);
    }
    kernel->argument_count = count;
    *out = kernel;
    return true;
}

void kernel_free(struct kernel *kernel)
{
    if (kernel && kernel->handle)
        (void)clReleaseKernel(kernel->handle);
    if (kernel)
        (void)pthread_mutex_destroy(&kernel->lock);
    free(kernel);
}

size_t kernel_max_group_size(const struct kernel *kernel)
{
    return lesser(kernel->max_group_size, kernel->device->info.max_group_size);
}

static cl_int set_argument(struct kernel *kernel, cl_uint index, struct argument argument)
{
    if (argument.size > 0)
        return clSetKernelArg(kernel->handle, index, argument.size, argument.value);
    const struct buffer *buffer = argument.value;
    return clSetKernelArg(kernel->handle, index, sizeof(cl_mem), buffer ? &buffer->handle : NULL);
}

static bool enqueue(struct kernel *kernel, cl_command_queue queue, const struct argument *arguments,
                    size_t argument_count, size_t items, size_t group_size, struct error *error)
{
    /* OpenCL would quietly take the missing arguments from the last launch. */
    if (argument_count != kernel->argument_count)
        return fail_system(error, "the kernel %s takes %zu arguments, not %zu", kernel->name,
                           kernel->argument_count, argument_count);
    for (cl_uint i = 0; i < argument_count; i++) {
        cl_int status = set_argument(kernel, i, arguments[i]);
        if (status != CL_SUCCESS)
            return fail_opencl(error, status, "set argument %u of the kernel %s", i, kernel->name);
    }
    if (items == 0)
        return true;

    size_t padding = group_size ? (group_size - items % group_size) % group_size : 0;
    size_t total = items + padding;
    cl_int status = CL_INVALID_GLOBAL_WORK_SIZE;
    if (total >= items)
        status = clEnqueueNDRangeKernel(queue, kernel->handle, 1, NULL, &total,
                                        group_size ? &group_size : NULL, 0, NULL, NULL);
    return status == CL_SUCCESS ||
           fail_opencl(error, status, "launch the kernel %s on %zu work-items in groups of %zu",
                       kernel->name, items, group_size);
}

bool kernel_enqueue(struct kernel *kernel, cl_command_queue queue, const struct argument *arguments,
                    size_t argument_count, size_t items, size_t group_size, struct error *error)
{
    (void)pthread_mutex_lock(&kernel->lock);
    bool ok = enqueue(kernel, queue, arguments, argument_count, items, group_size, error);
    (void)pthread_mutex_unlock(&kernel->lock);
    return ok;
}

bool kernel_launch(struct kernel *kernel, const struct argument *arguments, size_t argument_count,
                   size_t items, size_t group_size, struct error *error)
{
    return kernel_enqueue(kernel, kernel->device->queue, arguments, argument_count, items,
                          group_size, error);
}
