#include "train/settings.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#define ADAM_RATE "0.001"
#define HESSIAN_FREE_BATCH "4096"
#define CURVATURE_SHARE 8 /* one sample in so many of the batch */
#define LEAST_CURVATURE_BATCH 512
enum { MAX_CHOICES = 4 };

enum condition { ALWAYS, IF_FIRST_ORDER, IF_HESSIAN_FREE, IF_RBM };

static const struct {
    const char *name, *fallback;
    const char *choices[MAX_CHOICES]; /* none for a number */
    enum condition condition;
} table[SETTING_COUNT] = {
    [SETTING_OPTIMIZER] = { "optimizer",
                            "adam",
                            { [OPTIMIZER_SGD] = "sgd",
                              [OPTIMIZER_MOMENTUM] = "momentum",
                              [OPTIMIZER_ADAM] = "adam",
                              [OPTIMIZER_HESSIAN_FREE] = "hessian-free" } },
    [SETTING_RATE] = { "lr", "0.01", { NULL }, IF_FIRST_ORDER },
    [SETTING_MOMENTUM] = { "momentum", "0.9", { NULL }, IF_FIRST_ORDER },
    [SETTING_BATCH] = { "batch", "64", { NULL } },
    [SETTING_SHUFFLE] = { "shuffle", "true", { "false", "true" } },
    [SETTING_SEED] = { "seed", "0", { NULL } },
    [SETTING_PRECISION] = { "precision", "f32", { "f32", "f64" } },
    [SETTING_MATH] = { "math",
                       "f32",
                       { [MATH_F32] = "f32", [MATH_TF32] = "tf32", [MATH_BF16] = "bf16" } },
    [SETTING_EPOCHS] = { "epochs", "10", { NULL } },
    [SETTING_CURVATURE_BATCH] = { "curvature-batch", "", { NULL }, IF_HESSIAN_FREE },
    [SETTING_PRETRAIN] = { "pretrain", NO_PRETRAINING, { NO_PRETRAINING, "rbm" } },
    [SETTING_RBM_ROUNDS] = { "rbm-k", "3", { NULL }, IF_RBM },
    [SETTING_RBM_RATE] = { "rbm-lr", "0.1", { NULL }, IF_RBM },
    [SETTING_RBM_STEPS] = { "rbm-steps", "5", { NULL }, IF_RBM },
    [SETTING_RBM_BATCH] = { "rbm-batch", "64", { NULL }, IF_RBM },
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

static int choice_of(const struct settings *settings, enum setting setting)
{
    return find_choice(setting, settings->words[setting].text);
}

bool setting_applies(const struct settings *settings, enum setting setting)
{
    bool is_hessian_free = choice_of(settings, SETTING_OPTIMIZER) == OPTIMIZER_HESSIAN_FREE;
    const bool holds[] = { [ALWAYS] = true,
                           [IF_FIRST_ORDER] = !is_hessian_free,
                           [IF_HESSIAN_FREE] = is_hessian_free,
                           [IF_RBM] = choice_of(settings, SETTING_PRETRAIN) > 0 };
    return holds[table[setting].condition];
}

static bool refuse_idle_choices(const struct settings *settings, struct error *error)
{
    static const char *const reasons[] = {
        [IF_FIRST_ORDER] = "means nothing to --optimizer hessian-free, which sizes its own steps",
        [IF_HESSIAN_FREE] = "needs --optimizer hessian-free",
        [IF_RBM] = "needs --pretrain rbm"
    };
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (*settings->words[setting].text && !setting_applies(settings, setting))
            return fail_input(error, "--%s %s", table[setting].name,
                              reasons[table[setting].condition]);
    return true;
}

static void fall_back(struct settings *settings, enum setting setting, const char *word)
{
    if (!*settings->words[setting].text && setting_applies(settings, setting))
        (void)settings_put(settings, setting, word);
}

static void fill_hessian_free_defaults(struct settings *settings)
{
    uint64_t batch = 0;
    fall_back(settings, SETTING_BATCH, HESSIAN_FREE_BATCH);
    (void)parse_whole(&batch, settings->words[SETTING_BATCH].text);
    uint64_t least = batch < LEAST_CURVATURE_BATCH ? batch : LEAST_CURVATURE_BATCH;
    uint64_t share = batch / CURVATURE_SHARE;
    fall_back(settings, SETTING_CURVATURE_BATCH, format_whole(share > least ? share : least).text);
}

static bool fill_defaults(struct settings *settings, struct error *error)
{
    const char *momentum = settings->words[SETTING_MOMENTUM].text;
    fall_back(settings, SETTING_OPTIMIZER, table[SETTING_OPTIMIZER].fallback);
    int optimizer = choice_of(settings, SETTING_OPTIMIZER);
    if (optimizer == OPTIMIZER_SGD) {
        if (*momentum && strcmp(momentum, "0") != 0) {
            (void)fail_input(error, "the optimizer sgd has no momentum");
            error_hint(error, "use --optimizer momentum");
            return false;
        }
        (void)settings_put(settings, SETTING_MOMENTUM, "0");
    }
    if (optimizer == OPTIMIZER_ADAM)
        fall_back(settings, SETTING_RATE, ADAM_RATE);
    if (optimizer == OPTIMIZER_HESSIAN_FREE)
        fill_hessian_free_defaults(settings);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        fall_back(settings, setting, table[setting].fallback);
    return true;
}

static bool read_count(uint64_t *out, const struct settings *settings, enum setting setting,
                       uint64_t least, uint64_t most)
{
    return !setting_applies(settings, setting) ||
           (parse_whole(out, settings->words[setting].text) && *out >= least && *out <= most);
}

static bool read_rate(double *out, const struct settings *settings, enum setting setting)
{
    *out = parse_double(settings->words[setting].text, NULL);
    return *out > 0 || !setting_applies(settings, setting);
}

static bool read_numbers(struct train_plan *plan, const struct settings *settings)
{
    plan->momentum = parse_double(settings->words[SETTING_MOMENTUM].text, NULL);
    return plan->momentum >= 0 && plan->momentum < 1 &&
           read_rate(&plan->rate, settings, SETTING_RATE) &&
           read_count(&plan->batch, settings, SETTING_BATCH, 1, MAX_BATCH) &&
           read_count(&plan->curvature_batch, settings, SETTING_CURVATURE_BATCH, 1, MAX_BATCH) &&
           read_count(&plan->epochs, settings, SETTING_EPOCHS, 0, MAX_EPOCHS) &&
           read_count(&plan->seed, settings, SETTING_SEED, 0, UINT64_MAX) &&
           read_rate(&plan->rbm.rate, settings, SETTING_RBM_RATE) &&
           read_count(&plan->rbm.rounds, settings, SETTING_RBM_ROUNDS, 1, MAX_RBM_ROUNDS) &&
           read_count(&plan->rbm.steps, settings, SETTING_RBM_STEPS, 1, MAX_RBM_STEPS) &&
           read_count(&plan->rbm.batch, settings, SETTING_RBM_BATCH, 1, MAX_BATCH);
}

static bool check_fits_float(double rate, const struct settings *settings, enum setting setting,
                             struct error *error)
{
    return !setting_applies(settings, setting) || (rate >= FLT_MIN && rate <= FLT_MAX) ||
           fail_input(error, "the %s is %s, which is outside the range of f32", table[setting].name,
                      settings->words[setting].text);
}

bool settings_resolve(struct train_plan *plan, struct settings *settings, struct error *error)
{
    if (!refuse_idle_choices(settings, error) || !fill_defaults(settings, error))
        return false;
    *plan = (struct train_plan){ .optimizer = choice_of(settings, SETTING_OPTIMIZER),
                                 .math = choice_of(settings, SETTING_MATH),
                                 .f64 = choice_of(settings, SETTING_PRECISION),
                                 .shuffle = choice_of(settings, SETTING_SHUFFLE),
                                 .pretrains = choice_of(settings, SETTING_PRETRAIN) };
    /* Options are checked as they are set, so only a checkpoint can fail here. */
    if (!read_numbers(plan, settings))
        return fail_input(error, "the checkpoint's settings are damaged");
    if (plan->curvature_batch > plan->batch)
        return fail_input(
            error, "--curvature-batch is %s, but it is a part of --batch, which is %s",
            settings->words[SETTING_CURVATURE_BATCH].text, settings->words[SETTING_BATCH].text);
    if (plan->f64 && plan->math != MATH_F32)
        return fail_input(error, "--math %s rounds to less than f32, so it cannot go with f64",
                          math_name(plan->math));
    return plan->f64 || (check_fits_float(plan->rate, settings, SETTING_RATE, error) &&
                         check_fits_float(plan->rbm.rate, settings, SETTING_RBM_RATE, error));
}
