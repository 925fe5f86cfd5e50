/* Options by name, each checked as it is set. */
#include "api/handles.h"
#include "codegen/dialect.h"
#include "support/number.h"
#include "support/suggest.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EXACT 9007199254740992.0 /* a double holds every whole number up to this */
#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"

enum verdict { ACCEPTED, REFUSED, NO_MEMORY };

bool read_number(double *out, const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    /* strtod would take hexadecimal, and nan(...). */
    for (size_t i = 0; i < length; i++)
        if (strchr("xX(", text[i]))
            return false;
    const char *end = NULL;
    double value = parse_double(text, &end);
    if (length == 0 || end != text + length)
        return false;
    bool overflowed = isinf(value) && strcspn(text, DIGITS) < length;
    if (!overflowed)
        *out = value;
    return !overflowed;
}

static enum verdict read_real(double *out, const char *text, double low, double high)
{
    double value = NAN;
    if (!read_number(&value, text, strlen(text)) || !(value >= low && value <= high))
        return REFUSED;
    *out = value;
    return ACCEPTED;
}

/* Plain digits are exact to 64 bits. A spelling such as 1e6 is taken as far as doubles are exact.
 */
static enum verdict read_whole(uint64_t *out, const char *text, uint64_t low, uint64_t high)
{
    uint64_t value = 0;
    if (*text && !text[strspn(text, DIGITS)]) {
        errno = 0;
        value = strtoull(text, NULL, 10);
        if (errno)
            return REFUSED;
    } else {
        double real = 0;
        if (read_real(&real, text, 0, MAX_EXACT - 1) != ACCEPTED || real != floor(real))
            return REFUSED;
        value = (uint64_t)real;
    }
    if (value < low || value > high)
        return REFUSED;
    *out = value;
    return ACCEPTED;
}

static enum verdict read_switch(bool *out, const char *text)
{
    if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0)
        return REFUSED;
    *out = text[0] == 't';
    return ACCEPTED;
}

static enum verdict replace_string(char **string, const char *text)
{
    char *copy = strdup(text);
    if (!copy)
        return NO_MEMORY;
    free(*string);
    *string = copy;
    return ACCEPTED;
}

static enum verdict add_assignment(assignment_list *list, const char *text)
{
    text += strspn(text, " ");
    size_t name_length = strcspn(text, " =");
    size_t equals = name_length + strspn(text + name_length, " ");
    if (name_length == 0 || text[equals] != '=' || !text[equals + 1])
        return REFUSED;
    char *copy = strdup(text);
    if (!copy || !LIST_PUSH(list, (struct assignment){ copy, copy + equals + 1 })) {
        free(copy);
        return NO_MEMORY;
    }
    copy[name_length] = '\0';
    return ACCEPTED;
}

static enum verdict set_define(scree_options *options, const char *text)
{
    return add_assignment(&options->defines, text);
}

static enum verdict set_param(scree_options *options, const char *text)
{
    const char *equals = strchr(text, '=');
    double value = 0;
    if (!equals || read_real(&value, equals + 1, -INFINITY, INFINITY) != ACCEPTED)
        return REFUSED;
    return add_assignment(&options->params, text);
}

static enum verdict set_precision(scree_options *options, const char *text)
{
    static const char *const names[] = {
        [PRECISION_AUTO] = "auto", [PRECISION_F32] = "f32", [PRECISION_F64] = "f64"
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0) {
            options->search.precision = (enum precision)i;
            return ACCEPTED;
        }
    }
    return REFUSED;
}

static enum verdict set_method(scree_options *options, const char *text)
{
    static const char *const names[] = {
        [METHOD_AUTO] = "auto", [METHOD_MOMENTUM] = "momentum", [METHOD_NESTEROV] = "nesterov",
        [METHOD_ADAM] = "adam", [METHOD_BFGS] = "bfgs",         [METHOD_LM] = "lm"
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0) {
            options->search.method = (enum method)i;
            return ACCEPTED;
        }
    }
    return REFUSED;
}

static enum verdict set_hessian(scree_options *options, const char *text)
{
    return read_switch(&options->hessian, text);
}

static enum verdict set_polish(scree_options *options, const char *text)
{
    return read_switch(&options->search.polish, text);
}

static enum verdict set_output(scree_options *options, const char *text)
{
    return *text ? replace_string(&options->output, text) : REFUSED;
}

static enum verdict set_by(scree_options *options, const char *text)
{
    return *text ? replace_string(&options->by, text) : REFUSED;
}

static enum verdict set_decimal(scree_options *options, const char *text)
{
    if (strcmp(text, ".") != 0 && strcmp(text, ",") != 0)
        return REFUSED;
    options->decimal = *text;
    return ACCEPTED;
}

static enum verdict set_name(scree_options *options, const char *text)
{
    if (strspn(text, LETTERS) == 0 || text[strspn(text, LETTERS DIGITS)])
        return REFUSED;
    return replace_string(&options->name, text);
}

static enum verdict set_language(scree_options *options, const char *text)
{
    return find_language(text, &options->language) ? ACCEPTED : REFUSED;
}

static enum verdict set_start_in(scree_options *options, const char *text)
{
    const char *comma = strchr(text, ',');
    double low = NAN;
    double high = NAN;
    if (!comma || !read_number(&low, text, (size_t)(comma - text)) || !isfinite(low) ||
        read_real(&high, comma + 1, low, DBL_MAX) != ACCEPTED)
        return REFUSED;
    options->search.start_low = low;
    options->search.start_high = high;
    return ACCEPTED;
}

static enum verdict set_seed(scree_options *options, const char *text)
{
    if (read_whole(&options->search.seed, text, 0, UINT64_MAX) != ACCEPTED)
        return REFUSED;
    options->training.words[SETTING_SEED] = format_whole(options->search.seed);
    return ACCEPTED;
}

static enum verdict set_starts(scree_options *options, const char *text)
{
    return read_whole(&options->search.starts, text, 1, 1000000000000000U);
}

static enum verdict set_steps(scree_options *options, const char *text)
{
    uint64_t steps = 0;
    if (read_whole(&steps, text, 0, 2000000000U) != ACCEPTED)
        return REFUSED;
    options->search.steps = (int64_t)steps;
    return ACCEPTED;
}

static enum verdict set_top(scree_options *options, const char *text)
{
    uint64_t top = 0;
    if (read_whole(&top, text, 1, 1000000U) != ACCEPTED)
        return REFUSED;
    options->search.top = (size_t)top;
    return ACCEPTED;
}

static enum verdict set_lr(scree_options *options, const char *text)
{
    return read_real(&options->search.learning_rate, text, DBL_TRUE_MIN, DBL_MAX);
}

static enum verdict set_momentum(scree_options *options, const char *text)
{
    return read_real(&options->search.momentum, text, 0, nextafter(1, 0));
}

static enum verdict set_tol(scree_options *options, const char *text)
{
    return read_real(&options->search.tolerance, text, 0, DBL_MAX);
}

static enum verdict set_time(scree_options *options, const char *text)
{
    return read_real(&options->search.time_limit, text, DBL_TRUE_MIN, DBL_MAX);
}

static enum verdict set_target(scree_options *options, const char *text)
{
    return read_real(&options->search.target, text, -DBL_MAX, DBL_MAX);
}

static enum verdict set_loss(scree_options *options, const char *text)
{
    return *text ? replace_string(&options->loss, text) : REFUSED;
}

static enum verdict set_resume(scree_options *options, const char *text)
{
    return read_switch(&options->resume, text);
}

static enum verdict set_optimizer(scree_options *options, const char *text)
{
    return settings_put(&options->training, SETTING_OPTIMIZER, text) ? ACCEPTED : REFUSED;
}

static enum verdict set_math(scree_options *options, const char *text)
{
    return settings_put(&options->training, SETTING_MATH, text) ? ACCEPTED : REFUSED;
}

static enum verdict set_shuffle(scree_options *options, const char *text)
{
    return settings_put(&options->training, SETTING_SHUFFLE, text) ? ACCEPTED : REFUSED;
}

static enum verdict set_count(scree_options *options, enum setting setting, const char *text,
                              uint64_t least, uint64_t most)
{
    uint64_t count = 0;
    if (read_whole(&count, text, least, most) != ACCEPTED)
        return REFUSED;
    options->training.words[setting] = format_whole(count);
    return ACCEPTED;
}

static enum verdict set_batch(scree_options *options, const char *text)
{
    return set_count(options, SETTING_BATCH, text, 1, MAX_BATCH);
}

static enum verdict set_epochs(scree_options *options, const char *text)
{
    return set_count(options, SETTING_EPOCHS, text, 0, MAX_EPOCHS);
}

static enum verdict set_log(scree_options *options, const char *text)
{
    return read_switch(&options->decoding.log, text);
}

static enum verdict set_drop_junk(scree_options *options, const char *text)
{
    return read_switch(&options->decoding.drop_junk, text);
}

static enum verdict set_transitions(scree_options *options, const char *text)
{
    if (strcmp(text, "auto") != 0 && strcmp(text, "given") != 0)
        return REFUSED;
    options->decoding.auto_transitions = text[0] == 'a';
    return ACCEPTED;
}

static enum verdict set_slip(scree_options *options, const char *text)
{
    return read_real(&options->decoding.slip, text, 0, 1);
}

static enum verdict set_curvature_batch(scree_options *options, const char *text)
{
    return set_count(options, SETTING_CURVATURE_BATCH, text, 1, MAX_BATCH);
}

static enum verdict set_pretrain(scree_options *options, const char *text)
{
    return settings_put(&options->training, SETTING_PRETRAIN, text) ? ACCEPTED : REFUSED;
}

static enum verdict set_rbm_k(scree_options *options, const char *text)
{
    return set_count(options, SETTING_RBM_ROUNDS, text, 1, MAX_RBM_ROUNDS);
}

static enum verdict set_rbm_lr(scree_options *options, const char *text)
{
    double rate = 0;
    if (read_real(&rate, text, DBL_TRUE_MIN, DBL_MAX) != ACCEPTED)
        return REFUSED;
    options->training.words[SETTING_RBM_RATE] = format_double(rate);
    return ACCEPTED;
}

static enum verdict set_rbm_steps(scree_options *options, const char *text)
{
    return set_count(options, SETTING_RBM_STEPS, text, 1, MAX_RBM_STEPS);
}

static enum verdict set_rbm_batch(scree_options *options, const char *text)
{
    return set_count(options, SETTING_RBM_BATCH, text, 1, MAX_BATCH);
}

static const struct option {
    const char *name;
    enum verdict (*set)(scree_options *options, const char *text);
    const char *expected;
} option_table[] = {
    { "define", set_define, "NAME=VALUE" },
    { "param", set_param, "NAME=NUMBER" },
    { "precision", set_precision, "auto, f32 or f64" },
    { "hessian", set_hessian, "true or false" },
    { "output", set_output, "a file's name" },
    { "by", set_by, "a column's header or number" },
    { "decimal", set_decimal, "'.' or ','" },
    { "name", set_name, "an identifier of ASCII letters, digits and _, with no digit first" },
    { "language", set_language, "opencl, cuda or c" },
    { "method", set_method, "auto, momentum, nesterov, adam, bfgs or lm" },
    { "polish", set_polish, "true or false" },
    { "start-in", set_start_in, "LO,HI: two finite numbers with LO <= HI" },
    { "seed", set_seed, "a whole number from 0 to 2^64 - 1" },
    { "starts", set_starts, "a whole number from 1 to 1e15" },
    { "steps", set_steps, "a whole number from 0 to 2e9" },
    { "top", set_top, "a whole number from 1 to 1e6" },
    { "lr", set_lr, "a finite number above 0" },
    { "momentum", set_momentum, "a number that is at least 0 and below 1" },
    { "tol", set_tol, "a finite number that is at least 0" },
    { "time", set_time, "a finite number of seconds above 0" },
    { "target", set_target, "a finite number" },
    { "loss", set_loss, "a file, or the name of a loss" },
    { "resume", set_resume, "true or false" },
    { "optimizer", set_optimizer, "sgd, momentum, adam or hessian-free" },
    { "math", set_math, "f32, tf32 or bf16" },
    { "shuffle", set_shuffle, "true or false" },
    { "batch", set_batch, "a whole number from 1 to 1e9" },
    { "epochs", set_epochs, "a whole number from 0 to 1e9" },
    { "curvature-batch", set_curvature_batch, "a whole number from 1 to 1e9" },
    { "pretrain", set_pretrain, "none or rbm" },
    { "rbm-k", set_rbm_k, "a whole number from 1 to 1000" },
    { "rbm-lr", set_rbm_lr, "a finite number above 0" },
    { "rbm-steps", set_rbm_steps, "a whole number from 1 to 1e9" },
    { "rbm-batch", set_rbm_batch, "a whole number from 1 to 1e9" },
    { "log", set_log, "true or false" },
    { "drop-junk", set_drop_junk, "true or false" },
    { "transitions", set_transitions, "given or auto" },
    { "slip", set_slip, "a probability, from 0 to 1" },
};

static bool set_option(scree_options *options, const char *name, const char *value,
                       struct error *error)
{
    struct suggestion suggestion = { .typed = name };
    for (size_t i = 0; i < COUNT_OF(option_table); i++) {
        const struct option *option = &option_table[i];
        if (strcmp(name, option->name) != 0) {
            suggestion_offer(&suggestion, option->name);
            continue;
        }
        enum verdict verdict = option->set(options, value);
        if (verdict == REFUSED)
            return fail_input(error, "%s must be %s, not '%s'", name, option->expected, value);
        return verdict == ACCEPTED || fail_memory(error);
    }
    (void)fail_input(error, "no option '%s' takes text", name);
    suggestion_hint(&suggestion, error);
    return false;
}

static bool set_matrix(scree_options *options, const char *name, const double *values, size_t rows,
                       size_t columns, struct error *error)
{
    if (strcmp(name, "init") != 0)
        return fail_input(error, "no option '%s' takes a matrix", name);
    if (rows == 0 || !values)
        return fail_input(error, "init must have at least one row");
    options->init = values;
    options->init_rows = rows;
    options->init_columns = columns;
    return true;
}

struct scree_options options_or_defaults(const scree_options *options)
{
    return options ? *options : (struct scree_options){ .search = search_defaults() };
}

scree_status scree_options_create(scree_options **out, scree_error **error)
{
    *out = ALLOCATE(scree_options, 1);
    if (!*out) {
        struct error cause;
        (void)fail_memory(&cause);
        return report_failure(error, &cause, NULL);
    }
    **out = options_or_defaults(NULL);
    return SCREE_OK;
}

scree_status scree_options_set(scree_options *options, const char *name, const char *value,
                               scree_error **error)
{
    struct error cause;
    if (!set_option(options, name, value, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

scree_status scree_options_set_matrix(scree_options *options, const char *name,
                                      const double *values, size_t rows, size_t columns,
                                      scree_error **error)
{
    struct error cause;
    if (!set_matrix(options, name, values, rows, columns, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

void scree_options_set_progress(scree_options *options, scree_progress_callback callback,
                                void *context)
{
    options->progress = callback;
    options->progress_context = context;
}

static void assignments_free(assignment_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
}

void scree_options_free(scree_options *options)
{
    if (!options)
        return;
    assignments_free(&options->defines);
    assignments_free(&options->params);
    free(options->name);
    free(options->output);
    free(options->by);
    free(options->loss);
    free(options);
}
