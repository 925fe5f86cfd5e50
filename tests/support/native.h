/* Emitted C and CUDA, built by the system's compilers and loaded into the test. */
#ifndef SCREE_TESTS_NATIVE_H
#define SCREE_TESTS_NATIVE_H

#include "codegen/standalone.h"

/* Start with the first two fields set, in a scratch folder. */
struct native {
    enum language language;
    bool f64;
    struct text source, calls;
    int call_count;
    void *library;
};

/* Each adds a formula's source, and returns the number of a call.
 * A function's arrays are x, params, value, gradient and hessian, and a loss's are its kernel's.
 * With Hessians the call goes through NAME_value and NAME_hessian, and else through NAME_batch. */
int native_add_function(struct native *native, const char *name, const char *formula, bool hessian);
int native_add_loss(struct native *native, const char *name, const char *formula);

/* Runs a compiler, with the source's file after `command`. Any output fails the test.
 * False, after saying that it is skipped, if there is no such compiler. */
bool native_check(const struct native *native, const char *command);
void native_check_with_nvrtc(const struct native *native);

/* The same, for a command that makes a shared library, which is then loaded. A C++ compiler can
 * build CUDA too, and then runs the threads one after another. */
bool native_load(struct native *native, const char *command);

bool has_cuda_device(void);

enum { NATIVE_ARRAYS = 5 };

struct native_array {
    double *values;
    size_t count;
};

/* Fails the test on a write past the end of an array. */
void native_run(const struct native *native, int call,
                const struct native_array arrays[NATIVE_ARRAYS], unsigned rows, unsigned columns);

void native_free(struct native *native);

#endif
