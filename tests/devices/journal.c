/* Keeps what a program runs, in the folder $JOURNAL. The file PROGRAM.KERNEL there holds the source
 * of a kernel that was launched. */
#include "interpose.h"

#include <limits.h>
#include <unistd.h>

static void record(cl_kernel kernel)
{
    char name[128];
    char path[PATH_MAX];
    cl_program program = NULL;
    size_t size = 0;
    must(!clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) &&
             !clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program,
                              NULL) &&
             !clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size),
         "ask about a kernel");
    (void)snprintf(path, sizeof path, "%s/%p-%zu.%s", getenv("JOURNAL"), (void *)program, size,
                   name);
    if (access(path, F_OK) == 0)
        return;
    char *source = malloc(size);
    FILE *file = fopen(path, "w");
    must(source && file && !clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL) &&
             fputs(source, file) >= 0 && fclose(file) == 0,
         "write the journal");
    free(source);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    record(kernel);
    return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, group, wait_count,
                                        waits, event);
}
