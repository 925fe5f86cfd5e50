/* For a library in LD_PRELOAD that stands between a program and its OpenCL driver. */
#ifndef SCREE_TESTS_DEVICES_INTERPOSE_H
#define SCREE_TESTS_DEVICES_INTERPOSE_H

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The function of this name that the program would have called. */
#define NEXT(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static inline void must(int succeeded, const char *what)
{
    if (succeeded)
        return;
    (void)fprintf(stderr, "the test's own library cannot %s\n", what);
    abort();
}

/* scree gives its source as one string. */
static inline cl_program create_with_preface(cl_context context, const char *preface, cl_uint count,
                                             const char **strings, const size_t *lengths,
                                             cl_int *status)
{
    must(count == 1 && !lengths, "take a source in pieces");
    size_t size = strlen(preface) + strlen(strings[0]) + 1;
    char *source = malloc(size);
    must(source != NULL, "allocate");
    (void)snprintf(source, size, "%s%s", preface, strings[0]);
    cl_program program =
        NEXT(clCreateProgramWithSource)(context, 1, (const char *[]){ source }, NULL, status);
    free(source);
    return program;
}

static inline size_t size_of_buffer(cl_mem buffer)
{
    size_t size = 0;
    must(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) == CL_SUCCESS,
         "size a buffer");
    return size;
}

#endif
