/* Not getopt_long: that takes abbreviations, which a later flag could make ambiguous. */
#include "arguments.h"

#include "flags.h"
#include "job/messages.h"
#include "spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool spells(const char *name, const char *text, size_t length)
{
    return name && strlen(name) == length && strncmp(name, text, length) == 0;
}

static const struct flag *find_flag(unsigned wanted, const char *text, size_t length)
{
    for (const struct flag *flag = flags; flag->name; flag++)
        if ((flag->commands & wanted) &&
            (spells(flag->name, text, length) || spells(flag->alias, text, length)))
            return flag;
    return NULL;
}

static bool fail_unknown_flag(struct job *job, const char *text)
{
    const struct command *command = job->command;
    size_t length = strcspn(text, "=");
    if (find_flag(FOR_ALL, text, length)) {
        print_error("'scree %s' does not take %.*s", command->name, (int)length, text);
    } else {
        print_error("unknown flag '%.*s'", (int)length, text);
        struct spelling spelling = { .typed = text, .length = length };
        for (const struct flag *flag = flags; flag->name; flag++)
            if (flag->commands & command->bit)
                spelling_offer(&spelling, flag->name);
        if (spelling.best)
            print_hint("did you mean '%s'?", spelling.best);
    }
    print_hint("'scree %s --help' lists the flags", command->name);
    return set_failure(job, EXIT_BAD_INPUT);
}

static bool set_option(struct job *job, const struct flag *flag, const char *value)
{
    if (!flag->placeholder)
        value = strncmp(flag->name, "--no-", strlen("--no-")) == 0 ? "false" : "true";
    scree_status status = scree_options_set(job->options, flag->option, value, &job->error);
    if (status != SCREE_BAD_INPUT)
        return job_check(job, status);
    return fail_usage(job, "%s%s", flag->name,
                      scree_error_message(job->error) + strlen(flag->option));
}

/* A later setting overrides an earlier one, but a second input would hide the first. */
static bool set_once(struct job *job, const struct flag *flag, const char **slot, const char *value)
{
    if (*slot)
        return fail_usage(job, "%s is given twice", flag->name);
    *slot = value;
    return true;
}

static bool add_data(struct job *job, struct data_argument data)
{
    struct data_argument *grown = realloc(job->data, (job->data_count + 1) * sizeof *grown);
    if (!grown)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    job->data = grown;
    job->data[job->data_count++] = data;
    return true;
}

static bool add_transitions(struct job *job, const char *value)
{
    if (strcmp(value, "auto") == 0) {
        job->auto_transitions = true;
        return job_check(job, scree_options_set(job->options, "transitions", value, &job->error));
    }
    const char **grown = (const char **)realloc((void *)job->transitions,
                                                (job->transitions_count + 1) * sizeof *grown);
    if (!grown)
        return fail_with(job, EXIT_SYSTEM, "out of memory");
    job->transitions = grown;
    job->transitions[job->transitions_count++] = value;
    return true;
}

static bool play_role(struct job *job, const struct flag *flag, const char *value)
{
    switch (flag->role) {
    case ROLE_EXPRESSION:
        return set_once(job, flag, &job->expression, value);
    case ROLE_AT:
        return set_once(job, flag, &job->at, value);
    case ROLE_POINTS:
        return set_once(job, flag, &job->points_path, value);
    case ROLE_DATA:
    case ROLE_INPUTS:
        return add_data(job, (struct data_argument){ value, false });
    case ROLE_Y:
        return set_once(job, flag, &job->y_path, value);
    case ROLE_VAL_X:
        return set_once(job, flag, &job->val_x_path, value);
    case ROLE_VAL_Y:
        return set_once(job, flag, &job->val_y_path, value);
    case ROLE_MODEL:
        return set_once(job, flag, &job->path, value);
    case ROLE_TRANSITIONS:
        return add_transitions(job, value);
    case ROLE_WEIGHTS:
        return set_once(job, flag, &job->weights_path, value);
    case ROLE_LOSS:
        return set_once(job, flag, &job->loss, value);
    case ROLE_OUTPUT:
        return set_once(job, flag, &job->output, value);
    case ROLE_PLOT:
        return set_once(job, flag, &job->plot_path, value);
    case ROLE_DEVICE:
        job->device_choice = value;
        break;
    case ROLE_NAME:
        job->name = value;
        break;
    case ROLE_TOP:
        job->top = value;
        break;
    case ROLE_RESUME:
        job->resume = true;
        break;
    case ROLE_JSON:
        job->json = true;
        break;
    case ROLE_QUIET:
        job->quiet = true;
        break;
    case ROLE_HELP:
        job->help = true;
        break;
    case ROLE_VERSION:
        job->version = true;
        break;
    case ROLE_NONE:
        break;
    }
    return true;
}

/* Finds the flag in `--flag`, `--flag=VALUE`, `-f` or `-DVALUE`, and any value joined to it. */
static const struct flag *split_flag(unsigned command, const char *text, const char **value)
{
    if (strncmp(text, "-D", 2) == 0 && text[2]) {
        *value = text + 2;
        return find_flag(command, text, 2);
    }
    size_t length = strcspn(text, "=");
    *value = text[length] ? text + length + 1 : NULL;
    return find_flag(command, text, length);
}

/* Moves `*at` on to the flag's last value, if that is an argument of its own. */
static bool read_flag(struct job *job, char *const **at)
{
    const char *value = NULL;
    const struct flag *flag = split_flag(job->command->bit, **at, &value);
    if (!flag)
        return fail_unknown_flag(job, **at);
    if (value && !flag->placeholder)
        return fail_usage(job, "%s takes no value", flag->name);
    if (!value && flag->placeholder) {
        value = *++*at;
        if (!value ||
            (value[0] == '-' && value[1] == '-' && find_flag(FOR_ALL, value, strlen(value))))
            return fail_usage(job, "%s needs a value: %s %s", flag->name, flag->name,
                              flag->placeholder);
    }
    if (flag->role == ROLE_OUTPUT && value && strcmp(value, "-") == 0)
        value = STANDARD_OUTPUT;
    bool ok = (!flag->option || set_option(job, flag, value)) && play_role(job, flag, value);
    bool takes_more =
        flag->role == ROLE_INPUTS || (flag->role == ROLE_TRANSITIONS && !job->auto_transitions);
    while (ok && takes_more && (*at)[1] && (*at)[1][0] != '-')
        ok = play_role(job, flag, *++*at);
    return ok;
}

static bool read_operand(struct job *job, const char *text)
{
    if (job->command->bit == FOR_DEVICES)
        return fail_usage(job, "'scree %s' takes no file, but got '%s'", job->command->name, text);
    if (job->command->bit == FOR_DECODE || (job->path && job->command->bit == FOR_FIT))
        return add_data(job, (struct data_argument){ text, true });
    if (job->path)
        return fail_usage(job, "'scree %s' takes one file, but got '%s' and '%s'",
                          job->command->name, job->path, text);
    job->path = text;
    return true;
}

static bool is_dash(const char *text)
{
    return text && strcmp(text, "-") == 0;
}

static bool is_standard_input(const char *path)
{
    return is_dash(path) || (path && strcmp(path, "/dev/stdin") == 0);
}

static bool check_standard_input(struct job *job)
{
    size_t readers = is_standard_input(job->path) + is_standard_input(job->points_path) +
                     is_standard_input(job->weights_path) + is_standard_input(job->y_path) +
                     is_standard_input(job->val_x_path) + is_standard_input(job->val_y_path);
    for (size_t i = 0; i < job->data_count; i++) {
        const char *path = strchr(job->data[i].text, '=');
        readers += is_standard_input(job->data[i].text) ||
                   (path && !job->data[i].is_operand && is_standard_input(path + 1));
    }
    for (size_t i = 0; i < job->transitions_count; i++)
        readers += is_standard_input(job->transitions[i]);
    job->reads_standard_input = readers > 0;
    return readers <= 1 || fail_usage(job, "standard input can stand for only one file");
}

static bool check_combination(struct job *job)
{
    if (job->path && job->expression && job->command->bit == FOR_FIT && job->data_count == 0) {
        if (!add_data(job, (struct data_argument){ job->path, true }))
            return false;
        job->path = NULL;
    }
    if (job->path && job->expression)
        return fail_usage(job, "the source is given twice: as '%s' and with -e", job->path);
    if ((job->command->bit & FOR_SOURCES) && !job->path && !job->expression)
        return fail_usage(job,
                          "'scree %s' needs a source: a file, - for standard input, or -e TEXT",
                          job->command->name);
    if (!check_standard_input(job))
        return false;
    if (job->json && job_output_is_stdout(job))
        return fail_usage(job, "--json and --output cannot both go to standard output");
    return true;
}

bool read_arguments(struct job *job, char *const *arguments)
{
    bool only_operands = false;
    for (char *const *at = arguments; *at; at++) {
        if (only_operands || (*at)[0] != '-' || is_dash(*at)) {
            if (!read_operand(job, *at))
                return false;
        } else if (strcmp(*at, "--") == 0) {
            only_operands = true;
        } else if (!read_flag(job, &at)) {
            return false;
        }
        if (job->help || job->version)
            return true;
    }
    return check_combination(job);
}

void print_command_help(const struct command *command)
{
    printf("usage: scree %s %s\n\n%s\n", command->name, command->operands, command->details);
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (!(flag->commands & command->bit))
            continue;
        char usage[48];
        (void)snprintf(usage, sizeof usage, "%s%s%s %s", flag->alias ? flag->alias : "",
                       flag->alias ? ", " : "", flag->name,
                       flag->placeholder ? flag->placeholder : "");
        printf("  %-20s %s\n", usage, flag->help);
    }
}
