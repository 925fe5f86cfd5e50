/* Steps around the faults of Oclgrind 21.10's --uninitialized, and changes no result.
 *
 * It follows a host's write only if that covers a whole buffer, and a new buffer inherits the
 * record of a released one. It stops at `sincos`, at the `freeze` that the optimiser makes, at some
 * functions that are inlined without the optimiser, and at a vector that is made of shorter ones.
 */
#include "interpose.h"

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data)
{
    char all[256];
    (void)snprintf(all, sizeof all, "%s -cl-opt-disable", options ? options : "");
    return NEXT(clBuildProgram)(program, count, devices, all, notify, data);
}

static const char preface[] =
    "#define always_inline noinline\n"
    "#undef sincos\n"
    "#define sincos(x, cosine) (*(cosine) = cos(x), sin(x))\n"
    "#define AS_CAST(x) (vreal)(x)\n"
    "#define AS_UNION(x, ...) (union { __typeof__(x + (real)0) "
    "parts[sizeof(vreal) / sizeof(x + (real)0)]; vreal all; }){ { x, __VA_ARGS__ } }.all\n"
    "#define NINTH(a, b, c, d, e, f, g, h, i, ...) i\n"
    "#define A_VREAL(...) "
    "NINTH(__VA_ARGS__, AS_UNION, , , , AS_UNION, , AS_UNION, AS_CAST, )(__VA_ARGS__)\n";

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    static const char literal[] = "(vreal)(";
    static const char macro[sizeof literal] = "A_VREAL(";
    char *source = strdup(strings[0]);
    must(source != NULL, "allocate");
    for (char *at = source; (at = strstr(at, literal));)
        memcpy(at, macro, sizeof macro - 1);
    cl_program program =
        create_with_preface(context, preface, count, (const char *[]){ source }, lengths, status);
    free(source);
    return program;
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    (void)buffer;
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *memory,
                      cl_int *status)
{
    if (flags & CL_MEM_USE_HOST_PTR)
        flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return NEXT(clCreateBuffer)(context, flags, size, memory, status);
}

static cl_kernel build_copier(cl_context context)
{
    const char *source = "kernel void copy(global uchar *to, global uchar *from, ulong offset,\n"
                         "                 ulong size)\n"
                         "{\n"
                         "    ulong i = 0;\n"
                         "    for (; i + 64 <= size; i += 64)\n"
                         "        vstore16(vload16(0, (global uint *)(from + i)), 0,\n"
                         "                 (global uint *)(to + offset + i));\n"
                         "    for (; i < size; i++)\n"
                         "        to[offset + i] = from[i];\n"
                         "}\n";
    cl_int status = CL_SUCCESS;
    cl_program program = NEXT(clCreateProgramWithSource)(context, 1, &source, NULL, &status);
    must(clBuildProgram(program, 0, NULL, "-w", NULL, NULL) == CL_SUCCESS, "build its kernel");
    return clCreateKernel(program, "copy", &status);
}

/* A kernel's writes are followed byte by byte, so the rest of the buffer stays uninitialised. */
static cl_int write_by_kernel(cl_command_queue queue, cl_mem buffer, cl_ulong offset, cl_ulong size,
                              const void *from)
{
    static _Thread_local cl_context home;
    static _Thread_local cl_kernel copier;
    cl_context context = NULL;
    cl_int status = clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    if (context != home)
        copier = build_copier(home = context);
    cl_mem part = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void *)from, &status);
    size_t one = 1;
    status |= clSetKernelArg(copier, 0, sizeof(cl_mem), (void *)&buffer) |
              clSetKernelArg(copier, 1, sizeof(cl_mem), (void *)&part) |
              clSetKernelArg(copier, 2, sizeof offset, &offset) |
              clSetKernelArg(copier, 3, sizeof size, &size);
    status |= NEXT(clEnqueueNDRangeKernel)(queue, copier, 1, NULL, &one, &one, 0, NULL, NULL);
    return status | clFinish(queue);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *from, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    if (size < size_of_buffer(buffer))
        return write_by_kernel(queue, buffer, offset, size, from);
    return NEXT(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, from, wait_count, waits,
                                      event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    char *filled = malloc(size);
    must(filled != NULL, "allocate");
    for (size_t i = 0; i < size; i += pattern_size)
        memcpy(filled + i, pattern, pattern_size);
    cl_int status = clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, filled, wait_count,
                                         waits, event);
    free(filled);
    return status;
}
