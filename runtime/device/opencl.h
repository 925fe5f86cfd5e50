/* What the files of runtime/device share, and nothing outside it needs. */
#ifndef SCREE_DEVICE_OPENCL_H
#define SCREE_DEVICE_OPENCL_H

#include "device/device.h"
#include "support/memory.h"

#include <CL/cl.h>
#include <pthread.h>

#define POCL_PLATFORM "Portable Computing Language"

struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    struct device_info info;
};

struct kernel {
    cl_kernel handle;
    struct device *device;
    struct kernel *next; /* in its program */
    size_t argument_count, max_group_size;
    pthread_mutex_t lock; /* from setting the arguments until they are queued */
    char name[];
};

struct buffer {
    cl_mem handle;
    struct device *device;
    size_t bytes;
    bool is_lent;
};

/* The devices that can build and run OpenCL C 1.2, in the loader's order. */
struct survey {
    LIST(struct device_info) infos;
    LIST(cl_device_id) ids;
    struct text left_out; /* a line for each device that cannot */
    bool pocl_is_empty;   /* it is registered, but offers no device */
};

/* Free the survey even after a failure. */
bool survey_devices(struct survey *survey, struct error *error);
void survey_free(struct survey *survey);

bool kernel_create(struct kernel **out, struct device *device, cl_program program, const char *name,
                   struct error *error);
void kernel_free(struct kernel *kernel);

/* kernel_launch, on any queue of the kernel's device, and from any thread. */
bool kernel_enqueue(struct kernel *kernel, cl_command_queue queue, const struct argument *arguments,
                    size_t argument_count, size_t items, size_t group_size, struct error *error);

/* Reports "cannot ACTION: STATUS" as a system error. */
void opencl_error(struct error *error, cl_int status, const char *action, ...) PRINTF_LIKE(3);
#define fail_opencl(error, status, ...) (opencl_error(error, status, __VA_ARGS__), failure())

#endif
