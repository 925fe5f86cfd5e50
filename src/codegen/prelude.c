#include "codegen/prelude.h"

#include "support/embedded.h"
#include "support/memory.h"

#include <string.h>

/* A file comes after those that it needs. */
enum math_file { TURNS, SINCOS, EXP, LOG, TANH, POLYGAMMA, MATH_FILE_COUNT };

#define BIT(file) (1U << (file))

static const char *const paths[MATH_FILE_COUNT] = {
    [TURNS] = "kernels/math/turns.cl", [SINCOS] = "kernels/math/sincos.cl",
    [EXP] = "kernels/math/exp.cl",     [LOG] = "kernels/math/log.cl",
    [TANH] = "kernels/math/tanh.cl",   [POLYGAMMA] = "kernels/math/polygamma.cl",
};

static const struct {
    const char *name;
    unsigned files;
} routines[] = {
    { "scree_sin_turns", BIT(TURNS) },
    { "scree_cos_turns", BIT(TURNS) },
    { "scree_sincos_turns", BIT(TURNS) },
    { "scree_sin", BIT(SINCOS) },
    { "scree_cos", BIT(SINCOS) },
    { "scree_sincos", BIT(SINCOS) },
    { "scree_exp", BIT(EXP) },
    { "scree_log", BIT(LOG) },
    { "scree_tanh", BIT(TANH) },
    { "scree_polygamma", BIT(POLYGAMMA) },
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
