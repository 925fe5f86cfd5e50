/* Not getopt_long: that takes abbreviations, which a later flag could make ambiguous. */
#include "arguments.h"

#include "messages.h"
#include "spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What the program does with a flag, besides passing it on as an option. */
enum role {
    ROLE_NONE,
    ROLE_EXPRESSION,
    ROLE_DEVICE,
    ROLE_AT,
    ROLE_POINTS,
    ROLE_DATA,
    ROLE_INPUTS,
    ROLE_Y,
    ROLE_VAL_X,
    ROLE_VAL_Y,
    ROLE_MODEL,
    ROLE_WEIGHTS,
    ROLE_TRANSITIONS,
    ROLE_LOSS,
    ROLE_RESUME,
    ROLE_OUTPUT,
    ROLE_PLOT,
    ROLE_NAME,
    ROLE_TOP,
    ROLE_JSON,
    ROLE_QUIET,
    ROLE_HELP,
    ROLE_VERSION
};

struct flag {
    const char *name, *alias;
    const char *placeholder; /* NULL for a switch */
    unsigned commands;
    enum role role;
    const char *option; /* the library's name for it, if it has one */
    const char *help;
};

static const struct flag flags[] = {
    { "-e", NULL, "TEXT", FOR_SOURCES, ROLE_EXPRESSION, NULL, "the source, in place of FILE" },
    { "-D", NULL, "NAME=VALUE", FOR_SOURCES | FOR_DECODE, ROLE_NONE, "define", "set a const" },
    { "--param", NULL, "NAME=VALUE", FOR_SOURCES | FOR_DECODE, ROLE_NONE, "param", "set a param" },

    { "--data", NULL, "FILE", FOR_DATA, ROLE_DATA, NULL,
      "a table; or NAME=FILE.npy, for each column" },
    { "--by", NULL, "COLUMN", FOR_FIT, ROLE_NONE, "by", "fit each group of rows on its own" },
    { "--decimal", NULL, ".|,", FOR_DATA, ROLE_NONE, "decimal",
      "the table's decimal mark, where it is ambiguous" },

    { "--at", NULL, "POINT", FOR_EVAL, ROLE_AT, NULL,
      "'x=1,p[1,2]=3', or the values in order: 1,3" },
    { "--points", NULL, "FILE", FOR_EVAL, ROLE_POINTS, NULL, "a row a point, in .npy or .csv" },
    { "--hessian", NULL, NULL, FOR_DIFF | FOR_EVAL | FOR_COMPILE, ROLE_NONE, "hessian",
      "second derivatives too" },
    { "--output", "-o", "FILE", FOR_EVAL, ROLE_OUTPUT, "output",
      "write the value, then the gradient, to .npy or .csv" },
    { "--output", "-o", "FILE", FOR_DIFF | FOR_COMPILE, ROLE_OUTPUT, "output",
      "write to a file, in place of standard output" },
    { "--name", NULL, "NAME", FOR_COMPILE, ROLE_NAME, "name",
      "the prefix of the functions (default: FILE's stem)" },
    { "--target", NULL, "opencl|cuda|c", FOR_COMPILE, ROLE_NONE, "language",
      "the language to write (default opencl)" },

    { "--method", NULL, "NAME", FOR_SEARCHES, ROLE_NONE, "method",
      "auto (default), momentum, nesterov, adam, bfgs or lm" },
    { "--starts", NULL, "N", FOR_SEARCHES, ROLE_NONE, "starts", "how many starts" },
    { "--steps", NULL, "N", FOR_SEARCHES, ROLE_NONE, "steps", "the most steps for each start" },
    { "--lr", NULL, "X", FOR_SEARCHES, ROLE_NONE, "lr",
      "the step size of momentum, nesterov and adam" },
    { "--momentum", NULL, "X", FOR_SEARCHES, ROLE_NONE, "momentum", "at least 0, and below 1" },
    { "--tol", NULL, "X", FOR_SEARCHES, ROLE_NONE, "tol",
      "when a start has converged; 0 runs every step" },
    { "--time", NULL, "SECONDS", FOR_SEARCHES, ROLE_NONE, "time", "search for this long" },
    { "--target", NULL, "VALUE", FOR_SEARCHES, ROLE_NONE, "target", "stop on reaching this value" },
    { "--start-in", NULL, "LO,HI", FOR_SEARCHES, ROLE_NONE, "start-in",
      "draw the starts from this range" },
    { "--init", NULL, "FILE", FOR_SEARCHES, ROLE_POINTS, NULL,
      "take the starts from the rows of a .npy or .csv" },
    { "--output", "-o", "FILE", FOR_MINIMIZE | FOR_SOLVE, ROLE_OUTPUT, "output",
      "write each start's end point to .npy or .csv" },
    { "--output", "-o", "FILE", FOR_FIT, ROLE_OUTPUT, "output",
      "write a batch's fits, or else each start's end, to .npy or .csv" },
    { "--plot", NULL, "FILE.svg", FOR_FIT, ROLE_PLOT, NULL,
      "draw the data, the curve and the residuals" },
    { "--plot", NULL, "FILE.svg", FOR_MINIMIZE | FOR_SOLVE, ROLE_PLOT, NULL,
      "draw what was found or, beyond two variables, the progress" },
    { "--no-polish", NULL, NULL, FOR_SEARCHES, ROLE_NONE, "polish",
      "leave out the f64 refinement" },
    { "--top", NULL, "N", FOR_MINIMIZE | FOR_FIT, ROLE_TOP, "top",
      "how many minima to list (default 10)" },
    { "--top", NULL, "N", FOR_SOLVE, ROLE_TOP, "top",
      "the most roots to list (default 1000; 100 of a continuum)" },

    { "--x", NULL, "FILE", FOR_TRAIN, ROLE_DATA, NULL, "the inputs" },
    { "--x", NULL, "FILE...", FOR_PREDICT, ROLE_INPUTS, NULL, "the inputs: .npy, CSV or IDX" },
    { "--y", NULL, "FILE", FOR_TRAIN, ROLE_Y, NULL, "the targets, or labels" },
    { "--val-x", NULL, "FILE", FOR_TRAIN, ROLE_VAL_X, NULL, "inputs to score after each epoch" },
    { "--val-y", NULL, "FILE", FOR_TRAIN, ROLE_VAL_Y, NULL, "and their targets" },
    { "--output", "-o", "FILE", FOR_TRAIN, ROLE_OUTPUT, "output", "the model file to write" },
    { "--output", "-o", "OUT", FOR_PREDICT, ROLE_OUTPUT, "output", "a .npy, a .csv or a folder" },
    { "--loss", NULL, "FILE|NAME", FOR_TRAIN, ROLE_LOSS, "loss",
      "in place of the network's, such as cross_entropy or mse" },
    { "--optimizer", NULL, "NAME", FOR_TRAIN, ROLE_NONE, "optimizer",
      "adam (default), momentum, sgd or hessian-free" },
    { "--lr", NULL, "X", FOR_TRAIN, ROLE_NONE, "lr",
      "the step size (default 0.001 for adam, else 0.01)" },
    { "--momentum", NULL, "X", FOR_TRAIN, ROLE_NONE, "momentum",
      "of momentum, or adam's first beta (default 0.9)" },
    { "--batch", NULL, "N", FOR_TRAIN, ROLE_NONE, "batch",
      "samples in a step (default 64; 4096 for hessian-free)" },
    { "--curvature-batch", NULL, "N", FOR_TRAIN, ROLE_NONE, "curvature-batch",
      "how many of them give hessian-free its curvature" },
    { "--epochs", NULL, "N", FOR_TRAIN, ROLE_NONE, "epochs", "passes over the data (default 10)" },
    { "--no-shuffle", NULL, NULL, FOR_TRAIN, ROLE_NONE, "shuffle", "keep the samples' order" },
    { "--init", NULL, "FILE", FOR_TRAIN, ROLE_WEIGHTS, NULL,
      "take the first weights from a safetensors file" },
    { "--pretrain", NULL, "rbm", FOR_TRAIN, ROLE_NONE, "pretrain",
      "first train sigmoid layers as Boltzmann machines" },
    { "--rbm-k", NULL, "N", FOR_TRAIN, ROLE_NONE, "rbm-k",
      "their rounds of sampling in a step (default 3)" },
    { "--rbm-lr", NULL, "X", FOR_TRAIN, ROLE_NONE, "rbm-lr", "their step size (default 0.1)" },
    { "--rbm-steps", NULL, "N", FOR_TRAIN, ROLE_NONE, "rbm-steps",
      "their steps for each layer (default 5)" },
    { "--rbm-batch", NULL, "N", FOR_TRAIN, ROLE_NONE, "rbm-batch",
      "their samples in a step (default 64)" },
    { "--weights", NULL, "FILE", FOR_PREDICT, ROLE_WEIGHTS, NULL,
      "take the weights from a safetensors file" },
    { "--resume", NULL, NULL, FOR_TRAIN, ROLE_RESUME, "resume",
      "go on from the output's last checkpoint" },
    { "--math", NULL, "MODE", FOR_NETWORKS | FOR_DECODE, ROLE_NONE, "math",
      "f32 (default); or tf32 or bf16, on tensor cores" },
    { "--plot", NULL, "FILE.svg", FOR_TRAIN, ROLE_PLOT, NULL, "draw the loss and the accuracy" },

    { "--transitions", NULL, "FILE...", FOR_DECODE, ROLE_TRANSITIONS, NULL,
      "log-weights of stay, step and skip for each input; or auto" },
    { "--log", NULL, NULL, FOR_DECODE, ROLE_NONE, "log", "the input is logarithms" },
    { "--slip", NULL, "P", FOR_DECODE, ROLE_NONE, "slip",
      "the probability of a jump to any state (default 0)" },
    { "--drop-junk", NULL, NULL, FOR_DECODE, ROLE_NONE, "drop-junk",
      "drop the last column, and the events in which it is greatest" },
    { "--model", NULL, "FILE", FOR_DECODE, ROLE_MODEL, NULL,
      "decode this network's outputs; the files are its inputs" },
    { "--weights", NULL, "FILE", FOR_DECODE, ROLE_WEIGHTS, NULL,
      "take the network's weights from a safetensors file" },

    { "--device", NULL, "DEVICE", FOR_ALL, ROLE_DEVICE, NULL,
      "cpu, gpu, all, an index or a name (also SCREE_DEVICE)" },
    { "--precision", NULL, "P", FOR_ALL, ROLE_NONE, "precision", "auto (default), f32 or f64" },
    { "--seed", NULL, "N", FOR_ALL, ROLE_NONE, "seed", "of the random numbers (default 0)" },
    { "--json", NULL, NULL, FOR_ALL, ROLE_JSON, NULL, "print one JSON object" },
    { "--quiet", NULL, NULL, FOR_ALL, ROLE_QUIET, NULL, "no warnings, notes or progress bar" },
    { "--help", "-h", NULL, FOR_ALL, ROLE_HELP, NULL, "print this help" },
    { "--version", NULL, NULL, FOR_ALL, ROLE_VERSION, NULL, "print the version" },
};

#define FLAG_COUNT (sizeof flags / sizeof *flags)

static bool spells(const char *name, const char *text, size_t length)
{
    return name && strlen(name) == length && strncmp(name, text, length) == 0;
}

static const struct flag *find_flag(unsigned commands, const char *text, size_t length)
{
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++)
        if ((flag->commands & commands) &&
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
        for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++)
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

static bool check_network_input(struct job *job)
{
    size_t readers = is_dash(job->path) + is_dash(job->weights_path) + is_dash(job->y_path) +
                     is_dash(job->val_x_path) + is_dash(job->val_y_path);
    for (size_t i = 0; i < job->data_count; i++)
        readers += is_dash(job->data[i].text);
    for (size_t i = 0; i < job->transitions_count; i++)
        readers += is_dash(job->transitions[i]);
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
    if (is_dash(job->path) && is_dash(job->points_path))
        return fail_usage(job, "the source and the points cannot both come from standard input");
    for (size_t i = 0; i < job->data_count; i++)
        if (is_dash(job->data[i].text) && (is_dash(job->path) || is_dash(job->points_path)))
            return fail_usage(job, "standard input cannot hold the data and something else too");
    if ((job->command->bit & (FOR_NETWORKS | FOR_DECODE)) && !check_network_input(job))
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
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (!(flag->commands & command->bit))
            continue;
        char usage[48];
        (void)snprintf(usage, sizeof usage, "%s%s%s %s", flag->alias ? flag->alias : "",
                       flag->alias ? ", " : "", flag->name,
                       flag->placeholder ? flag->placeholder : "");
        printf("  %-20s %s\n", usage, flag->help);
    }
}
