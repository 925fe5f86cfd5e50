#include "codegen/dialect.h"

#include "codegen/spelling.h"

#include <string.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const struct dialect opencl = {
    .name = "opencl",
    .title = "OpenCL C 1.2",
    .function = "",
    .helper = "static ",
    .kernel = "kernel ",
    .table = "constant ",
    .pointer = "global ",
    .count_type = "uint",
    .row_number = "get_global_id(0)",
    .takes_private_arrays = true,
    .unfused_pragma = "#pragma OPENCL FP_CONTRACT OFF\n",
    .if_f64 = { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" },
    .functions_usage = "These take private pointers, for use inside your own kernel, and return "
                       "the value:",
    .kernel_usage = "This kernel takes any global size of at least `rows`",
};

static const struct dialect c = {
    .name = "c",
    .title = "C11 that is also C++",
    .function = "",
    .helper = "static inline ",
    .kernel = "",
    .table = "static const ",
    .pointer = "",
    .count_type = "unsigned",
    .has_prototypes = true,
    .suffixes_floats = true,
    .sincos = SINCOS_ABSENT,
    .sharing = SHARING_VECTORS,
    .real = { [OP_FMA] = "$p_muladd($0, $1, $2)" },
    .whole = { [OP_ABS] = "$0 < 0 ? -$0 : $0",
               [OP_MIN] = "$0 < $1 ? $0 : $1",
               [OP_MAX] = "$0 > $1 ? $0 : $1",
               [OP_RELU] = "$0 > 0 ? $0 : 0" },
    .always = { "#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n\n"
                "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
                "#ifdef __cplusplus\n}\n#endif\n" },
    .if_unfused = { "/* Ties and jumps depend on products that round as written. */\n"
                    "#if defined __GNUC__ && !defined __clang__\n#pragma GCC push_options\n"
                    "#pragma GCC optimize \"fp-contract=off\"\n"
                    "#else\n#pragma STDC FP_CONTRACT OFF\n#endif\n",
                    "#if defined __GNUC__ && !defined __clang__\n#pragma GCC pop_options\n"
                    "#else\n#pragma STDC FP_CONTRACT DEFAULT\n#endif\n" },
    .if_fma = { "/* Fused where the processor has an instruction for it. */\n"
                "static real scree_muladd(real a, real b, real c)\n{\n"
                "#if defined FP_FAST_FMA || defined __FMA__ || defined __aarch64__\n"
                "    return fma(a, b, c);\n#else\n    return a * b + c;\n#endif\n}\n" },
    .if_shared = { "/* With OpenMP, loops along a row run on vectors. These reductions keep a NaN. "
                   "*/\n#ifdef _OPENMP\n"
                   "#pragma omp declare reduction (scree_least : real : \\\n"
                   "    omp_out = omp_in < omp_out || omp_in != omp_in ? omp_in : omp_out) \\\n"
                   "    initializer (omp_priv = (real)INFINITY)\n"
                   "#pragma omp declare reduction (scree_greatest : real : \\\n"
                   "    omp_out = omp_in > omp_out || omp_in != omp_in ? omp_in : omp_out) \\\n"
                   "    initializer (omp_priv = -(real)INFINITY)\n#endif\n" },
    .functions_usage = "These return the value:",
    .kernel_usage = "This function loops over `rows` rows",
};

static const struct dialect cuda = {
    .name = "cuda",
    .title = "CUDA C++ for nvcc or NVRTC",
    .function = "__device__ ",
    .helper = "static __device__ ",
    .kernel = "extern \"C\" __global__ ",
    .table = "static __device__ const ",
    .pointer = "",
    .count_type = "unsigned",
    .row_number = "(size_t)blockIdx.x * blockDim.x + threadIdx.x",
    .suffixes_floats = true,
    .sincos = SINCOS_STORES_BOTH,
    .sharing = SHARING_TEAM,
    .unfused = { [OP_MUL] = "__$rmul_rn($0, $1)",
                 [OP_POWI] = "__$rmul_rn($0, $0)",
                 [OP_GATE] = "$0 == 0 ? $z : __$rmul_rn($0, $1)",
                 [OP_ZERO_WINS] = "$0 == 0 || $1 == 0 ? $z : __$rmul_rn($0, $1)" },
    .always = { "/* NVRTC lacks these. */\n"
                "#ifndef INFINITY\n#define INFINITY (1.0f / 0.0f)\n#endif\n"
                "#ifndef NAN\n#define NAN (0.0f / 0.0f)\n#endif\n" },
    .if_shared = { "/* A team of threads can share a row. This team has one member. */\n"
                   "struct scree_alone {\n    enum { size = 1 };\n"
                   "    friend __device__ int team_first(scree_alone, int i) { return i; }\n"
                   "    friend __device__ bool team_owns(scree_alone, int) { return true; }\n"
                   "    friend __device__ real team_sum(scree_alone, real a) { return a; }\n"
                   "    friend __device__ real team_prod(scree_alone, real a) { return a; }\n"
                   "    friend __device__ real team_least(scree_alone, real a) { return a; }\n"
                   "    friend __device__ real team_greatest(scree_alone, real a) { return a; }\n"
                   "    friend __device__ real team_scaled(scree_alone, real a) { return a; }\n"
                   "};\n" },
    .functions_usage = "These are __device__ functions, for use inside your own kernel, and "
                       "return the value:",
    .kernel_usage = "This kernel takes any 1-D launch of at least `rows` threads",
};

static const struct dialect *const dialects[] = {
    [LANGUAGE_OPENCL] = &opencl, [LANGUAGE_C] = &c, [LANGUAGE_CUDA] = &cuda
};

const struct dialect *dialect_of(const struct target *target)
{
    return dialects[target->language];
}

bool find_language(const char *name, enum language *language)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        if (strcmp(name, dialects[i]->name) == 0) {
            *language = (enum language)i;
            return true;
        }
    }
    return false;
}

/* Every other name that is called has an underscore. */
static bool needs_suffix(const struct target *target, const char *word, size_t length)
{
    return dialect_of(target)->suffixes_floats && !target->f64 && length && word[length] == '(' &&
           !memchr(word, '_', length);
}

void add_calls(const struct target *target, const char *text, size_t length, struct text *out)
{
    const char *bracket = memchr(text, '(', length);
    const char *word = bracket;
    while (word && word > text && strchr(WORD, word[-1]))
        word--;
    if (bracket && needs_suffix(target, word, (size_t)(bracket - word))) {
        text_printf(out, "%.*sf", (int)(bracket - text), text);
        length -= (size_t)(bracket - text);
        text = bracket;
    }
    text_add_bytes(out, text, length);
}

static bool is_word(const char *word, size_t length, const char *expected)
{
    return length == strlen(expected) && starts_with(word, expected);
}

void add_respelled(const struct target *target, const char *prefix, const char *source,
                   struct text *out)
{
    for (size_t length = 0; *source; source += length) {
        length = strspn(source, WORD);
        if (length == 0) {
            text_add_bytes(out, source, ++length);
        } else if (starts_with(source, "scree_")) {
            text_add(out, prefix);
            length = strlen("scree");
        } else if (starts_with(source, "static ")) {
            text_add(out, dialect_of(target)->helper);
            length++;
        } else if (is_word(source, length, "real") || is_word(source, length, "vreal")) {
            text_add(out, real_type_name(target->f64));
        } else {
            text_add_bytes(out, source, length);
            text_add(out, needs_suffix(target, source, length) ? "f" : "");
        }
    }
}
