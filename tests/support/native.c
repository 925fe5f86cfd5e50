#include "tests/support/native.h"

#include "codegen/spelling.h"
#include "io/file.h"
#include "tests/support/problems.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define GUARD 77.0
#define NOT_FOUND 127 /* the shell's exit code */

static const char c_opening[] = "#define KERNEL static\n"
                                "#define FOR_ROWS for (size_t row = 0; row < rows; row++)\n"
                                "#define LAUNCH(kernel) kernel\n";

static const char cuda_opening[] =
    "#define KERNEL __global__\n"
    "#define FOR_ROWS const size_t row = blockIdx.x * blockDim.x + threadIdx.x; if (row < rows)\n"
    "#ifdef __CUDACC__\n"
    "#define LAUNCH(kernel) kernel<<<rows / 32 + 1, 32>>>\n"
    "#else\n"
    "#include <algorithm>\n#include <math.h>\nusing std::max;\nusing std::min;\n"
    "#define __device__\n#define __global__\n"
    "#define __fmul_rn(a, b) ((a) * (b))\n#define __dmul_rn(a, b) ((a) * (b))\n"
    "static struct { unsigned x; } blockIdx, threadIdx, blockDim = { 32 };\n"
    "#define LAUNCH(kernel) for (blockIdx.x = 0; blockIdx.x <= rows / 32; blockIdx.x++) \\\n"
    "    for (threadIdx.x = 0; threadIdx.x < 32; threadIdx.x++) kernel\n"
    "#endif\n";

/* Takes the type of a real, and the calls. The arrays lie in `all`, from the offsets `at`. */
#define RUNNER                                                                                     \
    "#ifndef __CUDACC_RTC__\ntypedef %s real;\n"                                                   \
    "#ifdef __cplusplus\nextern \"C\"\n#endif\n"                                                   \
    "int run(int call, void *all, const size_t *at, unsigned rows, unsigned columns)\n{\n"         \
    "    real *p = (real *)all;\n    (void)columns;\n"                                             \
    "#ifdef __CUDACC__\n    size_t bytes = at[5] * sizeof *p;\n"                                   \
    "    if (cudaMalloc(&p, bytes) || cudaMemcpy(p, all, bytes, cudaMemcpyDefault))\n"             \
    "        return 1;\n#endif\n"                                                                  \
    "    real *a = p + at[0], *b = p + at[1], *c = p + at[2], *d = p + at[3];\n"                   \
    "    switch (call) {\n%s    }\n"                                                               \
    "#ifdef __CUDACC__\n"                                                                          \
    "    if (cudaGetLastError() || cudaMemcpy(all, p, bytes, cudaMemcpyDefault) || cudaFree(p))\n" \
    "        return 1;\n#endif\n    return 0;\n}\n#endif\n"

typedef int runner(int call, void *all, const size_t *at, unsigned rows, unsigned columns);

/* Returns how many variables there are. */
static unsigned add_source(struct native *native, const char *name, const char *formula,
                           bool hessian)
{
    struct error error;
    struct problem problem;
    struct standalone_options options = { name, native->f64, hessian, native->language };
    load_problem(&problem, formula);
    MUST(emit_standalone(&problem, &options, &native->source, &error));
    unsigned count = problem.variable_count;
    problem_free(&problem);
    text_printf(&native->calls, "    case %d: ", native->call_count);
    return count;
}

int native_add_function(struct native *native, const char *name, const char *formula, bool hessian)
{
    const char *real = real_type_name(native->f64);
    unsigned n = add_source(native, name, formula, hessian);
    if (!hessian) {
        text_printf(&native->calls, "LAUNCH(%s_batch)(a, b, c, d, rows); break;\n", name);
        return native->call_count++;
    }
    text_printf(&native->source,
                "KERNEL void call_%s(%s *x, %s *params, %s *value, %s *g, %s *h, unsigned rows)\n"
                "{\n    FOR_ROWS {\n"
                "        %s v = %s_hessian(x + row * %u, params, g + row * %u, h + row * %u);\n"
                "        value[row] = v / 2 + %s_value(x + row * %u, params) / 2;\n    }\n}\n",
                name, real, real, real, real, real, real, name, n, n, n * n, name, n);
    text_printf(&native->calls, "LAUNCH(call_%s)(a, b, c, d, p + at[4], rows); break;\n", name);
    return native->call_count++;
}

int native_add_loss(struct native *native, const char *name, const char *formula)
{
    (void)add_source(native, name, formula, false);
    text_printf(&native->calls, "LAUNCH(%s_loss)(a, b, c, d, p + at[4], rows, columns); break;\n",
                name);
    return native->call_count++;
}

static void join_source(const struct native *native, struct text *out)
{
    text_add(out, native->language == LANGUAGE_C ? c_opening : cuda_opening);
    text_add(out, text_string(&native->source));
    text_printf(out, RUNNER, real_type_name(native->f64), text_string(&native->calls));
}

static bool run_compiler(const struct native *native, const char *command, const char *ending)
{
    const char *file = native->language == LANGUAGE_C ? "all.c" : "all.cu";
    struct error error;
    struct text text = { 0 };
    struct text log = { 0 };
    join_source(native, &text);
    put_text(file, text_string(&text));
    text_free(&text);
    text_printf(&text, "%s %s %s >log 2>&1", command, file, ending);
    int status = system(text_string(&text)); /* NOLINT(cert-env33-c): the test's own command */
    text_free(&text);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND) {
        printf("skipped: there is no %.*s\n", (int)strcspn(command, " "), command);
        return false;
    }
    MUST(file_read_all(&log, "log", &error));
    ck_assert_msg(status == 0 && !log.length, "%s:\n%.3000s", command, text_string(&log));
    text_free(&log);
    return true;
}

bool native_check(const struct native *native, const char *command)
{
    return run_compiler(native, command, "");
}

bool native_load(struct native *native, const char *command)
{
    if (!run_compiler(native, command, "-shared -o all.so -lm"))
        return false;
    native->library = dlopen("./all.so", RTLD_NOW);
    ck_assert_msg(native->library, "%s", dlerror());
    return true;
}

/* ISO C has no cast from an object's address to a function's. */
static void find_function(void *function, void *library, const char *name)
{
    void *address = dlsym(library, name);
    ck_assert_msg(address, "there is no %s", name);
    memcpy(function, &address, sizeof address);
}

void native_check_with_nvrtc(const struct native *native)
{
    void *library = dlopen("libnvrtc.so", RTLD_NOW);
    if (!library) {
        puts("skipped: there is no libnvrtc.so");
        return;
    }
    int (*create)(void **, const char *, const char *, int, void *, void *);
    int (*compile)(void *, int, const char *const *);
    int (*measure_log)(void *, size_t *);
    int (*read_log)(void *, char *);
    int (*destroy)(void **);
    find_function(&create, library, "nvrtcCreateProgram");
    find_function(&compile, library, "nvrtcCompileProgram");
    find_function(&measure_log, library, "nvrtcGetProgramLogSize");
    find_function(&read_log, library, "nvrtcGetProgramLog");
    find_function(&destroy, library, "nvrtcDestroyProgram");

    struct text source = { 0 };
    void *program = NULL;
    size_t length = 0;
    join_source(native, &source);
    ck_assert_int_eq(create(&program, text_string(&source), "all.cu", 0, NULL, NULL), 0);
    int status = compile(program, 0, NULL);
    ck_assert_int_eq(measure_log(program, &length), 0);
    char *log = ALLOCATE(char, length + 1);
    ck_assert(log && read_log(program, log) == 0);
    ck_assert_msg(status == 0 && !*log, "NVRTC:\n%.3000s", log);
    free(log);
    (void)destroy(&program);
    text_free(&source);
}

bool has_cuda_device(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned) = NULL;
    if (library)
        find_function(&start, library, "cuInit");
    return start && start(0) == 0;
}

static double exchange(void *all, bool f64, size_t at, double value)
{
    double old = f64 ? ((double *)all)[at] : ((float *)all)[at];
    if (f64)
        ((double *)all)[at] = value;
    else
        ((float *)all)[at] = (float)value;
    return old;
}

void native_run(const struct native *native, int call,
                const struct native_array arrays[NATIVE_ARRAYS], unsigned rows, unsigned columns)
{
    size_t at[NATIVE_ARRAYS + 1] = { 0 };
    for (size_t k = 0; k < NATIVE_ARRAYS; k++)
        at[k + 1] = at[k] + arrays[k].count + 1;
    double *all = ALLOCATE(double, at[NATIVE_ARRAYS]);
    ck_assert_ptr_nonnull(all);
    for (size_t k = 0; k < NATIVE_ARRAYS; k++)
        for (size_t i = 0; i <= arrays[k].count; i++)
            (void)exchange(all, native->f64, at[k] + i,
                           i < arrays[k].count ? arrays[k].values[i] : GUARD);
    runner *run = NULL;
    find_function(&run, native->library, "run");
    ck_assert_int_eq(run(call, all, at, rows, columns), 0);
    for (size_t k = 0; k < NATIVE_ARRAYS; k++) {
        for (size_t i = 0; i < arrays[k].count; i++)
            arrays[k].values[i] = exchange(all, native->f64, at[k] + i, 0);
        ck_assert_double_eq(exchange(all, native->f64, at[k + 1] - 1, 0), GUARD);
    }
    free(all);
}

void native_free(struct native *native)
{
    text_free(&native->source);
    text_free(&native->calls);
}
