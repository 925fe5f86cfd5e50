#include "codegen/prelude.h"

#include "support/embedded.h"
#include "support/memory.h"

#include <string.h>

/* A file comes after those that it needs. */
enum math_file {
    PRIMITIVES,
    COEFFICIENTS,
    TURNS,
    SINCOS,
    EXP,
    LOG,
    POLYGAMMA,
    BY_LANE,
    MATH_FILE_COUNT
};

#define BIT(file) (1U << (file))
#define WITH_SERIES(file) (BIT(PRIMITIVES) | BIT(COEFFICIENTS) | BIT(file))

static const char *const paths[MATH_FILE_COUNT] = {
    [PRIMITIVES] = "kernels/math/primitives.cl",
    [COEFFICIENTS] = "kernels/math/coefficients.cl",
    [TURNS] = "kernels/math/turns.cl",
    [SINCOS] = "kernels/math/sincos.cl",
    [EXP] = "kernels/math/exp.cl",
    [LOG] = "kernels/math/log.cl",
    [POLYGAMMA] = "kernels/math/polygamma.cl",
    [BY_LANE] = "kernels/math/by_lane.cl",
};

static const struct {
    const char *name;
    unsigned files;
} routines[] = {
    { "scree_rint", BIT(PRIMITIVES) },
    { "scree_floor", BIT(PRIMITIVES) },
    { "scree_ceil", BIT(PRIMITIVES) },
    { "scree_sin_turns", WITH_SERIES(TURNS) },
    { "scree_cos_turns", WITH_SERIES(TURNS) },
    { "scree_sincos_turns", WITH_SERIES(TURNS) },
    { "scree_sin", WITH_SERIES(SINCOS) },
    { "scree_cos", WITH_SERIES(SINCOS) },
    { "scree_sincos", WITH_SERIES(SINCOS) },
    { "scree_exp", WITH_SERIES(EXP) },
    { "scree_expm1", WITH_SERIES(EXP) },
    { "scree_tanh", WITH_SERIES(EXP) },
    { "scree_log", WITH_SERIES(LOG) },
    { "scree_log1p", WITH_SERIES(LOG) },
    { "scree_tan", WITH_SERIES(SINCOS) },
    { "scree_polygamma", BIT(POLYGAMMA) },
    { "scree_pow", BIT(BY_LANE) },
    { "scree_fmod", BIT(BY_LANE) },
};

static unsigned files_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        if (strcmp(routines[i].name, name) == 0)
            return routines[i].files;
    return 0;
}

static void add_file(struct text *text, const char *path)
{
    const char *source = embedded_text(path);
    if (source)
        text_printf(text, "%s\n", source);
    else
        text_printf(text, "#error %s is not in the library\n", path);
}

void emit_prelude(struct text *text, const struct target *target)
{
    text_printf(text, "#define LANES %d\n#define REAL_BITS %d\n#define HAS_FMA %d\n", target->lanes,
                target->f64 ? 64 : 32, target->fma);
    text_printf(text, "#define NVIDIA_CAPABILITY %u\n", target->nvidia_capability);
    add_file(text, "kernels/math/lanes.cl");
}

void emit_routines(struct text *text, const char *const *names, size_t count)
{
    unsigned needed = 0;
    for (size_t i = 0; i < count; i++) {
        if (!names[i])
            continue;
        unsigned files = files_of(names[i]);
        if (!files)
            text_printf(text, "#error there is no routine named %s\n", names[i]);
        needed |= files;
    }
    for (int file = 0; file < MATH_FILE_COUNT; file++)
        if (needed & BIT(file))
            add_file(text, paths[file]);
}
