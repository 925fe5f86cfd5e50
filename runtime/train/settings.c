#include "train/settings.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#define ADAM_RATE "0.001"
enum { MAX_CHOICES = 3 };

static const struct {
    const char *name, *fallback;
    const char *choices[MAX_CHOICES]; /* none for a number */
} table[SETTING_COUNT] = {
    [SETTING_OPTIMIZER] = { "optimizer",
                            "adam",
                            { [OPTIMIZER_SGD] = "sgd",
                              [OPTIMIZER_MOMENTUM] = "momentum",
                              [OPTIMIZER_ADAM] = "adam" } },
    [SETTING_RATE] = { "lr", "0.01", { NULL } },
    [SETTING_MOMENTUM] = { "momentum", "0.9", { NULL } },
    [SETTING_BATCH] = { "batch", "64", { NULL } },
    [SETTING_SHUFFLE] = { "shuffle", "true", { "false", "true" } },
    [SETTING_SEED] = { "seed", "0", { NULL } },
    [SETTING_PRECISION] = { "precision", "f32", { "f32", "f64" } },
    [SETTING_MATH] = { "math",
                       "f32",
                       { [MATH_F32] = "f32", [MATH_TF32] = "tf32", [MATH_BF16] = "bf16" } },
    [SETTING_EPOCHS] = { "epochs", "10", { NULL } },
};

const char *setting_name(enum setting setting)
{
    return table[setting].name;
}

const char *math_name(enum math_mode math)
{
    return table[SETTING_MATH].choices[math];
}

void note_math(struct text *notes, const struct engine *engine, enum math_mode asked)
{
    if (engine_math(engine) != asked)
        text_printf(notes, "this device has no tensor cores for %s, so the math is %s\n",
                    math_name(asked), math_name(engine_math(engine)));
}

/* Negative if there is none. */
static int find_choice(enum setting setting, const char *word)
{
    for (int i = 0; i < MAX_CHOICES && table[setting].choices[i]; i++)
        if (strcmp(word, table[setting].choices[i]) == 0)
            return i;
    return -1;
}

bool settings_put(struct settings *settings, enum setting setting, const char *word)
{
    size_t size = strlen(word) + 1;
    if (size > sizeof(struct digits) ||
        (table[setting].choices[0] && find_choice(setting, word) < 0))
        return false;
    memcpy(settings->words[setting].text, word, size);
    return true;
}

bool parse_whole(uint64_t *out, const char *word)
{
    errno = 0;
    *out = strtoull(word, NULL, 10);
    return !errno && *word && !word[strspn(word, "0123456789")];
}

static bool fill_defaults(struct settings *settings, struct error *error)
{
    const char *optimizer = settings->words[SETTING_OPTIMIZER].text;
    const char *momentum = settings->words[SETTING_MOMENTUM].text;
    if (strcmp(optimizer, "sgd") == 0) {
        if (*momentum && strcmp(momentum, "0") != 0) {
            (void)fail_input(error, "the optimizer sgd has no momentum");
            error_hint(error, "use --optimizer momentum");
            return false;
        }
        (void)settings_put(settings, SETTING_MOMENTUM, "0");
    }
    if ((!*optimizer || strcmp(optimizer, "adam") == 0) && !*settings->words[SETTING_RATE].text)
        (void)settings_put(settings, SETTING_RATE, ADAM_RATE);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (!*settings->words[setting].text)
            (void)settings_put(settings, setting, table[setting].fallback);
    return true;
}

static int choice_of(const struct settings *settings, enum setting setting)
{
    return find_choice(setting, settings->words[setting].text);
}

bool settings_resolve(struct train_plan *plan, struct settings *settings, struct error *error)
{
    if (!fill_defaults(settings, error))
        return false;
    const struct digits *words = settings->words;
    *plan = (struct train_plan){ .optimizer = choice_of(settings, SETTING_OPTIMIZER),
                                 .math = choice_of(settings, SETTING_MATH),
                                 .f64 = choice_of(settings, SETTING_PRECISION),
                                 .shuffle = choice_of(settings, SETTING_SHUFFLE),
                                 .rate = parse_double(words[SETTING_RATE].text, NULL),
                                 .momentum = parse_double(words[SETTING_MOMENTUM].text, NULL) };
    /* Options are checked as they are set, so only a checkpoint can fail here. */
    if (!parse_whole(&plan->batch, words[SETTING_BATCH].text) || plan->batch == 0 ||
        plan->batch > MAX_BATCH || !parse_whole(&plan->epochs, words[SETTING_EPOCHS].text) ||
        plan->epochs > MAX_EPOCHS || !parse_whole(&plan->seed, words[SETTING_SEED].text) ||
        !(plan->rate > 0 && plan->momentum >= 0 && plan->momentum < 1))
        return fail_input(error, "the checkpoint's settings are damaged");
    if (plan->f64 && plan->math != MATH_F32)
        return fail_input(error, "--math %s rounds to less than f32, so it cannot go with f64",
                          math_name(plan->math));
    return plan->f64 || (plan->rate >= FLT_MIN && plan->rate <= FLT_MAX) ||
           fail_input(error, "the lr is %s, which is outside the range of f32",
                      words[SETTING_RATE].text);
}
