/* Builds programs, through the disk cache. */
#include "device/cache.h"
#include "device/opencl.h"
#include "device/pocl_binary.h"
#include "support/limits.h"

#include <stdlib.h>
#include <string.h>

struct program {
    cl_program handle;
    struct device *device;
    const char *options;
    struct kernel *kernels;
};

static bool fail_with_log(const struct program *program, cl_int status, struct error *error)
{
    const struct device *device = program->device;
    size_t size = 0;
    char *log = NULL;
    if (clGetProgramBuildInfo(program->handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
        CL_SUCCESS)
        log = allocate(size + 1, 1);
    if (log && size > 1 &&
        clGetProgramBuildInfo(program->handle, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) ==
            CL_SUCCESS)
        (void)fail_system(error, "cannot build a kernel for %s:\n%s", device->info.name, log);
    else
        opencl_error(error, status, "build a kernel for %s", device->info.name);
    free(log);
    return false;
}

static bool build_source(struct program *program, const char *source, struct error *error)
{
    const struct device *device = program->device;
    cl_int status = CL_SUCCESS;
    program->handle = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (status != CL_SUCCESS)
        return fail_opencl(error, status, "create a program on %s", device->info.name);
    status = clBuildProgram(program->handle, 1, &device->id, program->options, NULL, NULL);
    return status == CL_SUCCESS || fail_with_log(program, status, error);
}

/* A driver may refuse a sound entry, as after an update that kept its version number. */
static bool build_cached(struct program *program, const struct cache_entry *entry)
{
    const struct device *device = program->device;
    struct text binary = { 0 };
    cl_int status = CL_INVALID_BINARY;
    if (cache_load(&binary, entry) && !is_torn_pocl_binary(binary.bytes, binary.length)) {
        const unsigned char *bytes = (const unsigned char *)binary.bytes;
        program->handle = clCreateProgramWithBinary(device->context, 1, &device->id, &binary.length,
                                                    &bytes, NULL, &status);
    }
    if (status == CL_SUCCESS)
        status = clBuildProgram(program->handle, 1, &device->id, program->options, NULL, NULL);
    if (status != CL_SUCCESS && program->handle) {
        (void)clReleaseProgram(program->handle);
        program->handle = NULL;
    }
    text_free(&binary);
    return status == CL_SUCCESS;
}

/* PoCL compiles each kernel for its binary, and again for the shape of a launch unless it is told
 * not to. Where it would do both, its own cache serves instead, for about 40 ms more a program. */
static bool binary_costs_a_compilation(const struct device_info *device)
{
    const char *specialise = getenv("POCL_WORK_GROUP_SPECIALIZATION");
    return strcmp(device->platform, POCL_PLATFORM) == 0 &&
           !(specialise && strcmp(specialise, "0") == 0);
}

static void store_binary(const struct program *program, const struct cache_entry *entry)
{
    size_t size = 0;
    if (!entry->folder[0] || binary_costs_a_compilation(&program->device->info) ||
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) !=
            CL_SUCCESS ||
        size == 0)
        return;
    unsigned char *binary = allocate(size, 1);
    if (binary &&
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
            CL_SUCCESS &&
        !is_torn_pocl_binary(binary, size))
        cache_store(entry, binary, size, CACHE_MAX_BYTES);
    free(binary);
}

static bool build(struct program *program, const char *source, struct error *error)
{
    struct cache_entry entry = cache_entry_for(&program->device->info, program->options, source);
    if (build_cached(program, &entry))
        return true;
    if (!build_source(program, source, error))
        return false;
    store_binary(program, &entry);
    return true;
}

static bool create(struct program **out, struct device *device, const char *options,
                   const char *source, struct error *error)
{
    *out = NULL;
    if (strlen(source) > (size_t)MAX_KERNEL_SOURCE_MIB << 20) {
        (void)fail_input(error, "the kernel's source would be %zu MiB, and the limit is %d MiB",
                         strlen(source) >> 20, MAX_KERNEL_SOURCE_MIB);
        error_hint(error, "write repeated terms as a sum, and give long tables as data");
        return false;
    }
    struct program *program = ALLOCATE(struct program, 1);
    if (!program)
        return fail_memory(error);
    program->device = device;
    program->options = options;
    if (!build(program, source, error)) {
        program_free(program);
        return false;
    }
    *out = program;
    return true;
}

bool program_build(struct program **out, struct device *device, const char *source,
                   struct error *error)
{
    return create(out, device, BUILD_OPTIONS, source, error);
}

bool program_build_flushing(struct program **out, struct device *device, const char *source,
                            struct error *error)
{
    return create(out, device, BUILD_OPTIONS " -cl-denorms-are-zero", source, error);
}

void program_free(struct program *program)
{
    if (!program)
        return;
    while (program->kernels) {
        struct kernel *kernel = program->kernels;
        program->kernels = kernel->next;
        kernel_free(kernel);
    }
    if (program->handle)
        (void)clReleaseProgram(program->handle);
    free(program);
}

bool program_kernel(struct kernel **out, struct program *program, const char *name,
                    struct error *error)
{
    for (*out = program->kernels; *out; *out = (*out)->next)
        if (strcmp((*out)->name, name) == 0)
            return true;
    if (!kernel_create(out, program->device, program->handle, name, error))
        return false;
    (*out)->next = program->kernels;
    program->kernels = *out;
    return true;
}
